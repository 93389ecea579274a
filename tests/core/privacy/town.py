"""A grid of streets on the equator, and people on it, for tests of the private mechanisms."""

import numpy as np

from pipkq_plugin.core.network.building import Roads, build_network
from pipkq_plugin.core.network.earth import lonlat_to_space
from pipkq_plugin.core.network.snapping import Snapper
from pipkq_plugin.core.preferences.answers import DISTANCE, UNDECLARED, Answers
from pipkq_plugin.core.privacy.gate import Gate
from pipkq_plugin.core.privacy.records import Records
from pipkq_plugin.core.users import Users

ITEMS = ("taste", "price", "quiet", "access", DISTANCE)
METRES_A_DEGREE = np.array([111_319.5, 110_574.3])


def in_space(metres):
    return lonlat_to_space(np.reshape(metres, (-1, 2)) / METRES_A_DEGREE)


def in_metres(lonlat):
    return lonlat * METRES_A_DEGREE


def grid(side=21, block=200.0):
    corners = np.stack(np.meshgrid(range(side), range(side)), axis=-1) * block
    xy = np.concatenate([corners, corners.transpose(1, 0, 2)]).reshape(-1, 2) / METRES_A_DEGREE
    line, ones = np.repeat(np.arange(2 * side, dtype=np.int64), side), np.ones(2 * side)
    return Snapper(build_network(Roads(xy, line, line, ones, ones)))


def records(snapper, metres, cells=None, declared=UNDECLARED, unreadable=False):
    space = in_space(metres)
    count = len(space)
    cells = np.ones((count, len(ITEMS))) if cells is None else cells
    answers = Answers(ITEMS, np.asarray(cells, np.int8), np.full(count, declared, dtype=np.int64))
    return Records(Users(space, answers, np.full(count, unreadable)), snapper.attach(space)[0])


def gate(held, epsilon=1.0, seed=0):
    return Gate(held, epsilon, lambda: None, np.random.default_rng(seed).bytes)

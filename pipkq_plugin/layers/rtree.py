"""Filling an empty SQLite R*Tree in one pass, which is far quicker than inserting row by row.

The boxes are tiled (sort-tile-recursive, Leutenegger and others, 1997), and written straight into
the three tables that SQLite keeps a tree in. Their layout is part of its file format, in rtree.c.
"""

from __future__ import annotations

import math
import sqlite3
from functools import partial
from typing import Any

import numpy as np

from ..core.arrays import Array, Floats, Ints, count_up, order_of
from ..core.progress import Progress
from .sqlite_rows import insert, on_table

ROOT = 1  # the number of the root node
# A node is its depth (in the root alone), its number of cells, and the cells; all big-endian.
NODE_HEADER_BYTES = 4
CELL = np.dtype([("id", ">i8"), ("box", ">f4", 4)])


def outward_boxes(bounds: Floats) -> Array:
    """Turn rows of x and y least, x and y most into SQLite's order and 32 bits, never inward."""
    exact = bounds[:, [0, 2, 1, 3]]
    with np.errstate(over="ignore"):
        boxes = exact.astype(np.float32)
    outward = np.array([-np.inf, np.inf, -np.inf, np.inf], dtype=np.float32)
    is_inward = (exact - boxes) * np.sign(outward) > 0
    return np.where(is_inward, np.nextafter(boxes, outward), boxes)


def load_rtree(
    database: sqlite3.Connection, name: str, ids: Ints, boxes: Array, progress: Progress
) -> None:
    """Index rows by their rising `ids` and their `outward_boxes`."""
    nodes, leaves, parents = (f"{name}_{part}" for part in ("node", "rowid", "parent"))
    [(node_bytes,)] = database.execute(on_table("SELECT length(data) FROM {}", nodes))
    database.execute(on_table("DELETE FROM {}", nodes))
    capacity, next_node = (node_bytes - NODE_HEADER_BYTES) // CELL.itemsize, ROOT + 1
    for depth in range(len(ids) + 1):
        part = progress.part(0, 1) if depth == 0 else progress.part(1, 1)
        order, count = _tiled(boxes, capacity, part), max(-(-len(ids) // capacity), 1)
        boxes = boxes.take(order, axis=0)
        part.at()
        numbers = count_up(count) + (ROOT if count == 1 else next_node)
        pack = partial(_nodes, ids.take(order), boxes, capacity, node_bytes, depth * (count == 1))
        data = part.muted.await_call(pack)
        insert(database, nodes, [numbers, data], part.part(0.3, 0.4))
        home = np.empty_like(ids)
        home[order] = np.repeat(numbers, capacity)[: len(ids)]
        insert(database, leaves if depth == 0 else parents, [ids, home], part.part(0.4, 1))
        if count == 1:
            return
        starts, inner = np.arange(0, len(ids), capacity), boxes.T
        reducers = (np.minimum, np.maximum) * 2
        boxes = np.column_stack(
            [f.reduceat(side, starts) for f, side in zip(reducers, inner, strict=True)]
        )
        ids, next_node = numbers, next_node + count


def _tiled(boxes: Array, capacity: int, progress: Progress) -> Ints:
    """Order boxes in upright strips of whole nodes, each from south to north."""
    strip = capacity * math.ceil(math.sqrt(max(len(boxes), 1) / capacity))
    order = progress.muted.await_call(
        lambda: order_of(_as_integers(boxes[:, 0] / 2 + boxes[:, 1] / 2))
    )
    north = (boxes[:, 2] / 2 + boxes[:, 3] / 2).take(order)
    for first in range(0, len(order), strip):
        progress.at()
        some = slice(first, first + strip)
        order[some] = order[some][np.argsort(north[some])]
    return order


def _as_integers(numbers: Array) -> Ints:
    """Return integers that sort as 32-bit floats do, and several times quicker."""
    bits: Ints = numbers.view(np.int32)
    return bits ^ (bits >> 31 & 0x7FFFFFFF)  # below zero, the other bits count the wrong way


def _nodes(ids: Ints, boxes: Array, capacity: int, node_bytes: int, depth: int) -> Array:
    """Pack cells into full nodes and a last one, as fixed-width bytes."""
    count = max(-(-len(ids) // capacity), 1)
    cells = np.zeros(count * capacity, dtype=CELL)
    cells["id"][: len(ids)], cells["box"][: len(ids)] = ids, boxes
    layout: Any = {
        "names": ["depth", "count", "cells"],
        "formats": [">u2", ">u2", (CELL, capacity)],
        "itemsize": node_bytes,
    }
    nodes: Array = np.zeros(count, dtype=np.dtype(layout))
    nodes["depth"], nodes["cells"] = depth, cells.reshape(count, capacity)
    nodes["count"] = np.minimum(len(ids) - capacity * count_up(count), capacity)
    return nodes.view(f"V{node_bytes}")

"""The error of stage 1 on hidden cells, beside the column majority and KNNImputer."""

import gzip

import numpy as np
from sklearn.impute import KNNImputer

from benchmarks.common import item_names, table, with_error
from pipkq_plugin.core.invented import hide_cells, invent_preferences
from pipkq_plugin.core.preferences.answers import UNDECLARED, UNKNOWN, Answers
from pipkq_plugin.core.preferences.completion import CompletionOptions, complete_preferences


def ours(cells):
    answers = Answers(item_names(cells.shape[1]), cells, np.full(len(cells), UNDECLARED))
    return complete_preferences(answers, CompletionOptions()).matters


def majority(cells):
    return np.broadcast_to((cells == 1).sum(axis=0) > (cells == 0).sum(axis=0), cells.shape)


def neighbours(cells):
    return KNNImputer().fit_transform(np.where(cells == UNKNOWN, np.nan, cells)) > 0.5


METHODS = {"PIPKQ": ours, "Column majority": majority, "KNNImputer": neighbours}


def mushroom_columns(path):
    """Return a maker of tables of 10 random columns, of those that are 20% to 80% yes."""
    with gzip.open(path, "rt") as file:
        baskets = [set(map(int, line.split())) for line in file]
    flags = np.array([[item in basket for item in range(120)] for basket in baskets])
    flags = flags[:, np.abs(flags.mean(axis=0) - 0.5) < 0.3]
    return lambda random: flags[:, random.choice(flags.shape[1], 10, replace=False)]


def errors(truth, share, random):
    cells = hide_cells(truth, share, random)
    return [(method(cells) != truth)[cells == UNKNOWN].mean() for method in METHODS.values()]


def report(runs, mushroom=None):
    makers = {
        f"generated, {count:,} by {items}": lambda random, n=count, d=items: invent_preferences(
            n, d, random
        )[0]
        for count, items in ((200, 5), (2000, 8), (1000, 16))
    }
    if mushroom:
        makers["mushroom, 8,124 by 10"] = mushroom_columns(mushroom)

    def lines():
        for name, make in makers.items():
            for share in (0.1, 0.2, 0.3, 0.4, 0.5):
                randoms = [np.random.default_rng([run, int(share * 10)]) for run in range(runs)]
                found = np.array([errors(make(random), share, random) for random in randoms])
                yield [
                    name,
                    f"{share:.0%}",
                    *(with_error(each, 1, percent=True) for each in found.T),
                ]

    table(["Table", "Hidden", *METHODS], lines())

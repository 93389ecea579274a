"""pipkq:completepreferences."""

from __future__ import annotations

import numpy as np

from ..assets import tr
from ..core import limits
from ..core.errors import PipkqError
from ..core.parsing.values import fold
from ..core.preferences.answers import DISTANCE
from ..core.preferences.completion import Completer
from ..layers import products
from ..layers.places import check_item_name
from . import parameters
from .base import Algorithm, Definition
from .definitions import POINTS, TABLE, field, output
from .inputs import Inputs
from .options import completion_options, user_options
from .run import Maker, Run


class CompletePreferences(Algorithm):
    """Stage 1."""

    ID, GROUP, CONFIDENTIAL = "completepreferences", "stages", True

    def displayName(self) -> str:
        return tr("Complete preferences")

    def keywords(self) -> str:
        return tr("association rules,impute,missing,survey,frequent itemsets,pcar")

    def paragraphs(self) -> list[str]:
        return [
            tr(
                "Stage 1: fills the blanks in a table of preferences from association rules, and "
                "names each person's top priority."
            ),
            tr("Stated cells never change. The rules output shows which rules decided the blanks."),
            tr(
                "The output is confidential. It goes into 'Group users', and never into the "
                "private query."
            ),
        ]

    def definitions(self) -> list[Definition]:
        return [
            *parameters.users(),
            field(
                "PREFERENCE_FIELDS",
                tr("Preference columns"),
                tr("One for each criterion. A column named distance is always taken."),
                "USERS",
                optional=False,
                several=True,
            ),
            *parameters.completion(),
            output(
                "OUTPUT",
                tr("Completed users"),
                tr("Each user with a 0 or 1 for every item."),
                POINTS,
            ),
            output(
                "RULES",
                tr("Rules"),
                tr("The rules that voted on blanks, and the maximal itemsets."),
                TABLE,
                default=False,
            ),
        ]

    def execute(self, run: Run) -> None:
        inputs = Inputs(run)
        table = inputs.users(inputs.user_fields(_criteria(run)), run.progress.part(0, 0.4))
        answers, points = table.users.answers, table.points
        completer = Completer(answers, np.ones(len(points.ids)), completion_options(run))
        layers: dict[str, Maker] = {
            "OUTPUT": lambda part: products.members_sheet(
                points, completer.complete(answers, part), None, points.crs
            ),
            "RULES": lambda part: products.rules_sheet(completer, answers.items, part),
        }
        run.write(layers, run.progress.part(0.4, 1))


def _criteria(run: Run) -> list[str]:
    """Name each chosen column's item: the criterion that COLUMN_MAP pairs it with, else itself."""
    source = run.source("USERS")
    paired = {fold(column): criterion for criterion, column in user_options(run).column_map.items()}
    columns = [
        source.fields.at(source.field(name, "PREFERENCE_FIELDS")).name()
        for name in run.texts("PREFERENCE_FIELDS")
    ]
    if not columns:
        raise PipkqError("PREFERENCE_FIELDS: choose at least one column.")
    names = dict.fromkeys(paired.get(fold(column), column) for column in columns)
    criteria = [
        check_item_name(name, "PREFERENCE_FIELDS") for name in names if fold(name) != DISTANCE
    ]
    limits.check(len(criteria), limits.ITEMS - 1, "criteria in PREFERENCE_FIELDS", "Choose fewer.")
    return criteria

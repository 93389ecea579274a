"""pipkq:sampledata."""

from __future__ import annotations

from uuid import uuid4

from qgis.core import Qgis

from ..assets import tr
from ..core import limits
from ..layers import sample
from ..layers.datasets import STAMP
from .base import Algorithm, Definition
from .definitions import LINES, POINTS, number, output
from .run import Maker, Run


class SampleData(Algorithm):
    """The demo layers."""

    ID, GROUP = "sampledata", "data"

    def displayName(self) -> str:
        return tr("Sample data")

    def keywords(self) -> str:
        return tr("demo,example,helsinki,tutorial")

    def paragraphs(self) -> list[str]:
        return [
            tr(
                "Makes layers to try the plugin on: central Helsinki's roads and cafe positions, "
                "with invented ratings and invented users."
            ),
            tr(
                "For the cafes, higher taste, environment and service are better, and a lower "
                "price. The users have user_id, a column for each of those and for distance, and "
                "a priority."
            ),
            tr("Roads and cafe positions © OpenStreetMap contributors, ODbL."),
        ]

    def definitions(self) -> list[Definition]:
        return [
            number(
                "USER_COUNT",
                tr("Number of users"),
                tr("The same number always gives the same people."),
                2000,
                0,
                limits.USERS,
            ),
            output(
                "ROADS",
                tr("Helsinki roads"),
                tr("With OpenStreetMap's highway, oneway and maxspeed."),
                LINES,
            ),
            output(
                "POIS", tr("Cafes (invented ratings)"), tr("Real positions, without names."), POINTS
            ),
            output(
                "USERS",
                tr("Invented users"),
                tr("Their answers are correlated, and 30% are blank."),
                POINTS,
            ),
        ]

    def execute(self, run: Run) -> None:
        layers: dict[str, Maker] = {
            "ROADS": lambda _: sample.shipped("roads", "roads", Qgis.WkbType.LineString),
            "POIS": lambda _: sample.shipped("cafes", "places", Qgis.WkbType.Point),
            "USERS": lambda _: sample.invented_users(run.integer("USER_COUNT")),
        }
        for number_, (name, maker) in enumerate(layers.items()):
            # The stamp names each layer as a new dataset, with a budget of its own.
            run.describe(sample.CREDIT, f"{STAMP}{uuid4()}")
            run.write({name: maker}, run.progress.part(number_ / 3, (number_ + 1) / 3))

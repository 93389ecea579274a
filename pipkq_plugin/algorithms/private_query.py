"""pipkq:privatequery."""

from __future__ import annotations

import numpy as np
from qgis.core import Qgis

from ..assets import tr
from ..core.arrays import sum_by
from ..core.errors import PipkqError
from ..core.pipeline import Choice, private_query
from ..core.privacy.allocation import Allocation
from ..core.privacy.plan import PrivateGroups
from ..core.progress import Progress
from ..layers import products
from ..layers.points import Points
from ..layers.reports.private_query import TOO_FEW, guarantee, query_report
from ..layers.sheet import Sheet
from ..layers.stages import is_completed
from . import definitions, parameters
from .base import Algorithm, Definition
from .inputs import Inputs
from .outputs import selection_layers, voronoi_layers
from .run import Maker, Run
from .spending import Spending


class PrivateQuery(Algorithm):
    """All four stages, fit to publish."""

    ID, GROUP = "privatequery", "query"

    def displayName(self) -> str:
        return tr("Private query")

    def keywords(self) -> str:
        return tr("differential privacy,knn,nearest,preferences,cluster,voronoi,network,publish")

    def paragraphs(self) -> list[str]:
        return [
            tr(
                "Groups people by where they are and what matters to them, and finds each "
                "group's k best places by road. The outputs are differentially private, and so "
                "fit to publish."
            ),
            tr(
                "The users need a position and, for each criterion, a column of the same name "
                "that holds yes, no or nothing. Blanks are filled in from association rules."
            ),
            tr(
                "Each run spends epsilon from the dataset's budget, and gives a different "
                "answer. To try another k or other places for free, give the groups to 'Select "
                "places for groups'. A few hundred users are needed at epsilon 1."
            ),
            tr(
                "Roads, places and parameters count as public, so they must not be derived from "
                "the users."
            ),
        ]

    def definitions(self) -> list[Definition]:
        return [
            *parameters.query(private=True),
            *parameters.outputs("VORONOI", "CLUSTERS", "RESULTS"),
            definitions.report(
                tr("Privacy report"),
                tr(
                    "The guarantee, the budget and the groups, in plain words. It may be published."
                ),
            ),
            *parameters.outputs("VORONOI_AREAS", "CLUSTER_AREAS", "ROUTES"),
            parameters.epsilon_total(),
        ]

    def execute(self, run: Run) -> None:
        if not run.text("USER_ID"):
            raise PipkqError(
                "USER_ID: choose the field that tells people apart. The guarantee is for each "
                "person."
            )
        if is_completed(run.source("USERS")):
            raise PipkqError(
                "USERS: this table has key_pref and inferred, so it was completed from other "
                "people's answers, which would break the guarantee. Give the original table."
            )
        inputs = Inputs(run)
        fields = inputs.query_fields()
        spending, allocation = Spending.on(run, "USERS"), Allocation(run.choice("ALLOCATION"))
        query, places, table, spots = inputs.query(
            fields, run.progress.part(0, 0.3), private=True, select=run.wants("RESULTS", "ROUTES")
        )
        part = run.progress.part(0.3, 0.8)
        private, choice = private_query(
            query, table.users, spots, spending.epsilon, spending.debit, allocation, part
        )
        if private.too_few:
            run.warn(TOO_FEW)
        run.describe(guarantee(spending.epsilon))
        run.write(_layers(private, choice, places.points, inputs.crs), run.progress.part(0.8, 1))
        run.report(lambda: query_report(private, spending.epsilon, spending.total))


def _layers(
    private: PrivateGroups, choice: Choice, places: Points, crs: object
) -> dict[str, Maker]:
    """Make the outputs from noisy and public data; no user is within reach here."""
    groups, columns = private.groups, products.group_columns(private.groups, private)

    def areas(progress: Progress) -> Sheet:
        return Sheet(
            "groups",
            columns,
            private.catchments.draw(progress),
            Qgis.WkbType.MultiPolygon,
            crs,
        )

    return {
        "CLUSTERS": lambda _: products.point_sheet("groups", columns, groups.xy, crs),
        **selection_layers(choice, columns[0], groups, places, crs),
        **voronoi_layers(
            private.catchments.network,
            choice.voronoi.stretches,
            places,
            crs,
            lambda roads: np.rint(
                sum_by(roads.owner, private.crowd.between(roads.start, roads.end), len(places.ids))
            ),
        ),
        "CLUSTER_AREAS": areas,
    }

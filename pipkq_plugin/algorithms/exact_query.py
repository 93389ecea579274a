"""pipkq:exactquery."""

from __future__ import annotations

import numpy as np

from ..assets import tr
from ..core.arrays import Floats
from ..core.network.network import NOWHERE
from ..core.pipeline import exact_query
from ..layers import products
from . import parameters
from .base import Algorithm, Definition
from .inputs import Inputs
from .outputs import exact_group_layers, selection_layers, voronoi_layers
from .run import Run


class ExactQuery(Algorithm):
    """Stages 1 to 3 on the real users."""

    ID, GROUP, CONFIDENTIAL = "exactquery", "query", True

    def displayName(self) -> str:
        return tr("Exact query (confidential)")

    def keywords(self) -> str:
        return tr("knn,nearest,preferences,cluster,voronoi,network,skyline")

    def paragraphs(self) -> list[str]:
        return [
            tr(
                "Groups people by where they are and what matters to them, and finds each "
                "group's k best places by road, with no noise. The outputs are confidential."
            ),
            tr(
                "A small group's centre can be somebody's home, so do not publish these layers. "
                "Use them to explore, which spends no privacy budget, and then run 'Private "
                "query'."
            ),
            tr(
                "The users need a position and, for each criterion, a column of the same name "
                "that holds yes, no or nothing. Blanks are filled in from association rules."
            ),
        ]

    def definitions(self) -> list[Definition]:
        names = (
            "VORONOI",
            "CLUSTERS",
            "RESULTS",
            "MEMBERS",
            "VORONOI_AREAS",
            "CLUSTER_AREAS",
            "ROUTES",
            "UNMATCHED",
        )
        return [*parameters.query(private=False), *parameters.outputs(*names)]

    def execute(self, run: Run) -> None:
        inputs, progress = Inputs(run), run.progress
        query, places, table, spots = inputs.query(
            inputs.query_fields(),
            progress.part(0, 0.33),
            private=False,
            select=run.wants("RESULTS", "ROUTES"),
        )
        inputs.note_strays(query.snapper, table.points, spots)
        answer = exact_query(query, table.users, spots, progress.part(0.33, 0.75))
        groups, choice, crs = answer.groups, answer.choice, inputs.crs

        def users_in_cells(_: object) -> Floats:
            owner, _ = choice.voronoi.at(spots[spots != NOWHERE])
            return np.bincount(owner[owner >= 0], minlength=len(places.points.ids)).astype(float)

        if choice.selection is not None:
            unserved = (answer.membership >= 0) & ~np.isin(
                answer.membership, choice.selection.origin
            )
            inputs.leave_out(table.points.take(unserved), "no place in reach of the group")
        layers = {
            **exact_group_layers(
                query.snapper, groups, table.points, answer.preferences, answer.membership, crs
            ),
            **selection_layers(
                choice, products.group_columns(groups)[0], groups, places.points, crs
            ),
            **voronoi_layers(
                query.snapper.network, choice.voronoi.stretches, places.points, crs, users_in_cells
            ),
            "UNMATCHED": lambda _: products.unmatched(inputs.left_out, crs),
        }
        run.write(layers, progress.part(0.75, 1))

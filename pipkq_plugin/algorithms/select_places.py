"""pipkq:selectplaces."""

from __future__ import annotations

import numpy as np

from ..assets import tr
from ..core.pipeline import Query, choose_places
from ..layers.products import id_column
from ..layers.stages import read_clusters
from . import parameters
from .base import Algorithm, Definition
from .definitions import POINTS, layer
from .inputs import Inputs
from .options import selection_options
from .outputs import selection_layers
from .run import Run


class SelectPlaces(Algorithm):
    """Stage 3."""

    ID, GROUP = "selectplaces", "stages"

    def displayName(self) -> str:
        return tr("Select places for groups")

    def keywords(self) -> str:
        return tr("knn,nearest,skyline,dominance,rank,network,rar")

    def paragraphs(self) -> list[str]:
        return [
            tr("Stage 3: finds each group's k best places by road, by the group's own priorities."),
            tr(
                "Places that no nearby place beats form tier 1, and so on. The answer is the "
                "first k by tier, then cost."
            ),
            tr(
                "It spends no privacy budget, and is as confidential as the groups that it is "
                "given. With a private query's groups, try any k or other places and publish the "
                "result."
            ),
        ]

    def definitions(self) -> list[Definition]:
        return [
            *parameters.network(),
            *parameters.places(),
            *parameters.criteria(),
            layer(
                "CLUSTERS",
                tr("Groups"),
                tr("The groups from either query, or from 'Group users'."),
                POINTS,
            ),
            *parameters.selection(),
            *parameters.outputs("RESULTS", "ROUTES"),
        ]

    def execute(self, run: Run) -> None:
        inputs, progress = Inputs(run), run.progress
        fields = inputs.place_fields()
        clusters = read_clusters(run.source("CLUSTERS"), fields.criteria, progress.part(0, 0.05))
        centres, groups = clusters.points, clusters.groups
        snapper, places, spots = inputs.roads_and_places(fields, progress.part(0.05, 0.45))
        query = Query(snapper, spots, places.criteria, selection=selection_options(run))
        choice = choose_places(
            query, centres.space, groups.radius, groups.chains, progress.part(0.45, 0.8)
        )
        everyone = np.arange(len(centres.ids))
        if choice.selection is not None:
            inputs.leave_out(
                centres.take(~np.isin(everyone, choice.selection.origin)), "no place in reach"
            )
        run.confidential = not clusters.private
        if clusters.private:
            run.describe(
                "Chosen for groups from a private query, with no further epsilon spent. "
                f"{run.setting.abstracts['CLUSTERS']}"
            )
        ids = id_column(centres, "cluster_id", everyone)
        run.write(
            selection_layers(choice, ids, groups, places.points, inputs.crs), progress.part(0.8, 1)
        )

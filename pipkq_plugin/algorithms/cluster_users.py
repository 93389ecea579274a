"""pipkq:clusterusers."""

from __future__ import annotations

from ..assets import tr
from ..core.grouping.groups import cluster_users
from ..layers import products
from ..layers.stages import read_completed
from . import parameters
from .base import Algorithm, Definition
from .definitions import POINTS, layer
from .inputs import Inputs
from .options import grouping_options
from .outputs import exact_group_layers
from .run import Run


class ClusterUsers(Algorithm):
    """Stage 2."""

    ID, GROUP, CONFIDENTIAL = "clusterusers", "stages", True

    def displayName(self) -> str:
        return tr("Group users")

    def keywords(self) -> str:
        return tr("cluster,group,network,road distance,preferences,mcr")

    def paragraphs(self) -> list[str]:
        return [
            tr(
                "Stage 2: groups people who are near each other by road and have similar "
                "priorities."
            ),
            tr(
                "It takes the output of 'Complete preferences'. The outputs are confidential, as "
                "a small group's centre can be somebody's home."
            ),
        ]

    def definitions(self) -> list[Definition]:
        return [
            *parameters.network(),
            layer(
                "USERS", tr("Completed users"), tr("The output of 'Complete preferences'."), POINTS
            ),
            *parameters.grouping(),
            *parameters.outputs("CLUSTERS", "MEMBERS", "CLUSTER_AREAS", "UNMATCHED"),
        ]

    def execute(self, run: Run) -> None:
        inputs, progress = Inputs(run), run.progress
        users, preferences = read_completed(run.source("USERS"), progress.part(0, 0.1))
        snapper, crs = inputs.snapper(progress.part(0.1, 0.35)), inputs.crs
        spots, _ = snapper.attach(users.space, progress.part(0.35, 0.4))
        inputs.note_strays(snapper, users, spots)
        run.items = preferences.items
        part = progress.part(0.4, 0.8, tr("Stage 2: grouping users"))
        groups, membership = cluster_users(
            snapper, users.space, spots, preferences, grouping_options(run), part
        )
        layers = exact_group_layers(snapper, groups, users, preferences, membership, crs)
        layers["UNMATCHED"] = lambda _: products.unmatched(inputs.left_out, crs)
        run.write(layers, progress.part(0.8, 1))

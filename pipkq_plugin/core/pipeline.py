"""The exact query, and the stage 3 that the private query shares with it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

from .arrays import Floats, Ints
from .grouping.groups import Chain, GroupingOptions, Groups, Weights, cluster_users
from .network.places import PlacedGraph
from .network.snapping import Snapper
from .network.voronoi import Stretches, Voronoi
from .preferences.completion import CompletionOptions, Preferences, complete_preferences
from .progress import SILENT, Progress
from .selection.select import Selection, SelectionOptions, rank_candidates, select_places
from .users import Users


@dataclass(frozen=True)
class Query:
    """The public side of a query.

    Attributes
    ----------
    place_spots, criteria
        For the places in the order of their ids: each one's spot, and its values, signed so that
        lower is better.
    selection
        None to stop before stage 3.
    """

    snapper: Snapper
    place_spots: Ints
    criteria: Mapping[str, Floats]
    completion: CompletionOptions = CompletionOptions()
    grouping: GroupingOptions = GroupingOptions()
    selection: SelectionOptions | None = SelectionOptions()

    def cut_roads(self) -> Stretches:
        """Cut the roads into the places' cells."""
        placed = PlacedGraph.build(self.snapper.network, self.place_spots, self.place_spots[:0])
        return Voronoi.around(placed.graph, placed.place_node).stretches()


@dataclass(frozen=True)
class Choice:
    """Stage 3's graph, whose origins are the centres, and its answer: empty if it was skipped."""

    placed: PlacedGraph
    selection: Selection

    @cached_property
    def voronoi(self) -> Voronoi:
        """The places' Voronoi diagram."""
        return Voronoi.around(self.placed.graph, self.placed.place_node)


@dataclass(frozen=True)
class ExactAnswer:
    """Confidential: each user's preferences and group, the groups, and their places."""

    preferences: Preferences
    membership: Ints
    groups: Groups
    choice: Choice


def exact_query(
    query: Query, users: Users, spots: Ints, progress: Progress = SILENT
) -> ExactAnswer:
    """Run stages 1 to 3 on real users, who attach at `spots`."""
    part = progress.part(0, 0.05, "Stage 1: completing preferences")
    preferences = complete_preferences(users.answers, query.completion, part, users.weight)
    part = progress.part(0.05, 0.45, "Stage 2: grouping users")
    groups, membership = cluster_users(
        query.snapper, users.space, spots, preferences, query.grouping, part, users.weight
    )
    return ExactAnswer(
        preferences, membership, groups, choose_for(query, groups, progress.part(0.45, 1))
    )


def choose_places(
    query: Query,
    centres: Floats,
    radius: Floats,
    chains: Sequence[Chain],
    progress: Progress = SILENT,
    weights: Weights | None = None,
) -> Choice:
    """Run stage 3 from what a CLUSTERS layer holds, with the centres in space."""
    progress = progress.part(0, 1, "Stage 3: selecting places")
    spots, _ = query.snapper.attach(centres, progress.part(0, 0.02))
    build = partial(PlacedGraph.build, query.snapper.network, query.place_spots, spots)
    placed = progress.muted.await_call(build)
    if query.selection is None:
        return Choice(placed, rank_candidates(placed, [], {}, chains, {}, SelectionOptions()))
    part = progress.part(0.06, 1)
    return Choice(
        placed,
        select_places(placed, query.criteria, radius, chains, query.selection, part, weights),
    )


def choose_for(query: Query, groups: Groups, progress: Progress = SILENT) -> Choice:
    """Run stage 3 for groups whose centres are in the roads' coordinates."""
    centres = query.snapper.network.frame.to_space(groups.xy)
    return choose_places(query, centres, groups.radius, groups.chains, progress, groups.weights)

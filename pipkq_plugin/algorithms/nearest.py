"""pipkq:nearest."""

from __future__ import annotations

import numpy as np

from ..assets import tr
from ..core import limits
from ..core.network.nearest import nearest_places
from ..core.network.network import NOWHERE
from ..core.network.places import PlacedGraph
from ..layers import products
from ..layers.points import read_points
from . import parameters
from .base import Algorithm, Definition
from .definitions import POINTS, POLYGONS, advanced, field, layer, output
from .inputs import Inputs
from .options import max_cost
from .outputs import routes_layer
from .run import Maker, Run


class Nearest(Algorithm):
    """The plain k nearest places."""

    ID, GROUP = "nearest", "network"

    def displayName(self) -> str:
        return tr("K nearest places by road")

    def keywords(self) -> str:
        return tr("knn,nearest,closest facility,network,shortest path,route,od matrix")

    def paragraphs(self) -> list[str]:
        return [
            tr("Finds the k places that are cheapest to reach by road from each origin."),
            tr(
                "Costs are metres on the ellipsoid, minutes or your own field, whatever the CRS. "
                "Points attach to the nearest spot on a road. The steps to and from the road are "
                "reported in entry_m and exit_m, and are not part of the cost."
            ),
            tr("There is no noise, so the output is as confidential as the origins."),
        ]

    def definitions(self) -> list[Definition]:
        return [
            *parameters.network(),
            *parameters.places(),
            layer(
                "ORIGINS", tr("Origins"), tr("Points or polygons to search from."), POINTS, POLYGONS
            ),
            *advanced(
                field(
                    "ORIGIN_ID",
                    tr("Origin id"),
                    tr("The feature id is used without it."),
                    "ORIGINS",
                )
            ),
            parameters.k_places(),
            parameters.max_cost(),
            parameters.travel(),
            output(
                "OUTPUT",
                tr("Nearest places"),
                tr("A point at the place for each origin and rank."),
                POINTS,
            ),
            *parameters.outputs("ROUTES", "UNMATCHED"),
        ]

    def execute(self, run: Run) -> None:
        inputs, progress, k = Inputs(run), run.progress, run.integer("K")
        source, from_place = run.source("ORIGINS"), run.choice("TRAVEL") == 1
        id_index, count = (
            source.optional_field(run.text("ORIGIN_ID"), "ORIGIN_ID"),
            source.features.featureCount(),
        )
        limits.check(count, limits.USERS, "points in ORIGINS", "Split the layer.")
        fields, crs = inputs.place_fields(), inputs.crs
        most_rows = count * min(k, fields.source.features.featureCount())
        limits.check(most_rows, limits.ROWS, "rows of OUTPUT", "Lower K, or split ORIGINS.")
        with inputs.attacher(progress.part(0, 0.3)) as attacher:
            inbox = attacher.inbox("ORIGINS")
            origins, _ = read_points(source, id_index, [], progress.part(0.3, 0.35), inbox)
            places = inputs.places(fields, attacher, progress.part(0.35, 0.4))
            place_spots, exit_ = inputs.place_spots(places, attacher, progress.part(0.4, 0.5))
            snapper = attacher.snapper(progress)
            origin_spots, entry = attacher.attached("ORIGINS", progress.part(0.5, 0.5))
        inputs.note_strays(snapper, origins, origin_spots)

        part = progress.part(0.5, 0.75, tr("Searching"))
        placed = PlacedGraph.build(snapper.network, place_spots, origin_spots)
        ranking = nearest_places(placed, k, max_cost(run), from_place=from_place, progress=part)
        served = np.bincount(ranking.origin, minlength=len(origin_spots)) > 0
        inputs.leave_out(origins.take(~served & (origin_spots != NOWHERE)), "no place in reach")

        columns = products.nearest_columns(ranking, origins, entry, places.points, exit_)
        layers: dict[str, Maker] = {
            "OUTPUT": lambda _: products.point_sheet(
                "results", columns, places.points.xy_in(crs, ranking.place), crs
            ),
            "ROUTES": lambda part: routes_layer(
                placed, ranking, columns, crs, part, from_place=from_place
            ),
            "UNMATCHED": lambda _: products.unmatched(inputs.left_out, crs),
        }
        run.write(layers, progress.part(0.75, 1))

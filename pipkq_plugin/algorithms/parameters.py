"""The parameter sets that several algorithms share."""

from __future__ import annotations

from typing import Any

from qgis.core import QgsProcessingOutputNumber, QgsProcessingParameterCrs

from ..assets import tr
from ..core import limits
from ..layers.roads import BOTH, DEFAULT_VALUES
from .definitions import (
    LARGEST,
    LINES,
    POINTS,
    POLYGONS,
    TABLE,
    advanced,
    choice,
    described,
    field,
    layer,
    matrix,
    number,
    output,
    text,
)


def network() -> list[Any]:
    """Return the roads, and how they are travelled."""
    lists = tr(
        "Comma-separated values of the direction field. Letter case and outer spaces do not matter."
    )
    return [
        layer(
            "ROADS",
            tr("Roads"),
            tr(
                "Lines, in any CRS. They join wherever they share a vertex, and never at a bare "
                "crossing."
            ),
            LINES,
        ),
        *advanced(
            choice(
                "STRATEGY",
                tr("Cost of a trip"),
                tr("What the cost measures. Grouping always uses metres of road."),
                [tr("Shortest (metres)"), tr("Fastest (minutes)"), tr("From the cost field")],
            ),
            field(
                "DIRECTION_FIELD",
                tr("Direction field"),
                tr("The field that marks one-way roads, such as OpenStreetMap's oneway."),
                "ROADS",
            ),
            text("VALUE_FORWARD", tr("Values for forward direction"), lists, DEFAULT_VALUES[0]),
            text("VALUE_BACKWARD", tr("Values for backward direction"), lists, DEFAULT_VALUES[1]),
            text("VALUE_BOTH", tr("Values for both directions"), lists, DEFAULT_VALUES[2]),
            choice(
                "DEFAULT_DIRECTION",
                tr("Default direction"),
                tr("For roads whose direction is empty or in no list."),
                [tr("Forward direction"), tr("Backward direction"), tr("Both directions")],
                BOTH,
            ),
            field(
                "SPEED_FIELD",
                tr("Speed field (km/h)"),
                tr("Used for the fastest trip. Text such as 30 mph is understood."),
                "ROADS",
            ),
            number(
                "DEFAULT_SPEED",
                tr("Default speed (km/h)"),
                tr("For roads whose speed is empty, zero, negative or not a number."),
                50.0,
                0.001,
                100_000,
            ),
            field(
                "COST_FIELD",
                tr("Cost field"),
                tr(
                    "Each whole line's cost, shared out by length. A null or negative cost "
                    "closes the road."
                ),
                "ROADS",
            ),
            number(
                "TOLERANCE",
                tr("Topology tolerance (m)"),
                tr("Road vertices this close are joined."),
                0.0,
                0,
                10_000,
            ),
            number(
                "POINT_TOLERANCE",
                tr("Greatest distance from a point to a road (m)"),
                tr("Points further from every road are left out."),
                1000.0,
            ),
            number(
                "FRAGMENT_DISTANCE",
                tr("Extra distance to avoid a road fragment (m)"),
                tr(
                    "A point beside a small detached or one-way piece of road takes a through "
                    "road that is at most this much further."
                ),
                100.0,
            ),
        ),
    ]


def places(*, optional: bool = False) -> list[Any]:
    """Return the places and their id."""
    return [
        layer(
            "POIS",
            tr("Places"),
            tr("Points or polygons, one place a feature."),
            POINTS,
            POLYGONS,
            optional=optional,
        ),
        *advanced(
            field(
                "POI_ID",
                tr("Place id"),
                tr("A unique field. The feature id is used without it. Ties go to the lowest id."),
                "POIS",
            )
        ),
    ]


def criteria() -> list[Any]:
    """Return the places' criteria."""
    return [
        field(
            "HIGHER_FIELDS",
            tr("Criteria where higher is better"),
            tr("Fields of the places, such as a rating."),
            "POIS",
            several=True,
        ),
        field(
            "LOWER_FIELDS",
            tr("Criteria where lower is better"),
            tr("Fields of the places, such as a price."),
            "POIS",
            several=True,
        ),
    ]


def users(*, private: bool = False, optional: bool = False) -> list[Any]:
    """Return the user-preference table."""
    for_tables = tr("For a table without geometry.")
    return [
        layer(
            "USERS",
            tr("Users"),
            tr(
                "One row a person, with a position and a yes, no or empty cell for each "
                "criterion. A column named distance says who cares about a short trip."
            ),
            TABLE,
            optional=optional,
        ),
        field(
            "USER_ID",
            tr("User id"),
            tr("Rows with one id are one person, and a row without an id is left out."),
            "USERS",
            optional=not private,
        ),
        *advanced(
            field(
                "KEY_FIELD",
                tr("Top priority field"),
                tr(
                    "Holds the name of each person's top priority. Without it, their commonest "
                    "stated item is taken."
                ),
                "USERS",
            ),
            number(
                "MATTERS_FROM",
                tr("Ratings matter from"),
                tr("For cells that hold ratings: an item matters from this number up."),
                None,
                -LARGEST,
            ),
            matrix(
                "COLUMN_MAP",
                tr("Columns with other names"),
                tr("Pairs a criterion with the users' column that asks about it."),
                [tr("Criterion"), tr("Column")],
                optional=True,
            ),
            field("X_FIELD", tr("X (longitude) field"), for_tables, "USERS"),
            field("Y_FIELD", tr("Y (latitude) field"), for_tables, "USERS"),
            described(
                QgsProcessingParameterCrs("XY_CRS", tr("CRS of X and Y"), "EPSG:4326"), for_tables
            ),
        ),
    ]


def completion() -> list[Any]:
    """Return stage 1's parameters."""
    return advanced(
        number(
            "MIN_SUPPORT",
            tr("Least support of a rule (0 to 1)"),
            tr("The share of people that a rule must rest on."),
            0.05,
            0,
            1,
        ),
        number(
            "MIN_CONFIDENCE",
            tr("Least confidence of a rule (0 to 1)"),
            tr("How sure a rule must be to turn a blank into a yes."),
            0.5,
            0,
            1,
        ),
    )


def grouping(*, private: bool = False) -> list[Any]:
    """Return stage 2's parameters."""
    centre = choice(
        "CENTRE",
        tr("Centre of a group"),
        tr("The centre then moves to the nearest road that connects to the members."),
        [tr("Centre of the enclosing circle"), tr("Mean of the members")],
    )
    return advanced(
        number(
            "GROUP_RADIUS",
            tr("Group radius by road (m)"),
            tr(
                "People with one priority join a seed this far away; with related priorities, "
                "less far."
            ),
            500.0,
            0,
            40_000_000,
        ),
        number(
            "MIN_GROUP_SIZE",
            tr("Smallest group (people)"),
            tr("Smaller groups are dissolved. A private run uses at least 80 / epsilon."),
            1,
            1,
            limits.USERS,
        ),
        *([] if private else [centre]),
    )


def k_places() -> Any:
    """Return K."""
    return number(
        "K",
        tr("Number of places (k)"),
        tr("Fewer are given where fewer can be reached."),
        10,
        1,
        limits.K,
    )


def max_cost() -> Any:
    """Return MAX_COST."""
    return number(
        "MAX_COST",
        tr("Greatest cost (metres, minutes or the cost field's unit)"),
        tr("Places that cost more are out of reach. Leave it unset for no limit."),
        None,
    )


def travel() -> Any:
    """Return TRAVEL."""
    return choice(
        "TRAVEL",
        tr("Direction of travel"),
        tr("It makes a difference only with one-way roads."),
        [tr("To the place"), tr("From the place")],
    )


def selection() -> list[Any]:
    """Return stage 3's parameters."""
    return [
        k_places(),
        *advanced(
            number(
                "POOL",
                tr("Candidate pool (times k)"),
                tr("This many times k of the cheapest places are always candidates."),
                5,
                1,
                limits.POOL,
            ),
            number(
                "RELAXATION",
                tr("Relaxation (0 to 1)"),
                tr(
                    "How much worse a place may be on a group's last priority, as a share of "
                    "that item's spread, and still beat another."
                ),
                0.1,
                0,
                1,
            ),
            max_cost(),
            choice(
                "ORDER",
                tr("Order within a tier"),
                tr(
                    "With many priorities few places are beaten, and this decides most of the "
                    "answer."
                ),
                [tr("Nearest first"), tr("By preference")],
            ),
        ),
    ]


def budget() -> list[Any]:
    """Return epsilon and the ledger's parameters."""
    return [
        number(
            "EPSILON",
            tr("Privacy budget (epsilon)"),
            tr("Lower is more private and less accurate. Runs on one dataset add up."),
            1.0,
            limits.MIN_EPSILON,
            limits.MAX_EPSILON,
        ),
        *advanced(
            text(
                "DATASET_NAME",
                tr("Dataset name in the budget ledger"),
                tr("Needed for temporary layers. Without it the layer's source is the name."),
            ),
            number(
                "BUDGET_CAP",
                tr("Greatest total epsilon for the dataset"),
                tr("A run that would pass it is refused."),
                10.0,
            ),
        ),
    ]


def allocation() -> list[Any]:
    """Return ALLOCATION."""
    options = [
        tr("Parallel (most accurate)"),
        tr("Weighted by support"),
        tr("Uniform"),
        tr("Arithmetic series"),
        tr("Geometric series"),
    ]
    return advanced(
        choice(
            "ALLOCATION",
            tr("Split of the budget among groups"),
            tr("All are private. The last four are the paper's, and are noisier."),
            options,
        )
    )


def query(*, private: bool) -> list[Any]:
    """Return the inputs of a query."""
    sets = [
        network(),
        places(),
        criteria(),
        users(private=private),
        completion(),
        grouping(private=private),
        selection(),
    ]
    return [
        each for group in (*sets, *([budget(), allocation()] if private else [])) for each in group
    ]


def epsilon_total() -> Any:
    """Return EPSILON_TOTAL."""
    return QgsProcessingOutputNumber("EPSILON_TOTAL", tr("Epsilon spent on the dataset so far"))


def outputs(*names: str) -> list[Any]:
    """Return the output layers that several algorithms have."""
    known = {
        "VORONOI": (
            tr("Voronoi roads"),
            tr("The roads from which each place is the cheapest to reach."),
            LINES,
            True,
        ),
        "CLUSTERS": (tr("Groups"), tr("Each group's centre, size and priorities."), POINTS, True),
        "RESULTS": (tr("Best places"), tr("Each group's k best places, ranked."), POINTS, True),
        "MEMBERS": (
            tr("Members"),
            tr("Each user's group and completed preferences."),
            POINTS,
            True,
        ),
        "VORONOI_AREAS": (
            tr("Voronoi areas"),
            tr("The land around each place's roads."),
            POLYGONS,
            False,
        ),
        "CLUSTER_AREAS": (
            tr("Group areas"),
            tr(
                "The members' enclosing circle or, in a private run, where people with the "
                "group's priority join it."
            ),
            POLYGONS,
            False,
        ),
        "ROUTES": (tr("Routes"), tr("The cheapest way by road to each place."), LINES, False),
        "UNMATCHED": (
            tr("Points left out"),
            tr("Every point without an answer, and the reason."),
            POINTS,
            False,
        ),
    }
    return [output(name, *known[name][:3], default=known[name][3]) for name in names]

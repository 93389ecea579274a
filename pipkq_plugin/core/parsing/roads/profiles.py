"""Each mode of travel as tables of OpenStreetMap tags. Speeds are in km/h.

The tags' meanings are those of the OpenStreetMap wiki, and the speeds are those of OSRM's profiles.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import IntEnum


class Mode(IntEnum):
    """Who travels."""

    AUTOMATIC = 0
    WALK = 1
    BIKE = 2
    CAR = 3
    AS_DRAWN = 4


@dataclass(frozen=True)
class Profile:
    """The rules of one mode.

    Attributes
    ----------
    access_keys
        The access tags that bear on the mode, the most particular first. The first one set decides.
    classes
        The speed on each `highway` value that is open unless a tag closes it.
    usual_speed
        The speed on any other class that a tag opens.
    slow_surfaces
        For `surface` and similar keys, the top speed on each value.
    barriers, stopped_by_others
        Whether each `barrier` value stops the mode, and whether a value that is not listed does.
    share_of_limit
        The share of a speed limit that is kept up between junctions; 0 where limits do not set it.
    junction_seconds, sign_seconds
        The mean time lost at a junction, and at a node with each `highway` value.
    other_ways, pushed_classes
        Open lines that are not highways; and the speed on classes where a bicycle is pushed.
    """

    access_keys: tuple[str, ...]
    classes: Mapping[str, float]
    usual_speed: float
    slow_surfaces: Mapping[str, Mapping[str, float]]
    barriers: Mapping[str, bool]
    stopped_by_others: bool = False
    share_of_limit: float = 0.0
    junction_seconds: float = 0.0
    sign_seconds: Mapping[str, float] = field(default_factory=dict)
    other_ways: tuple[tuple[str, str], ...] = ()
    pushed_classes: Mapping[str, float] = field(default_factory=dict)


def _each(words: str, speed: float) -> dict[str, float]:
    return dict.fromkeys(words.split(), speed)


# Access values that let the public through. Those for `destination` and `customers` are among
# them, as a trip to a place there is just what they allow. Every other listed value closes.
ALLOWED = frozenset(
    "yes true 1 designated official permissive public destination customers dismount".split()
)
FORBIDDEN = frozenset(
    """no false 0 private permit residents restricted military delivery agricultural forestry
    emergency psv bus taxi use_sidepath""".split()
)
# Classes that no access tag opens, because there is no road there, or none for the public.
NOT_ROADS = frozenset(
    "proposed planned construction abandoned disused razed no raceway rest_area services".split()
)
ROUNDABOUTS = frozenset(["roundabout", "circular"])
FERRIES = frozenset(["ferry", "shuttle_train"])
FERRY_SPEED = 5.0  # with the wait, where no `duration` is given

STREETS = """primary primary_link secondary secondary_link tertiary tertiary_link unclassified
    residential living_street service road"""
WALLS = dict.fromkeys(["yes", "wall", "fence"], True)

WALK = Profile(
    access_keys=("foot", "access"),
    classes=_each(f"{STREETS} track path footway pedestrian platform", 5) | {"steps": 3},
    usual_speed=5,
    slow_surfaces={
        "surface": _each("gravel fine_gravel pebblestone", 3.75) | _each("mud sand", 2.5)
    },
    barriers=WALLS,
    other_ways=(("railway", "platform"), ("man_made", "pier"), ("amenity", "parking")),
)

BIKE = Profile(
    access_keys=("bicycle", "vehicle", "access"),
    classes=_each(f"{STREETS} cycleway", 15) | {"path": 13, "track": 12},
    usual_speed=15,
    slow_surfaces={
        "surface": _each("paving_stones compacted fine_gravel ground wood metal", 10)
        | {"sett": 9, "dirt": 8, "cobblestone": 7}
        | _each("unpaved gravel pebblestone grass grass_paver earth", 6)
        | _each("mud sand woodchips", 3)
    },
    barriers=WALLS,
    junction_seconds=1.5,
    sign_seconds={"traffic_signals": 2},
    pushed_classes=_each("footway pedestrian platform", 4) | {"steps": 2},
)

CAR = Profile(
    access_keys=("motorcar", "motor_vehicle", "vehicle", "access"),
    classes={
        "motorway": 90,
        "motorway_link": 45,
        "trunk": 85,
        "trunk_link": 40,
        "primary": 65,
        "primary_link": 30,
        "secondary": 55,
        "secondary_link": 25,
        "tertiary": 40,
        "tertiary_link": 20,
        "unclassified": 25,
        "residential": 25,
        "service": 15,
        "living_street": 10,
        "road": 10,
    },
    usual_speed=10,
    slow_surfaces={
        "surface": _each("cement compacted fine_gravel", 80)
        | _each("paving_stones metal bricks", 60)
        | _each("sett unpaved gravel pebblestone ground dirt grass grass_paver wood", 40)
        | _each("cobblestone clay snow", 30)
        | _each("earth stone rocky sand ice", 20)
        | {"mud": 10},
        "tracktype": {"grade1": 60, "grade2": 40, "grade3": 30, "grade4": 25, "grade5": 20},
        "smoothness": {"intermediate": 80, "bad": 40, "very_bad": 20, "horrible": 10},
    },
    barriers=dict.fromkeys(
        """no gate lift_gate swing_gate sliding_gate toll_booth border_control cattle_grid
        sally_port entrance arch height_restrictor kerb""".split(),
        False,
    ),
    stopped_by_others=True,
    share_of_limit=0.8,
    junction_seconds=1.5,
    sign_seconds={"traffic_signals": 2, "stop": 2, "give_way": 1},
)
# A family car, in metres and tonnes. A lower limit closes the road.
CAR_SIZE = {"maxheight": 2.0, "maxwidth": 1.9, "maxlength": 4.8}
CAR_WEIGHT = 2.0

PROFILES = {Mode.WALK: WALK, Mode.BIKE: BIKE, Mode.CAR: CAR}

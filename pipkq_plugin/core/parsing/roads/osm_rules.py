"""What one set of OpenStreetMap tags means for one mode."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass
from statistics import harmonic_mean

from .measures import duration_minutes, size_metres, speed_kmh, weight_tonnes
from .profiles import (
    ALLOWED,
    BIKE,
    CAR,
    CAR_SIZE,
    CAR_WEIGHT,
    FERRIES,
    FERRY_SPEED,
    FORBIDDEN,
    NOT_ROADS,
    PROFILES,
    ROUNDABOUTS,
    WALK,
    Profile,
)
from .tags import STRETCHES, Tags

SIDES = (":forward", ":backward")
LIMIT_KEYS = ("maxspeed:advisory", "maxspeed", "maxspeed:type", "source:maxspeed", "zone:maxspeed")
SIDEWALK_KEYS = ("sidewalk", "sidewalk:both", "sidewalk:left", "sidewalk:right")
CYCLEWAY_KEYS = ("cycleway", "cycleway:both", "cycleway:left", "cycleway:right")
OTHER_LINES = tuple(
    "waterway railway power aerialway boundary barrier natural man_made amenity".split()
)
_ACCESS_KEYS = sorted({key for profile in PROFILES.values() for key in profile.access_keys})
# Every tag that the rules below read.
KEYS = (
    *"""highway fclass route tunnel area service junction oneway conveying
    motorroad impassable duration surface tracktype smoothness maxweight bollard locked
    cycleway:left:oneway cycleway:right:oneway""".split(),
    *(key + side for key in (*_ACCESS_KEYS, "maxspeed") for side in SIDES),
    *(f"oneway:{key}" for key in _ACCESS_KEYS if key != "access"),
    *_ACCESS_KEYS,
    *LIMIT_KEYS,
    *OTHER_LINES,
    *SIDEWALK_KEYS,
    *CYCLEWAY_KEYS,
    *CAR_SIZE,
)
KNOWN_CLASSES = frozenset().union(NOT_ROADS, *(profile.classes for profile in PROFILES.values()))

# Whether a value of `oneway` opens the line forward, and backward.
ONE_WAY = (
    dict.fromkeys(("yes", "true", "1", "y"), (True, False))
    | dict.fromkeys(("-1", "reverse"), (False, True))
    | dict.fromkeys(("no", "false", "0", "n", "alternating"), (True, True))
    | {"reversible": (False, False)}  # It changes by the hour, so neither way can be relied on.
)
PUSHING_SPEED = BIKE.pushed_classes["footway"]
PUSHED = "bicycles must be pushed"


@dataclass(frozen=True)
class Passage:
    """How a mode passes along a line.

    Attributes
    ----------
    kmh
        The speed with and against the drawn direction, whether or not that direction is open.
    is_open
        Whether each of the two directions may be used.
    reason
        Why the mode may not use the line at all, whatever its direction; empty if it may.
    minutes
        The time for the whole line where a timetable gives it, else NaN.
    pushed
        A bicycle may only be pushed here.
    """

    kmh: tuple[float, float] = (math.nan, math.nan)
    is_open: tuple[bool, bool] = (False, False)
    reason: str = ""
    minutes: float = math.nan
    pushed: bool = False


def road_class(tags: Tags) -> str:
    """Return the line's `highway` value, or what else it is to a traveller; else nothing."""
    if tags.get("route") in FERRIES:
        return tags["route"]
    others = (value for key, value in WALK.other_ways if tags.get(key) == value)
    return tags.get("highway") or next(others, "")


def passage(tags: Tags, profile: Profile, has_footways: bool = True) -> Passage:
    """Judge a line. `has_footways` says that the layer holds the pavements that are drawn apart."""
    if not road_class(tags):
        return Passage(reason=_not_a_road(tags))
    (ahead, tag), (back, _) = (_access(tags, profile, side) for side in SIDES)
    if ahead is False and back is False:
        return Passage(reason=tag)
    # Neither a general `access=yes` nor leave to drive to one's door makes a footpath a street.
    invited = bool(ahead or back) and not tag.startswith("access")
    invited &= profile is not CAR or not tag.endswith(("destination", "customers"))
    if reason := _obstacle(tags, profile, invited, has_footways):
        return Passage(reason=reason)
    forward, backward = _one_way(tags, profile)
    is_open = forward and ahead is not False, backward and back is not False

    if tags.get("route") in FERRIES:
        minutes = duration_minutes(tags.get("duration", ""))
        return Passage((FERRY_SPEED, FERRY_SPEED), is_open, minutes=minutes)
    # A merged line has several classes, and the mode must be able to pass along each.
    speeds, pushed = [], False
    for highway in re.split("[|;]", road_class(tags)):
        speed = _class_speed(highway, tags, profile, invited)
        if speed is None and _access(tags, WALK, "")[0] is not False:
            speed, pushed = profile.pushed_classes.get(highway), True
        if speed is None:
            return Passage(reason=f"highway={highway}" if "highway" in tags else _not_a_road(tags))
        speeds.append(speed)
    there, back_again = (_speed(tags, profile, harmonic_mean(speeds), side) for side in SIDES)
    return Passage((there, back_again), is_open, pushed=pushed)


def stops(tags: Tags, profile: Profile) -> bool:
    """Say whether a node on a road, such as a bollard or a locked gate, stops the mode."""
    barrier = tags.get("barrier")
    if barrier is None:
        return False
    allowed, tag = _access(tags, profile, "")
    blocks = profile.barriers.get(barrier, profile.stopped_by_others)
    # `access=yes` on a bollard lets through only those who fit.
    if allowed is False or (allowed and not (blocks and tag.startswith("access"))):
        return not allowed
    if tags.get("locked") == "yes" or (profile is CAR and _too_small(tags)):
        return True
    return blocks and tags.get("bollard") != "rising"


def has_no_doors(tags: Tags) -> bool:
    """Say whether a line passes the homes beside or above it without serving them."""
    in_tunnel = tags.get("tunnel") in ("yes", "t", "true")
    return in_tunnel or road_class(tags) in ("motorway", "motorway_link", *FERRIES)


def _not_a_road(tags: Tags) -> str:
    return next((f"not a road ({key})" for key in OTHER_LINES if key in tags), "not a road")


def _access(tags: Tags, profile: Profile, side: str) -> tuple[bool | None, str]:
    """Return whether the deciding access tag allows one direction, and that tag; None if none."""
    for key in profile.access_keys:
        for spelling in (key + side, key):
            if spelling not in tags:
                continue
            # Any one of `a;b` lets a traveller in, but every stretch of a merged line must.
            stretches = [
                {word.strip() for word in stretch.split(";")}
                for stretch in tags[spelling].split(STRETCHES)
            ]
            if any(words & FORBIDDEN and not words & ALLOWED for words in stretches):
                return False, f"{spelling}={tags[spelling]}"
            if any(words & ALLOWED for words in stretches):
                return True, f"{spelling}={tags[spelling]}"
    return None, ""


def _obstacle(tags: Tags, profile: Profile, invited: bool, has_footways: bool) -> str:
    """Return the tag, other than class and access, that keeps the mode off a line."""
    closing = [("impassable", "yes")]
    if profile is not WALK:
        closing.append(("smoothness", "impassable"))
    if profile is CAR:
        closing += [("area", "yes"), ("highway", "steps"), ("service", "emergency_access")]
        if reason := _too_small(tags):
            return reason
        for_passengers = tags.get("foot") in ALLOWED or tags.get("bicycle") in ALLOWED
        if tags.get("route") in FERRIES and for_passengers and not invited:
            return "ferry for passengers"
    elif not invited:
        closing.append(("motorroad", "yes"))
        if profile is WALK and has_footways and not _has_sidewalk(tags):
            closing += [(key, "separate") for key in SIDEWALK_KEYS]
    return next((f"{key}={value}" for key, value in closing if tags.get(key) == value), "")


def _too_small(tags: Tags) -> str:
    """Return the limit, if any, that a car exceeds."""
    for key, needed in (*CAR_SIZE.items(), ("maxweight", CAR_WEIGHT)):
        read = weight_tonnes if key == "maxweight" else size_metres
        if key in tags and 0 < read(tags[key]) < needed:
            return f"{key}={tags[key]}"
    return ""


def _has_sidewalk(tags: Tags) -> bool:
    return any(tags.get(key) in ("yes", "both", "left", "right") for key in SIDEWALK_KEYS)


def _class_speed(highway: str, tags: Tags, profile: Profile, invited: bool) -> float | None:
    """Return the speed on one class of road; None if the mode does not belong there.

    `invited` says that an access tag for this very mode allows it.
    """
    if highway in NOT_ROADS or (highway == "steps" and profile is not WALK):
        return None
    if highway in profile.classes:
        return profile.classes[highway]
    if "highway" not in tags:
        belongs = any(tags.get(key) == value for key, value in profile.other_ways)
    elif highway.startswith("trunk") and profile is WALK:
        belongs = invited or _has_sidewalk(tags)
    elif highway.startswith("trunk") and profile is BIKE:
        belongs = invited or any(tags.get(key) in ("lane", "track") for key in CYCLEWAY_KEYS)
    else:
        belongs = invited
    return profile.usual_speed if belongs else None


def _one_way(tags: Tags, profile: Profile) -> tuple[bool, bool]:
    """Return whether the one-way rules leave the line open forward, and backward."""
    for key in profile.access_keys:
        if own := _directions(tags.get(f"oneway:{key}", "")):
            return own
    if profile is WALK:
        escalator = tags.get("conveying")
        return escalator != "backward", escalator != "forward"
    if profile is BIKE and _has_contraflow(tags):
        return True, True
    implied = tags.get("highway") == "motorway" or is_roundabout(tags.get("junction", ""))
    return _directions(tags.get("oneway", "")) or (True, not implied)


def is_roundabout(junction: str) -> bool:
    """Say whether a folded value of `junction` implies one-way traffic."""
    return not ROUNDABOUTS.isdisjoint(junction.split(STRETCHES))


def _directions(value: str) -> tuple[bool, bool] | None:
    ways = [ONE_WAY[part] for part in value.split(STRETCHES) if part in ONE_WAY]
    return (all(way[0] for way in ways), all(way[1] for way in ways)) if ways else None


def _has_contraflow(tags: Tags) -> bool:
    return any(tags.get(key, "").startswith("opposite") for key in CYCLEWAY_KEYS) or any(
        tags.get(f"cycleway:{side}:oneway") in ("-1", "no") for side in ("left", "right")
    )


def _speed(tags: Tags, profile: Profile, usual: float, side: str) -> float:
    """Return the speed in one direction, given that of the road's class."""
    limits = (speed_kmh(tags[key]) for key in ("maxspeed" + side, *LIMIT_KEYS) if key in tags)
    limit = next((kmh for kmh in limits if kmh > 0), math.inf)
    speed = limit * profile.share_of_limit if profile is CAR and limit < math.inf else usual
    if profile is BIKE and tags.get("bicycle") == "dismount":
        limit = PUSHING_SPEED
    caps = [
        table.get(value, math.inf)
        for key, table in profile.slow_surfaces.items()
        for value in tags.get(key, "").split(STRETCHES)
    ]
    return min(speed, limit, *caps)

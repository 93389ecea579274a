"""Speeds, sizes and durations, as OpenStreetMap and road agencies spell them."""

from __future__ import annotations

import math
import re
from functools import lru_cache
from statistics import harmonic_mean

from ..values import quantity

MPH = 1.609344
KMH = dict.fromkeys(("", "km/h", "kmh", "kph", "kmph", "km/hr"), 1.0) | {
    "mph": MPH,
    "mi/h": MPH,
    "knots": 1.852,
    "m/s": 3.6,
}
METRES = {"": 1.0, "m": 1.0, "cm": 0.01, "ft": 0.3048}
TONNES = {"": 1.0, "t": 1.0, "kg": 0.001, "st": 0.907, "lbs": 0.000454}

# The limit in km/h that a kind of road implies, as in `DE:rural`, and the countries that differ.
IMPLIED_LIMITS = {
    "walk": 6,
    "living_street": 10,
    "bicycle_road": 30,
    "urban": 50,
    "rural": 90,
    "trunk": 110,
    "expressway": 120,
    "motorway": 130,
    "none": 140,
    "nsl_restricted": 30 * MPH,
    "nsl_single": 60 * MPH,
    "nsl_dual": 70 * MPH,
}
NATIONAL_LIMITS: dict[str, dict[str, float]] = {
    "ar": {"urban": 40, "rural": 110},
    "at": {"rural": 100, "trunk": 100},
    "be": {"motorway": 120},
    "be-bru": {"urban": 30, "rural": 70},
    "be-vlg": {"rural": 70},
    "bg": {"motorway": 140},
    "by": {"urban": 60, "motorway": 110},
    "ca-on": {"rural": 80},
    "ch": {"rural": 80, "trunk": 100, "motorway": 120},
    "de": {"living_street": 7, "rural": 100},
    "dk": {"rural": 80},
    "es": {"trunk": 90, "motorway": 120},
    "fi": {"rural": 80, "motorway": 120},
    "fr": {"rural": 80},
    "gb": {"urban": 30 * MPH, "rural": 60 * MPH, "motorway": 70 * MPH},
    "lv": {"living_street": 20},
    "nl": {"rural": 80, "trunk": 100},
    "no": {"rural": 80, "motorway": 110},
    "ph": {"urban": 40, "rural": 80, "motorway": 100},
    "pl": {"motorway": 140},
    "ro": {"trunk": 100},
    "ru": {"living_street": 20, "urban": 60, "motorway": 110},
    "za": {"urban": 60, "rural": 100},
}

_ZONE = re.compile(r"(?:zone:?)?([0-9]{1,3})")
_FEET = re.compile(r"([0-9]{1,3}) ?' ?(?:([0-9]{1,2}) ?\\?\")?")
_CLOCK = re.compile(r"([0-9]{1,3}):([0-9]{1,2})(?::([0-9]{1,2}))?")
_ISO_TIME = re.compile(r"pt(?:([0-9]{1,3})h)?(?:([0-9]{1,4})m)?(?:([0-9]{1,5})s)?")


@lru_cache(maxsize=4096)
def speed_kmh(text: str) -> float:
    """Read folded text such as ``30 mph``, ``de:zone30`` or ``70|100``; NaN if it is no speed.

    Several speeds give their harmonic mean: the speed over equal stretches at each.
    """
    speeds = [kmh for part in re.split("[|;]", text) if (kmh := _one_speed(part.strip())) > 0]
    return harmonic_mean(speeds) if speeds else math.nan


def size_metres(text: str) -> float:
    """Read a height or width such as ``2.1``, ``2,1 m`` or ``6'6"``; NaN if it is none."""
    if feet := _FEET.fullmatch(text):
        return (int(feet[1]) + int(feet[2] or 0) / 12) * METRES["ft"]
    return _in_unit(text, METRES)


def weight_tonnes(text: str) -> float:
    """Read a weight such as ``3.5`` or ``1500 kg``; NaN if it is none."""
    return _in_unit(text, TONNES)


def duration_minutes(text: str) -> float:
    """Read ``mm``, ``hh:mm``, ``hh:mm:ss`` or ``pt1h5m``; NaN if it is none of them, or zero."""
    if parts := _CLOCK.fullmatch(text) or _ISO_TIME.fullmatch(text):
        hours, minutes, seconds = (int(part or 0) for part in parts.groups())
        total = 60 * hours + minutes + seconds / 60
    else:
        total = _in_unit(text, {"": 1.0, "min": 1.0})
    return total if total > 0 else math.nan


def _one_speed(text: str) -> float:
    country, _, kind = text.replace("uk:", "gb:").partition(":")
    if zone := _ZONE.fullmatch(kind):
        return int(zone[1]) * (MPH if country in ("gb", "us") else 1)
    limits = IMPLIED_LIMITS | NATIONAL_LIMITS.get(country, {})
    return float(limits.get(kind or text) or _in_unit(text, KMH))


def _in_unit(text: str, units: dict[str, float]) -> float:
    found = quantity(text)
    return math.nan if found is None else found.value * units.get(found.unit, math.nan)

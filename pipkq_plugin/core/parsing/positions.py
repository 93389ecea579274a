"""Positions that a table gives in its columns: coordinates, or the code of an area."""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np

from ..arrays import Array, Ints
from .headers import squashed
from .values import distinct_cells

# Qualtrics' LocationLongitude is left out on purpose: it is a guess from the internet address.
LONGITUDES = frozenset(
    ["lon", "lng", "long", "longitude", "longitud", "longitudine", "lengtegraad", "langengrad"]
)
LATITUDES = frozenset(["lat", "latitude", "latitud", "latitudine", "breedtegraad", "breitengrad"])
NO_AREA = -1
# Full postcodes that begin with their district's: Dutch, British, and ZIP+4.
_DISTRICT = re.compile(
    r"([0-9]{4})[a-z]{2}|([a-z]{1,2}[0-9][a-z0-9]?)[0-9][a-z]{2}|([0-9]{5})-[0-9]{4}"
)


def lon_lat_columns(names: Sequence[str]) -> tuple[str, str] | None:
    """Return the columns of longitude and latitude, if exactly one of each is so named."""
    lon, lat = (
        [name for name in names if squashed(name) in usual] for usual in (LONGITUDES, LATITUDES)
    )
    return (lon[0], lat[0]) if len(lon) == len(lat) == 1 else None


def area_codes(values: Array) -> tuple[list[str], Ints]:
    """Return the distinct codes without letter case and spaces, and each row's or `NO_AREA`."""
    texts, kind = distinct_cells(values)
    codes = ["".join(text.split()) for text in texts]
    number = {code: place for place, code in enumerate(sorted(set(codes) - {""}))}
    return list(number), np.array([number.get(code, NO_AREA) for code in codes], np.int64)[kind]


def find_areas(values: Array, codes: Sequence[str]) -> Ints:
    """Return each row's place in the public `codes`, or `NO_AREA`.

    A code that is not there as written is tried without the leading zeros that spreadsheets drop,
    and then as its district.
    """
    number = {code.lstrip("0"): place for place, code in enumerate(codes) if code.isdigit()}
    number |= {code: place for place, code in enumerate(codes)}
    number.pop("", None)

    def find(code: str) -> int:
        match = _DISTRICT.fullmatch(code)
        for spelling in (code, *(filter(None, match.groups()) if match else ())):
            for each in (spelling, spelling.lstrip("0") if spelling.isdigit() else ""):
                if each in number:
                    return number[each]
        return NO_AREA

    given, kind = area_codes(values)
    return np.array([*map(find, given), NO_AREA], dtype=np.int64)[kind]

"""Positions on the WGS 84 ellipsoid.

The engine measures in *space*: Earth-centred x, y and z in metres. Space has no seam at 180 degrees
and no distortion, and it does not depend on the extent of any layer.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..arrays import Bools, Floats, norms

SEMI_MAJOR = 6_378_137.0
ECCENTRICITY_2 = 6.69437999014e-3
MEAN_RADIUS = 6_371_008.8


def on_earth(lonlat: Floats) -> Bools:
    """Mark the pairs of degrees that are a position on Earth."""
    return (np.abs(lonlat[:, 0]) <= 360) & (np.abs(lonlat[:, 1]) <= 90)


def lonlat_to_space(lonlat: Floats) -> Floats:
    """Convert degrees to space; NaN for a pair that is not a position on Earth."""
    lon, lat = np.radians(np.where(on_earth(lonlat), lonlat.T, np.nan))
    sine = np.sin(lat)
    normal = SEMI_MAJOR / np.sqrt(1 - ECCENTRICITY_2 * sine * sine)
    ring = normal * np.cos(lat)
    return np.column_stack(
        [ring * np.cos(lon), ring * np.sin(lon), normal * (1 - ECCENTRICITY_2) * sine]
    )


def space_to_lonlat(space: Floats) -> Floats:
    """Return the degrees of the surface point on the ray from the Earth's centre."""
    # On strided input, numpy 1.26 picks its arctan2, and so the last bit, by where arrays lie.
    x, y, z = np.ascontiguousarray(space.T)
    lat = np.arctan2(z, (1 - ECCENTRICITY_2) * np.hypot(x, y))
    return np.degrees(np.column_stack([np.arctan2(y, x), lat]))


def surface_length(start: Floats, end: Floats) -> Floats:
    """Return the metres along the surface between points in space.

    The chord is bent to the mean radius, which is within 0.01% of the geodesic up to 2,000 km.
    """
    return 2 * MEAN_RADIUS * np.arcsin(np.minimum(norms(end - start) / (2 * MEAN_RADIUS), 1.0))


@dataclass(frozen=True)
class Plane:
    """The plane that touches the Earth at a point, or one such plane for each row."""

    origin: Floats
    east: Floats
    north: Floats
    up: Floats

    @classmethod
    def at(cls, space: Floats) -> Plane:
        """Return the planes at the surface points above rows of space."""
        lonlat = space_to_lonlat(space)
        lon, lat = np.radians(lonlat.T)
        east = np.column_stack([-np.sin(lon), np.cos(lon), np.zeros_like(lon)])
        up = np.column_stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)])
        return cls(lonlat_to_space(lonlat), east, np.cross(up, east), up)

    @property
    def axes(self) -> Floats:
        """For one plane, the matrix that turns space to east, north and up. KD-trees gain by it."""
        return np.concatenate([self.east, self.north, self.up]).T

    def take(self, rows: np.ndarray) -> Plane:
        """Return the planes of the given rows."""
        return Plane(self.origin[rows], self.east[rows], self.north[rows], self.up[rows])

    def flatten(self, space: Floats) -> Floats:
        """Project from the Earth's centre to metres east and north."""
        stretch = (self.origin * self.up).sum(axis=1) / (space * self.up).sum(axis=1)
        offset = space * stretch[:, None] - self.origin
        return np.column_stack(
            [(offset * self.east).sum(axis=1), (offset * self.north).sum(axis=1)]
        )

    def lift(self, flat: Floats) -> Floats:
        """Undo `flatten`."""
        on_plane = self.origin + flat[:, :1] * self.east + flat[:, 1:] * self.north
        return lonlat_to_space(space_to_lonlat(on_plane))


def _unchanged(xy: Floats) -> Floats:
    return xy


@dataclass(frozen=True)
class Frame:
    """The roads' coordinate system. The default is longitude and latitude in degrees.

    Attributes
    ----------
    to_lonlat, from_lonlat
        Convert rows of x and y to and from WGS 84 degrees.
    period
        The change in x for one turn round the Earth, or 0 where x does not wrap.
    """

    to_lonlat: Callable[[Floats], Floats] = _unchanged
    from_lonlat: Callable[[Floats], Floats] = _unchanged
    period: float = 360.0

    def to_space(self, xy: Floats) -> Floats:
        """Convert coordinates to space."""
        return lonlat_to_space(self.to_lonlat(xy))

    def from_space(self, space: Floats, near: Floats) -> Floats:
        """Convert space to coordinates on the same side of 180 degrees as `near`."""
        return self.unwrap(self.from_lonlat(space_to_lonlat(space)), near)

    def unwrap(self, xy: Floats, near: Floats) -> Floats:
        """Move coordinates by whole turns of the Earth until they are closest to `near`."""
        if not self.period:
            return xy
        moved = xy.copy()
        moved[:, 0] -= np.round((xy[:, 0] - near[:, 0]) / self.period) * self.period
        return moved

    def between(self, start: Floats, end: Floats, fraction: Floats) -> Floats:
        """Return points part of the way along segments, as a map in this system draws them."""
        return start + (self.unwrap(end, start) - start) * fraction[:, None]

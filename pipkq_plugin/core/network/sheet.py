"""The flat sheet on which areas are drawn."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..arrays import XY, norms
from .earth import MEAN_RADIUS, Frame, Plane
from .network import Network

WIDEST = 200_000.0  # metres; wider roads are shrunk to this, so that grids over them stay small
GRADS = 400  # in a turn; no unit of angle that maps use has more
FLAT_ENOUGH = MEAN_RADIUS / 3  # from the middle; further out a touching plane stretches the land


@dataclass(frozen=True)
class Sheet:
    """Metres on the plane that touches the Earth among the roads, times `scale`.

    No plane touches roads that span continents. Their sheet is the map in their own coordinates,
    between the `bounds` of its y.
    """

    frame: Frame
    plane: Plane | None
    scale: float
    near: XY
    bounds: tuple[float, float] = (-np.inf, np.inf)

    @classmethod
    def under(cls, network: Network) -> Sheet:
        """Return the sheet for a network."""
        middle = network.space.mean(axis=0, keepdims=True)
        radius, near = float(norms(network.space - middle).max()), network.xy[:1]
        if radius < FLAT_ENOUGH:
            return cls(network.frame, Plane.at(middle), min(1, WIDEST / (2 * radius)), near)
        scale = WIDEST / float(np.ptp(network.xy, axis=0).max())
        is_angle = 0 < network.frame.period <= GRADS
        pole = network.frame.period / 4 if is_angle else np.inf
        return cls(network.frame, None, scale, near, (-pole, pole))

    def flatten(self, xy: XY) -> XY:
        """Convert the roads' coordinates to the sheet's."""
        flat = xy if self.plane is None else self.plane.flatten(self.frame.to_space(xy))
        return flat * self.scale

    def lift(self, flat: XY) -> XY:
        """Undo `flatten`."""
        flat = flat / self.scale
        if self.plane is None:
            return np.column_stack([flat[:, 0], np.clip(flat[:, 1], *self.bounds)])
        return self.frame.from_space(self.plane.lift(flat), self.near)

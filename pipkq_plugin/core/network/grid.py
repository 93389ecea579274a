"""Boxes sorted into the cells of a grid. For many points this is quicker than a tree."""

from __future__ import annotations

import numpy as np

from ..arrays import XY, Floats, Rows, expand, offsets, order_of

MOST_CELLS_ACROSS = 3000


class Grid:
    """Lists in each cell the boxes, from `low` to `high`, that come within `margin` of it."""

    def __init__(self, low: XY, high: XY, size: float, margin: float) -> None:
        self._margin, self._corner = margin, low.min(axis=0) - margin
        extent = high.max(axis=0) + margin - self._corner
        self._size = max(size, float(extent.max()) / MOST_CELLS_ACROSS)
        self._shape = (extent // self._size).astype(np.int64) + 1
        first, last = (
            ((side - self._corner) / self._size).astype(np.int64).clip(0, self._shape - 1).T
            for side in (low - margin, high + margin)
        )
        width, height = last - first + 1
        box, step = expand(width * height)
        column, row = np.divmod(step, height[box])
        cell = (first[0, box] + column) * self._shape[1] + first[1, box] + row
        self._boxes = box[order_of(cell)]
        self._first = offsets(np.bincount(cell, minlength=self._shape.prod()))

    def cells_of(self, points: XY) -> Rows:
        """Return each point's cell, or the nearest cell for a point outside the grid."""
        column, row = self._nearest_cells((points - self._corner).T / self._size).astype(np.int64)
        return column * self._shape[1] + row

    def sizes(self, cells: Rows) -> Rows:
        """Return the number of boxes in cells."""
        return self._first[cells + 1] - self._first[cells]

    def boxes_in(self, cells: Rows) -> tuple[Rows, Rows]:
        """List the boxes of cells, cell after cell: the row of `cells`, and the box."""
        row, step = expand(self.sizes(cells))
        return row, self._boxes[self._first[cells][row] + step]

    def room_round(self, points: XY) -> Floats:
        """Return the distance from each point within which every box is in its cell's list."""
        across = (points - self._corner).T / self._size
        to_side = 0.5 - np.abs(across - self._nearest_cells(across) - 0.5)
        return self._margin + np.minimum(*to_side) * self._size

    def _nearest_cells(self, across: Floats) -> Floats:
        return np.floor(across).clip(0, self._shape[:, None] - 1)

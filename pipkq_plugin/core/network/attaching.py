"""Building the network and attaching points on a side thread, while the run goes on reading."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np

from ..arrays import Floats, Ints
from ..progress import Progress
from .snapping import Snapper


class Attacher:
    """Owns the side thread until its ``with`` block ends. The work is done in the order given."""

    def __init__(self, build: Callable[[Progress], Snapper], progress: Progress) -> None:
        self._quiet, self._thread = Progress(progress.feedback, 0, 0), ThreadPoolExecutor(1)
        self._snapper = self._thread.submit(build, self._quiet)
        self._parts: dict[str, list[Future[tuple[Ints, Floats]]]] = defaultdict(list)
        self._reading = True

    def __enter__(self) -> Attacher:
        return self

    def __exit__(self, *_: object) -> None:
        self._thread.shutdown(cancel_futures=True)

    def snapper(self, progress: Progress) -> Snapper:
        """Wait for the network."""
        return progress.wait_for(self._snapper)

    def inbox(self, layer: str) -> Callable[[Floats], None]:
        """Return a call that takes a layer's points, in one part or many."""
        return lambda space: self._parts[layer].append(self._thread.submit(self._attach, space))

    def attached(self, layer: str, progress: Progress) -> tuple[Ints, Floats]:
        """Wait for the spot of each of a layer's points, and the step to it."""
        self._reading, parts = False, self._parts.pop(layer)
        found = [
            progress.part(number / len(parts), (number + 1) / len(parts)).wait_for(part)
            for number, part in enumerate(parts)
        ]
        spots, gaps = zip(*found, strict=True)
        return np.concatenate(spots), np.concatenate(gaps)

    def _attach(self, space: Floats) -> tuple[Ints, Floats]:
        return self._snapper.result().attach(space, self._quiet, busy_cores=int(self._reading))

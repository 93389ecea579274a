"""Building the network and attaching points on a side thread, while the run goes on reading."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field

import numpy as np

from ..arrays import Floats, Ints
from ..progress import Progress
from .snapping import Snapper


class Attacher:
    """Owns the side thread until its ``with`` block ends. The work is done in the order given."""

    def __init__(self, build: Callable[[Progress], Snapper], progress: Progress) -> None:
        self._quiet, self._thread = Progress(progress.feedback, 0, 0), ThreadPoolExecutor(1)
        self._snapper = self._thread.submit(build, self._quiet)

    def __enter__(self) -> Attacher:
        return self

    def __exit__(self, *_: object) -> None:
        self._thread.shutdown(cancel_futures=True)

    def snapper(self, progress: Progress) -> Snapper:
        """Wait for the network."""
        return progress.wait_for(self._snapper)

    def start(self, space: Floats) -> Future[tuple[Ints, Floats]]:
        """Begin to attach some points."""
        return self._thread.submit(lambda: self._snapper.result().attach(space, self._quiet))


@dataclass(frozen=True)
class Attachment:
    """One layer's points on their way to the roads."""

    attacher: Attacher
    _parts: list[Future[tuple[Ints, Floats]]] = field(default_factory=list)

    def add(self, space: Floats) -> None:
        """Hand over more points."""
        self._parts.append(self.attacher.start(space))

    def result(self, progress: Progress) -> tuple[Ints, Floats]:
        """Wait for each point's spot and the step to it."""
        count = len(self._parts)
        found = [
            progress.part(number / count, (number + 1) / count).wait_for(part)
            for number, part in enumerate(self._parts)
        ]
        spots, gaps = zip(*found, strict=True)
        return np.concatenate(spots), np.concatenate(gaps)

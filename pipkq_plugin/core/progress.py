"""How the engine reports progress and warnings, and learns of cancellation."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from threading import Lock, current_thread
from typing import Generic, Protocol, TypeVar

from .errors import CancelledError

T = TypeVar("T")
U = TypeVar("U")

MOST_THREADS = 8  # more would only queue for the GIL
WORKER = "pipkq-worker"  # how the names of the threads that share out jobs begin
JOBS_AHEAD = 2  # for each thread; their results wait in memory


class Feedback(Protocol):
    """The part of ``QgsProcessingFeedback`` that the engine uses."""

    def isCanceled(self) -> bool: ...
    def progress(self) -> float: ...
    def setProgress(self, progress: float) -> None: ...
    def setProgressText(self, text: str) -> None: ...
    def pushInfo(self, text: str) -> None: ...
    def pushWarning(self, text: str) -> None: ...


@dataclass(frozen=True)
class Progress:
    """A stretch of the progress bar, and the log. Without feedback it is silent.

    Warnings are also added to `notes`, if that is a list.
    """

    feedback: Feedback | None = None
    start: float = 0.0
    end: float = 100.0
    notes: list[str] | None = None

    @property
    def muted(self) -> Progress:
        """A stretch for another thread, which leaves the bar alone and only heeds Cancel."""
        return Progress(self.feedback, -1.0, -1.0)

    def info(self, text: str) -> None:
        """Put a line in the log."""
        if self.feedback is not None:
            self.feedback.pushInfo(text)

    def warn(self, text: str) -> None:
        """Put a warning in the log."""
        if self.notes is not None:
            self.notes.append(text)
        if self.feedback is not None:
            self.feedback.pushWarning(text)

    def at(self, fraction: float = 0.0) -> None:
        """Report the share of this stretch that is done, and stop if the user cancelled."""
        if self.feedback is None:
            return
        percent = self._percent(fraction)
        if percent > self.feedback.progress():
            self.feedback.setProgress(percent)
        if self.feedback.isCanceled():
            raise CancelledError

    def part(self, start: float, end: float, text: str = "") -> Progress:
        """Enter the stretch between two fractions of this one, naming it if `text` is given."""
        self.at(start)
        if text and self.feedback is not None:
            self.feedback.setProgressText(text)
        return Progress(self.feedback, self._percent(start), self._percent(end), self.notes)

    def await_call(self, call: Callable[[], T]) -> T:
        """Run one long library call on a side thread, so that Cancel need not wait for it."""
        return Task(call).result(self)

    def wait_for(self, future: Future[T]) -> T:
        """Wait for another thread's result, with the bar creeping on and Cancel heeded."""
        ticks = 0
        while not wait([future], timeout=0.2).done:
            ticks += 1
            self.at(ticks / (ticks + 25))
        return future.result()

    def _percent(self, fraction: float) -> float:
        return self.start + (self.end - self.start) * min(fraction, 1.0)


SILENT = Progress()


class Task(Generic[T]):
    """A call that is made once at most, on a side thread, and may be started ahead of need."""

    def __init__(self, call: Callable[[], T]) -> None:
        self._call, self._lock, self._pool = call, Lock(), ThreadPoolExecutor(1)
        self._future: Future[T] | None = None

    def start(self) -> Future[T]:
        """Start the call, unless it has been."""
        with self._lock:
            if self._future is None:
                self._future = self._pool.submit(self._call)
                self._pool.shutdown(wait=False)
            return self._future

    def result(self, progress: Progress = SILENT) -> T:
        """Wait for the result, with Cancel heeded. Only Cancel leaves the thread running."""
        future = self.start()
        try:
            return progress.wait_for(future)
        finally:
            self._pool.shutdown(wait=future.done())


def map_on_threads(
    call: Callable[[U], T], jobs: Iterable[U], progress: Progress = SILENT
) -> Iterator[T]:
    """Yield results in order, a few jobs ahead. It pays for calls that release the GIL.

    Cancel is heeded during the waits, and leaves the jobs that have started to end by themselves.
    """
    threads, waiting = _threads_for(jobs), progress.muted
    if threads < 2:
        yield from map(call, jobs)
        return
    pool, coming = ThreadPoolExecutor(threads, WORKER), deque[Future[T]]()
    try:
        for job in jobs:
            coming.append(pool.submit(call, job))
            if len(coming) > JOBS_AHEAD * threads:
                yield waiting.wait_for(coming.popleft())
        while coming:
            yield waiting.wait_for(coming.popleft())
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def run_on_threads(call: Callable[[U], object], jobs: Sequence[U]) -> None:
    """Do many short jobs, of which each thread takes its share in turn."""
    threads = _threads_for(jobs)
    shares = [jobs[first::threads] for first in range(threads)]
    deque(map_on_threads(lambda share: [*map(call, share)], shares), maxlen=0)


def _threads_for(jobs: Iterable[object]) -> int:
    if current_thread().name.startswith(WORKER):
        return 1  # the other workers have the other cores
    count = len(jobs) if isinstance(jobs, Sized) else MOST_THREADS
    return min(os.cpu_count() or 1, count, MOST_THREADS)


def one_ahead(items: Iterator[T]) -> Iterator[T]:
    """Yield items, none of them None, while a side thread makes the next."""
    with ThreadPoolExecutor(1) as pool:
        coming = pool.submit(next, items, None)
        while (item := coming.result()) is not None:
            coming = pool.submit(next, items, None)
            yield item

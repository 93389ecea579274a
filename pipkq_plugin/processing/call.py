"""One call of an algorithm, from Processing's arguments to its results."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import nullcontext
from typing import Any

from qgis.core import QgsProcessingAlgorithm, QgsProcessingContext, QgsProcessingFeedback

from ..assets import tr
from ..core.errors import LimitError
from ..core.privacy.ledger import Ledger
from ..core.progress import Progress
from ..core.runs import runner
from ..core.runs.job import Job
from ..core.runs.outputs import NumberOutput
from ..core.runs.parameters import Field, Fields, Layer
from ..core.runs.request import Request
from ..core.table import Table
from ..layers.geopackage import without_flushing
from ..layers.loading import Loading, new_group_name
from ..layers.source import Source
from . import page  # noqa: F401  (it registers its writer)
from .arguments import Arguments, is_blank
from .destinations import Destination
from .preflight import check_destinations
from .writing import Delivery, write

READ, COMPUTED = 0.15, 0.65  # where those steps end on the progress bar


class Call:
    """Made on the main thread, where it takes all that it needs from the project."""

    def __init__(
        self,
        algorithm: QgsProcessingAlgorithm,
        job: Job,
        given: dict[str, Any],
        context: QgsProcessingContext,
        ledger: Ledger,
    ) -> None:
        arguments = Arguments(algorithm, given, context)
        self.algorithm, self.job, self.ledger = algorithm, job, ledger
        self.later: list[Callable[[], object]] = []
        self.group = new_group_name(algorithm.displayName(), context.project())
        self.values = {
            each.id: arguments.value(each) for each in job.parameters if not isinstance(each, Layer)
        }
        self.sources = {
            each.id: source for each in job.layers if (source := arguments.source(each)) is not None
        }
        self.destinations = {
            each.id: Destination.of(each, given[each.id], str(text))
            for each in job.outputs
            if not (isinstance(each, NumberOutput) or is_blank(text := arguments.static(each.id)))
        }

    def execute(
        self, context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> dict[str, Any]:
        """Check, read, compute and write, on whichever thread Processing chose."""
        feedback.setProgress(0)
        progress = Progress(feedback)
        headers = {name: source.header for name, source in self.sources.items()}
        values = with_true_names(self.job, self.values, self.sources)
        request = runner.ask(self.job, values, headers, self.destinations, self.ledger)
        check_destinations([*self.destinations.values()], request, self.sources)
        tables = self._read(request, progress.part(0, READ))
        outcome = runner.run(request, tables, progress.part(READ, COMPUTED))
        results = self._write(outcome, context, progress.part(COMPUTED, 1))
        progress.at(1)
        return results

    def finish(self) -> None:
        """Take the steps that were left for the main thread."""
        try:
            for step in self.later:
                step()
        finally:
            self.later.clear()  # they refer back to this list, and hold the input files open

    def _read(self, request: Request, progress: Progress) -> dict[str, Table]:
        tables, count = {}, len(self.sources)
        for number, (name, source) in enumerate(self.sources.items()):
            text = tr("Reading: {}").format(tr(source.parameter.label))
            part = progress.part(number / count, (number + 1) / count, text)
            tables[name] = source.read(runner.columns_to_read(request, source.parameter), part)
        return tables

    def _write(
        self, outcome: runner.Outcome, context: QgsProcessingContext, progress: Progress
    ) -> dict[str, Any]:
        makers, protected = outcome.results.makers, self.job.protects
        source = None if protected is None else self.sources[protected.id]
        people = [] if source is None else [source.header.handle, source.location or ""]
        loading = Loading(self.group, outcome.results.look, outcome.label.privacy, people)
        delivery = Delivery(self.algorithm, context, outcome, self.sources, loading, self.later)
        results: dict[str, Any] = {}
        wanted = [self.destinations[name] for name in makers if name in self.destinations]
        for number, destination in enumerate(wanted):
            output, count = destination.output, len(wanted)
            text = tr("Writing: {}").format(tr(output.label))
            part = progress.part(number / count, (number + 1) / count, text)
            try:
                with without_flushing() if destination.is_new_geopackage else nullcontext():
                    results[output.id] = write(output, destination, delivery, part)
            except LimitError as error:
                # The size of such an output follows from the noise, and its epsilon is spent.
                if protected is None or not results:
                    raise
                progress.warn(f"{output.id} is skipped. {error} pipkq:selectplaces can make it.")
        numbers = (each.id for each in self.job.outputs if isinstance(each, NumberOutput))
        return results | {name: makers[name](progress.part(1, 1)) for name in numbers}


def with_true_names(
    job: Job, given: Mapping[str, Any], sources: Mapping[str, Source]
) -> dict[str, Any]:
    """Return the values, with each chosen column under the name that its header gives it."""
    values = dict(given)
    for each in job.parameters:
        if isinstance(each, Field | Fields) and values[each.id] and each.of in sources:
            name, value = sources[each.of].true_name, values[each.id]
            values[each.id] = name(value) if isinstance(each, Field) else [*map(name, value)]
    return values

"""The two steps by which every interface runs a job: `ask` with headers, then `run` with tables.

The privacy guards, the ledger and the labels are applied here, so no interface can skip them.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, cast
from uuid import uuid4

from .. import limits
from ..privacy import guards, provenance
from ..privacy.ledger import Ledger
from ..privacy.provenance import Label, Privacy
from ..privacy.spending import EPSILON_TOTAL, Spending
from ..progress import Progress
from ..table import Header, Table
from .job import Job
from .outputs import LayerOutput, Results
from .parameters import Holds, Layer
from .request import Request, check_values

STAMP_PREFIX = "pipkq-sample-"


@dataclass(frozen=True)
class Outcome:
    """A job's results, with the privacy label that all of them carry."""

    results: Results
    label: Label

    def batches(self, output: LayerOutput, progress: Progress) -> Iterator[Table]:
        """Make a layer, as one or more batches."""
        made = self.results.makers[output.id](progress)
        if isinstance(made, Table):
            limits.check(len(made), limits.ROWS, f"rows of {output.id}", "Ask for fewer.")
            return iter([made])
        return cast("Iterator[Table]", made)

    def abstract(self, output: LayerOutput, whole: Table | None) -> str:
        """Describe a layer. `whole` is its table, unless that came in several batches."""
        label = self.label.abstract(whole if output.reusable else None)
        cost = self.results.look.cost and f"Costs are in {self.results.look.cost}."
        return "\n\n".join(filter(None, (self.results.about, label, cost)))

    def new_stamp(self) -> str:
        """Return the stamp for one more layer, which is empty unless it is the sample's."""
        return f"{STAMP_PREFIX}{uuid4()}" if self.results.is_sample else ""


def ask(
    job: Job,
    given: Mapping[str, Any],
    headers: Mapping[str, Header],
    wanted: Collection[str],
    ledger: Ledger,
    prepared: Mapping[str, Any] | None = None,
) -> Request:
    """Check all that can be checked before a row is read. None in `given` means the default."""
    for layer in job.layers:
        if layer.id in headers:
            layer.check_rows(headers[layer.id].row_count)
        elif not layer.optional and layer.id not in (prepared or {}):
            raise layer.error("the layer is missing or cannot be opened.")
    values = check_values(job, given, headers)
    request = Request(job, values, headers, wanted, ledger, prepared or {})
    if expected_privacy(request) is Privacy.PRIVATE:
        request = replace(request, headers=_with_known_people(request))
    if job.protects is not None:
        guards.check_headers(request, job.protects)
    job.check(request)
    for layer in job.layers:
        if layer.id in headers:
            request.columns_of(layer)
    if job.protects is None:
        return request
    return replace(request, _spending=Spending.plan(request, job.protects))


def expected_privacy(request: Request) -> Privacy:
    """Say what the outputs will be, unless an input's label turns out not to fit its rows."""
    if request.job.protects is None:
        return provenance.inherited_label(request).privacy
    return Privacy.PRIVATE


def columns_to_read(request: Request, layer: Layer) -> list[str]:
    """Name the columns to read: the job's, or all if a private label has to be checked."""
    header = request.header(layer)
    if provenance.claims_privacy(header.abstract):
        return list(header.names)
    return request.columns_of(layer)


def run(request: Request, tables: dict[str, Table], progress: Progress) -> Outcome:
    """Run a job on the tables that were read for it. It empties `tables`, so that they can go."""
    job, request = request.job, replace(request, values={**request.values, **tables})
    located = {
        each.id: each.locate(request, request[each]) for each in job.layers if each.id in tables
    }
    request = replace(request, values={**request.values, **located})
    label = None if job.protects else provenance.inherited_label(request, tables)
    tables.clear()
    located.clear()
    if label is not None:
        return Outcome(job.run(request, progress), label)
    with request.spending.during(request, progress) as spending:
        results = job.run(request, progress)
    makers = {**results.makers, EPSILON_TOTAL.id: lambda _: spending.total}
    label = provenance.released_label(spending.epsilon)
    guarantee = results.about if label.privacy is Privacy.PRIVATE else ""
    return Outcome(replace(results, makers=makers, about=guarantee), label)


def _with_known_people(request: Request) -> dict[str, Header]:
    """Mark as confidential each public input that a private run has read as people."""
    people, headers = request.ledger.sources_of_people(), dict(request.headers)
    for layer in request.job.layers:
        is_public = layer.holds is Holds.PUBLIC_DATA and layer is not request.job.protects
        if is_public and layer.id in headers and headers[layer.id].source in people:
            headers[layer.id] = replace(headers[layer.id], abstract=provenance.CONFIDENTIAL_MARK)
    return headers

"""Running a job on frames: the API's functions, and the results that they return."""

from __future__ import annotations

import difflib
import logging
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from ..core.errors import PipkqError
from ..core.inputs import roads as road_inputs
from ..core.inputs.roads import ROADS, RoadNetwork, load_network
from ..core.network import export
from ..core.privacy.ledger import user_ledger
from ..core.progress import Progress
from ..core.runs import runner
from ..core.runs.job import Job
from ..core.runs.messages import in_api_names
from ..core.runs.outputs import LayerOutput, Results
from ..core.runs.parameters import CrsChoice
from ..core.runs.request import Request
from ..core.table import join_tables
from .frames import crs_from, frame_from, header_of, table_of
from .signatures import IDS, attributes, docstring_of, keywords, signature_of

LOGGER = logging.getLogger("pipkq")


class _Log:
    """Takes the place of Processing's feedback. There is no bar, and Ctrl+C cancels."""

    def isCanceled(self) -> bool:
        return False

    def progress(self) -> float:
        return 100.0

    def setProgress(self, progress: float) -> None:
        pass

    def setProgressText(self, text: str) -> None:
        LOGGER.debug(text)

    def pushInfo(self, text: str) -> None:
        LOGGER.info(in_api_names(text, IDS))

    def pushWarning(self, text: str) -> None:
        LOGGER.warning(in_api_names(text, IDS))


_LOGGED = Progress(_Log())


class Result:
    """A run's outputs, as attributes. Each is made when it is first read, and then kept."""

    def __init__(self, job: Job, outcome: runner.Outcome) -> None:
        self._job, self._outcome = job, outcome

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if name not in attributes(self._job):
            raise AttributeError(f"The result of {self!r} has no {name!r}.")
        output = attributes(self._job)[name]
        with _in_api_names():
            if output.id not in self._outcome.results.makers:
                made = None
            elif isinstance(output, LayerOutput):
                batches = list(self._outcome.batches(output, _LOGGED))
                table = join_tables(batches)
                abstract, stamp = self._outcome.abstract(output, table), self._outcome.new_stamp()
                made = frame_from(table, abstract, stamp, copy=table is batches[0])
            else:
                made = self._outcome.results.makers[output.id](_LOGGED)
        setattr(self, name, made)
        return made

    def __dir__(self) -> list[str]:
        return list(attributes(self._job))

    def __repr__(self) -> str:
        return f"<{self._job.id}: {', '.join(attributes(self._job))}>"


def function_for(job: Job) -> Callable[..., Result]:
    """Return the function that runs a job."""

    def function(**given: Any) -> Result:
        return Result(job, _run(job, given))

    function.__name__ = function.__qualname__ = job.id
    function.__module__ = __package__
    return _described(function, job, "Result")


def _described(function: Any, job: Job, returns: str) -> Any:
    signature = signature_of(job, returns)
    function.__doc__, function.__signature__ = docstring_of(job), signature
    function.__annotations__ = {
        name: each.annotation for name, each in signature.parameters.items()
    }
    return function


def _prepare(request: Request, progress: Progress) -> Results:
    built = load_network(request, progress)
    built.network.prepare()
    return Results({ROADS.id: lambda _: built})


NETWORK = Job(
    id="network",
    group="network",
    title="Build a road network once",
    tags="",
    help=("Any function takes the result as roads, and then skips the building. It pickles.",),
    parameters=road_inputs.PARAMETERS,
    outputs=(),
    run=_prepare,
)


def network(roads: Any, **options: Any) -> RoadNetwork:
    """Build a network. The docstring and signature come from `NETWORK`."""
    built: Any = _run(NETWORK, {"roads": roads, **options}).results.makers[ROADS.id](_LOGGED)
    return built


_described(network, NETWORK, "RoadNetwork")


def to_networkx(roads: Any, **options: Any) -> Any:
    """Return a ``networkx.DiGraph`` with a node for every vertex, named ``(x, y)``.

    It takes what `network` takes, or returns. Nodes have ``x`` and ``y`` in the roads' CRS, and
    edges have ``length_m`` and ``cost``. Turn bans are not in it.
    """
    return export.to_networkx(network(roads, **options).network)


def _run(job: Job, given: Mapping[str, Any]) -> runner.Outcome:
    known = keywords(job)
    for name in given.keys() - known.keys():
        close = difflib.get_close_matches(name.lower(), known, 1)
        hint = f"Did you mean {close[0]!r}?" if close else f"See help(api.{job.id})."
        raise TypeError(f"{job.id}() has no keyword {name!r}. {hint}")
    values = {known[name].id: value for name, value in given.items() if value is not None}
    with _in_api_names():
        prepared = _take_network(values)
        for each in job.parameters:
            if isinstance(each, CrsChoice):
                values[each.id] = crs_from(each, values.get(each.id, each.default))
        layers = [layer for layer in job.layers if layer.id in values]
        headers = {layer.id: header_of(layer, values[layer.id]) for layer in layers}
        wanted = [output.id for output in attributes(job).values()]
        request = runner.ask(job, values, headers, wanted, user_ledger(), prepared)
        tables = {
            layer.id: table_of(
                values[layer.id], headers[layer.id], runner.columns_to_read(request, layer)
            )
            for layer in layers
        }
        return runner.run(request, tables, _LOGGED)


def _take_network(values: dict[str, Any]) -> dict[str, RoadNetwork]:
    """Take a ready network out of the values. Its options cannot be changed any more."""
    if not isinstance(values.get(ROADS.id), RoadNetwork):
        return {}
    prepared = {ROADS.id: values.pop(ROADS.id)}
    for parameter in road_inputs.PARAMETERS:
        if parameter.id in values:
            raise parameter.error("the network is already built. Give this to api.network.")
    return prepared


@contextmanager
def _in_api_names() -> Iterator[None]:
    try:
        yield
    except PipkqError as error:
        error.args = (in_api_names(str(error), IDS),)
        raise

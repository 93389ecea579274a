"""What a job is asked: checked values, input tables, and the outputs that are wanted."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeVar

from ..privacy.ledger import Ledger
from ..table import Header
from .job import Job
from .parameters import Field, Fields, Layer, Parameter

if TYPE_CHECKING:
    from ..privacy.spending import Spending

T = TypeVar("T")


@dataclass(frozen=True)
class Request:
    """A job's inputs, all keyed by parameter id. The tables join `values` once they are read.

    Attributes
    ----------
    prepared
        What was built beforehand in place of a table: a network, for the roads.
    """

    job: Job
    values: dict[str, Any]
    headers: Mapping[str, Header]
    wanted: Collection[str]
    ledger: Ledger
    prepared: Mapping[str, Any] = field(default_factory=dict)
    _spending: Spending | None = None

    def __getitem__(self, parameter: Parameter[T]) -> T:
        """Return a value. A parameter that this job does not take has its default."""
        if parameter.id in self.values or isinstance(parameter, Layer):
            return self.values[parameter.id]
        return parameter.convert(parameter.default)

    def release(self, layer: Layer) -> None:
        """Let go of a table that the job has no more use for."""
        del self.values[layer.id]

    def takes(self, parameter: Parameter[Any]) -> bool:
        """Say whether this job has a parameter."""
        return any(each.id == parameter.id for each in self.job.parameters)

    def has(self, layer: Layer) -> bool:
        """Say whether an optional layer was given."""
        return layer.id in self.headers or layer.id in self.prepared

    def header(self, layer: Layer) -> Header:
        """Return what is known of a layer without reading it."""
        return self.headers[layer.id]

    def wants(self, *outputs: str) -> bool:
        """Say whether any of the outputs with these ids may be asked for."""
        return any(each in self.wanted for each in outputs)

    @property
    def spending(self) -> Spending:
        """For a private job, the only way to a gate."""
        if self._spending is None:
            raise TypeError(f"The job {self.job.id} declares no input that it protects.")
        return self._spending

    def columns_of(self, layer: Layer) -> list[str]:
        """Name the columns of a layer that the job reads, in the layer's order."""
        chosen = set(layer.more_columns(self))
        for parameter in self.job.parameters:
            if isinstance(parameter, Field) and parameter.of == layer.id:
                chosen.add(self[parameter])
            elif isinstance(parameter, Fields) and parameter.of == layer.id:
                chosen.update(self[parameter])
        return [name for name in self.header(layer).names if name in chosen]


def check_values(
    job: Job, given: Mapping[str, Any], headers: Mapping[str, Header]
) -> dict[str, Any]:
    """Check every value but the layers, and spell each chosen column as its layer does."""
    values: dict[str, Any] = {}
    for parameter in job.parameters:
        if isinstance(parameter, Layer):
            continue
        value = parameter.read(given.get(parameter.id))
        if isinstance(parameter, Field | Fields):
            value = _as_spelt(parameter, value, headers.get(parameter.of))
        values[parameter.id] = value
    return values


def _as_spelt(parameter: Field | Fields, value: Any, header: Header | None) -> Any:
    if header is None:
        return value
    if not (value or parameter.optional):
        raise parameter.error("choose at least one column.")
    if isinstance(parameter, Field):
        return header.require(value, parameter.id) if value else parameter.guess(header)
    return list(dict.fromkeys(header.require(name, parameter.id) for name in value))

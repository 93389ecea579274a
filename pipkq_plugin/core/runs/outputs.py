"""The kinds of output, and what a job hands back."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, TypeAlias

from ..progress import Progress
from ..table import Table
from .parameters import Shape


@dataclass(frozen=True, eq=False)
class Output:
    """Something that a job can make. Without `by_default` the dialog leaves it unticked."""

    id: str
    label: str
    help: str
    _: KW_ONLY
    by_default: bool = True
    optional: bool = True


@dataclass(frozen=True, eq=False, kw_only=True)
class LayerOutput(Output):
    """A table. Its maker returns a `Table` or, if it is large, yields one or more batches.

    Attributes
    ----------
    columns
        Its fields in words, for the reference and the API's docstrings.
    style
        The name of its look, in ``layers/styles``.
    copies
        The id of the input whose fields, or geometry type, it takes over.
    reusable
        Whether it may be given to another job in place of people. If it is private, its label then
        holds a fingerprint of its rows, and that job's outputs are private while it fits.
    """

    shape: Shape
    columns: str
    style: str = ""
    copies: str = ""
    reusable: bool = False


@dataclass(frozen=True, eq=False, kw_only=True)
class FileOutput(Output):
    """A file that only QGIS can make. `formats` is the filter of the file dialog."""

    formats: str


@dataclass(frozen=True, eq=False, kw_only=True)
class ReportOutput(FileOutput):
    """A web page. Its maker returns the HTML."""

    formats: str = "HTML files (*.html)"


class NumberOutput(Output):
    """A number, which is always worked out. Its maker returns it."""


Made: TypeAlias = Table | Iterator[Table] | str | float | object
Maker: TypeAlias = Callable[[Progress], Made]


@dataclass(frozen=True)
class Look:
    """What the styles need to know of a run.

    Attributes
    ----------
    items
        The priorities in item order, which gives each one colour across layers.
    cost
        The mode and unit of the costs in words, for aliases and legends.
    facts
        Whatever else one style needs, by name.
    """

    items: tuple[str, ...] = ()
    cost: str = ""
    facts: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Results:
    """A maker for each output id, in the order of writing. One is called only if it is wanted.

    `about` goes into each layer's description, before its privacy label. With `is_sample`, each
    layer is stamped as a dataset of its own.
    """

    makers: Mapping[str, Maker]
    look: Look = Look()
    about: str = ""
    is_sample: bool = False

"""The kinds of parameter. Each checks its own value, for the dialog and the API alike."""

from __future__ import annotations

import math
import numbers
import operator
from collections.abc import Callable, Iterable, Mapping
from dataclasses import KW_ONLY, dataclass
from enum import Enum, auto
from typing import TYPE_CHECKING, Any, Generic, TypeAlias, TypeVar

from ..errors import PipkqError
from ..parsing.values import fold, quote
from ..table import Crs, Header, Table

if TYPE_CHECKING:
    from .request import Request

T = TypeVar("T")


class Shape(Enum):
    """A type of geometry that a layer takes or an output has. `ANY` output copies its input's."""

    NONE = auto()
    POINT = auto()
    LINE = auto()
    MULTILINE = auto()
    POLYGON = auto()
    MULTIPOLYGON = auto()
    ANY = auto()


class Holds(Enum):
    """What an input's rows are, which decides the outputs' privacy label."""

    PUBLIC_DATA = auto()
    PERHAPS_PEOPLE = auto()
    PEOPLE = auto()


@dataclass(frozen=True, eq=False)
class Parameter(Generic[T]):
    """A value that a job takes. ``request[parameter]`` gives it, checked.

    Attributes
    ----------
    advanced
        Whether the dialog shows it under *Advanced Parameters*.
    fixed
        Whether it always has its default, and no interface shows it.
    """

    id: str
    label: str
    help: str
    _: KW_ONLY
    default: Any = None
    optional: bool = True
    advanced: bool = False
    fixed: bool = False

    def read(self, value: Any) -> T:
        """Check a value, or take the default for None."""
        value = self.default if value is None else value
        if value is None and not self.optional:
            raise self.error("this is required.")
        return self.convert(value)

    def convert(self, value: Any) -> T:
        """Return a value as the type that jobs expect. It is None if there is no default."""
        return value

    def error(self, message: str) -> PipkqError:
        """Return an error that blames this parameter."""
        return PipkqError(f"{self.id}: {message}")


Parameters: TypeAlias = tuple[Parameter[Any], ...]


@dataclass(frozen=True, eq=False, kw_only=True)
class Layer(Parameter[Table]):
    """An input table.

    Attributes
    ----------
    shapes
        The geometry that it may have. With `Shape.NONE`, any table will do.
    most_rows, most_segments
        Give the limits on its rows, and on the segments of its lines.
    is_published
        Whether outputs show its rows' positions or cells as they are.
    as_text
        Whether text files and spreadsheets are read without guessing their columns' types.
    more_columns
        Names the columns to read besides those that the job's `Field` parameters choose. It sees
        only headers, so whatever it refuses is refused before a row is read.
    locate
        Gives a table the geometry that other parameters describe, before the job and the privacy
        guards see it.
    """

    shapes: tuple[Shape, ...]
    optional: bool = False
    holds: Holds = Holds.PUBLIC_DATA
    most_rows: Callable[[], int]
    most_segments: Callable[[], float] = lambda: math.inf
    is_published: bool = False
    as_text: bool = False
    more_columns: Callable[[Request], Iterable[str]] = lambda _: ()
    locate: Callable[[Request, Table], Table] = lambda _, table: table

    def check_rows(self, count: int) -> None:
        """Refuse too many rows, without saying how many there are: they may be people."""
        if count > self.most_rows():
            raise self.error(
                f"the layer has more rows than the limit of {self.most_rows():,}. Filter it, or "
                "split it by area."
            )

    def check_segments(self, count: int) -> None:
        """Refuse lines with too many segments, of which `count` have been read so far."""
        if count > self.most_segments():
            raise self.error(
                f"the layer has more segments than the limit of {self.most_segments():,}. Clip or "
                "simplify it."
            )


@dataclass(frozen=True, eq=False, kw_only=True)
class Field(Parameter[str]):
    """One column of the layer `of`, as that layer spells it; empty if none was chosen.

    `guess` may find it from the header when none was.
    """

    of: str
    guess: Callable[[Header], str] = lambda _: ""

    def convert(self, value: Any) -> str:
        if not isinstance(value, str | None):
            raise self.error("give the name of one column.")
        return value or ""


@dataclass(frozen=True, eq=False, kw_only=True)
class Fields(Parameter[list[str]]):
    """Any number of columns of the layer `of`."""

    of: str

    def convert(self, value: Any) -> list[str]:
        names = [] if value is None else [value] if isinstance(value, str) else value
        if not isinstance(names, Iterable):
            raise self.error("give a list of column names.")
        return [str(name) for name in names if name != ""]


@dataclass(frozen=True, eq=False, kw_only=True)
class Bounded(Parameter[T]):
    """A number from `least` to `most`."""

    least: float = 0.0
    most: float = math.inf

    def in_range(self, value: Any) -> float:
        """Return a value that is a number within the bounds."""
        if not isinstance(value, numbers.Real) or not self.least <= float(value) <= self.most:
            lower = f" from {self.least:g}" if self.least > -math.inf else ""
            upper = f" to {self.most:,.10g}" if self.most < math.inf else " up" * bool(lower)
            raise self.error(f"give a number{lower}{upper}.")
        return float(value)


class Number(Bounded[float]):
    """A real number."""

    def convert(self, value: Any) -> float:
        return self.in_range(value)


class OptionalNumber(Bounded[float | None]):
    """A real number that may be left unset."""

    def convert(self, value: Any) -> float | None:
        return None if value is None else self.in_range(value)


class Integer(Bounded[int]):
    """A whole number."""

    def convert(self, value: Any) -> int:
        if not self.in_range(value).is_integer():
            raise self.error("give a whole number.")
        return int(value)


@dataclass(frozen=True, eq=False, kw_only=True)
class Choice(Parameter[int]):
    """The number of one of the `options`, which pair the API's words with the dialog's labels."""

    options: Mapping[str, str]
    default: Any = 0

    def convert(self, value: Any) -> int:
        words = list(self.options)
        if isinstance(value, str) and (word := fold(value).replace(" ", "_")) in words:
            return words.index(word)
        if isinstance(value, numbers.Integral) and 0 <= operator.index(value) < len(words):
            return operator.index(value)
        listed = ", ".join(f"{number} ({word})" for number, word in enumerate(words))
        raise self.error(f"{quote(value)} is not an option. Choose from {listed}.")


@dataclass(frozen=True, eq=False, kw_only=True)
class Flag(Parameter[bool]):
    """Yes or no."""

    default: Any = False

    def convert(self, value: Any) -> bool:
        if value not in (True, False):
            raise self.error("give true or false.")
        return bool(value)


class Text(Parameter[str]):
    """Free text; empty if there is none."""

    def convert(self, value: Any) -> str:
        return "" if value is None else str(value)


@dataclass(frozen=True, eq=False, kw_only=True)
class Matrix(Parameter[list[list[Any]]]):
    """Rows with a cell under each of the `headers`, given as rows, a flat list or a mapping."""

    headers: tuple[str, ...]

    def convert(self, value: Any) -> list[list[Any]]:
        width = len(self.headers)
        if isinstance(value, str) or not isinstance(value, Iterable | None):
            raise self.error(f"give rows of {width} cells.")
        cells = _flatten(list(value.items() if isinstance(value, Mapping) else value or ()))
        cells = [None if isinstance(cell, str) and not cell.strip() else cell for cell in cells]
        rows = [cells[first : first + width] for first in range(0, len(cells), width)]
        rows = [row for row in rows if any(cell is not None for cell in row)]
        if any(len(row) < width or None in row for row in rows):
            raise self.error(f"fill in all {width} cells of each row.")
        return rows


class CrsChoice(Parameter[Crs | None]):
    """A coordinate system. Its default is an authority's code, which the interface looks up."""


def _flatten(value: Any) -> list[Any]:
    if isinstance(value, list | tuple):
        return [cell for part in value for cell in _flatten(part)]
    return [value]

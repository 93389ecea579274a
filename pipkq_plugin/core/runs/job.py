"""The declaration of an algorithm, from which its dialog, API function and reference are made."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ..progress import Progress
from .outputs import Output, Results
from .parameters import Layer, Parameter

if TYPE_CHECKING:
    from .request import Request

GROUPS = {
    "query": "Best places for groups",
    "stages": "Single stages",
    "network": "Road network",
    "planning": "Planning",
    "privacy": "Privacy",
    "data": "Data",
}


@dataclass(frozen=True, eq=False, kw_only=True)
class Job:
    """One algorithm.

    Attributes
    ----------
    group
        A key of `GROUPS`.
    tags
        Comma-separated words that find it in the toolbox.
    help
        Paragraphs, of which the first can stand alone.
    run
        Reads the tables and computes. Outputs are made later, by the makers that it returns.
    check
        Refuses what the headers and parameters alone show to be wrong, before any row is read.
    protects
        For a private algorithm, the input whose privacy budget it spends.
    """

    id: str
    group: str
    title: str
    tags: str
    help: Sequence[str]
    parameters: Sequence[Parameter[Any]]
    outputs: Sequence[Output]
    run: Callable[[Request, Progress], Results]
    check: Callable[[Request], object] = lambda _: None
    protects: Layer | None = None

    @property
    def labels(self) -> dict[str, str]:
        """The label of each parameter and output, by id."""
        inputs = {each.id: each.label for each in self.parameters if not each.fixed}
        return inputs | {each.id: each.label for each in self.outputs}

    @property
    def layers(self) -> list[Layer]:
        """The parameters that are input tables."""
        return [each for each in self.parameters if isinstance(each, Layer)]

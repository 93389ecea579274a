"""One run of an algorithm: its parameters' values, and the writing of its outputs."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from qgis.core import (
    Qgis,
    QgsFeatureSink,
    QgsLayerMetadata,
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingFeedback,
)

from ..assets import tr
from ..core import limits
from ..core.errors import PipkqError
from ..core.progress import Progress
from ..layers import datasets, sinks
from ..layers.loading import prepare_loading
from ..layers.sheet import Sheet
from ..layers.source import Source
from .destinations import check_destinations
from .setting import Setting, is_empty, static_value

Maker = Callable[[Progress], Sheet]


@dataclass
class Run:
    """Reads parameters and writes outputs. `results` is what Processing gets back.

    `items` and `metadata` apply to every layer written after they are set.
    """

    algorithm: QgsProcessingAlgorithm
    context: QgsProcessingContext
    feedback: QgsProcessingFeedback
    setting: Setting
    results: dict[str, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    confidential: bool = False
    items: Sequence[str] = ()
    metadata: QgsLayerMetadata | None = None

    @cached_property
    def progress(self) -> Progress:
        """The whole progress bar."""
        self.feedback.setProgress(0)
        return Progress(self.feedback)

    @cached_property
    def destinations(self) -> dict[str, str]:
        """Where each output that was not skipped will go."""
        found = {}
        for definition in self.algorithm.destinationParameterDefinitions():
            value = static_value(self.setting.parameters.get(definition.name()), self.context)
            if not is_empty(value):
                found[definition.name()] = str(value)
        return found

    def check(self) -> None:
        """Check the parameters, which models and batch runs do not, and the outputs' paths."""
        for definition in self.algorithm.parameterDefinitions():
            name, kind = definition.name(), definition.type()
            if kind in ("number", "enum") and self.given(name):
                value = static_value(self.setting.parameters[name], self.context)
                if kind == "enum" and not definition.checkValueIsAcceptable(value):
                    raise PipkqError(
                        f"{name}: choose an option from 0 to {len(definition.options()) - 1}."
                    )
                if kind == "number" and (
                    not definition.checkValueIsAcceptable(value) or math.isnan(float(value))
                ):
                    upper = (
                        f"to {definition.maximum():,.10g}" if definition.maximum() < 1e300 else "up"
                    )
                    raise PipkqError(
                        f"{name}: give a number from {definition.minimum():g} {upper}."
                    )
        ledger = datasets.real_path(str(datasets.profile_ledger().path))
        check_destinations(
            self.destinations, {**self.setting.files, "the budget ledger": (ledger, "")}
        )

    def given(self, name: str) -> bool:
        """Say whether a parameter has a value."""
        return not is_empty(static_value(self.setting.parameters.get(name), self.context))

    def wants(self, *names: str) -> bool:
        """Say whether any of these outputs was asked for."""
        return any(name in self.destinations for name in names)

    def number(self, name: str) -> float:
        """Return a number, or its default."""
        return float(self._value("Double", name))

    def integer(self, name: str) -> int:
        """Return a whole number, or its default."""
        return int(self._value("Int", name))

    def choice(self, name: str) -> int:
        """Return the number of the chosen option."""
        return int(self._value("Enum", name))

    def text(self, name: str) -> str:
        """Return text or a field's name; nothing if the algorithm has no such parameter."""
        return str(self._value("String", name)) if self.algorithm.parameterDefinition(name) else ""

    def texts(self, name: str) -> list[str]:
        """Return the names of several fields."""
        return [each for each in self._value("Strings", name) if each] if self.given(name) else []

    def matrix(self, name: str, width: int) -> list[list[Any]]:
        """Return a table's rows, without the empty ones."""
        cells = [None if is_empty(cell) else cell for cell in self._value("Matrix", name)]
        rows = [cells[first : first + width] for first in range(0, len(cells), width)]
        rows = [row for row in rows if any(cell is not None for cell in row)]
        if any(len(row) < width or None in row for row in rows):
            raise PipkqError(f"{name}: fill in all {width} cells of each row.")
        return rows

    def crs(self, name: str) -> Any:
        """Return a CRS."""
        return self._value("Crs", name)

    def source(self, name: str) -> Source:
        """Return an input layer."""
        features = self._value("Source", name)
        if features is None:
            raise PipkqError(f"{name}: the layer is missing or cannot be opened.")
        return Source(name, features, self.context.transformContext())

    def warn(self, text: str) -> None:
        """Put a line in the log."""
        self.notes.append(text)
        self.feedback.pushWarning(text)

    def describe(self, abstract: str, identifier: str = "") -> None:
        """Give the outputs metadata."""
        self.metadata = QgsLayerMetadata()
        self.metadata.setAbstract(abstract)
        self.metadata.setIdentifier(identifier)

    def write(self, makers: dict[str, Maker], progress: Progress) -> None:
        """Make and write, in turn, each of these layers that was not skipped."""
        names = [name for name in makers if self.wants(name)]
        for number, name in enumerate(names):
            label = self.algorithm.parameterDefinition(name).description()
            part = progress.part(
                number / len(names), (number + 1) / len(names), tr("Writing: {}").format(label)
            )
            sheet = makers[name](part.part(0, 0.5))
            limits.check(len(sheet), limits.ROWS, f"rows of {name}", "Ask for fewer.")
            self.results[name] = destination = self._fill(name, sheet, part.part(0.5, 1))
            sinks.confirm(destination, len(sheet), self.metadata, name, self.context)
            suffix = tr(" (confidential)") if self.confidential else ""
            prepare_loading(
                self.context, destination, sheet, self.setting.group, self.items, suffix
            )

    def report(self, make: Callable[[], str]) -> None:
        """Write the HTML report, unless it was skipped."""
        if self.wants("REPORT"):
            path = self._value("FileOutput", "REPORT")
            try:
                Path(path).write_text(make(), encoding="utf-8")
            except OSError as error:
                raise PipkqError(f"REPORT: the file could not be written ({error}).") from error
            self.results["REPORT"] = path

    def _fill(self, name: str, sheet: Sheet, progress: Progress) -> str:
        """Write a sheet. The sink closes its file when this returns."""
        flags, kind = QgsFeatureSink.SinkFlag.RegeneratePrimaryKey, sheet.geometry_type
        if sheet.shapes is None and self.destinations[name].lower().endswith(".shp"):
            kind = Qgis.WkbType.Point  # else GDAL writes the .dbf alone
        try:
            sink, destination = self.algorithm.parameterAsSink(
                self.setting.parameters,
                name,
                self.context,
                sheet.fields(),
                kind,
                sheet.crs,
                flags,
            )
        except QgsProcessingException as error:
            raise sinks.unwritten(name, str(error)) from error
        sinks.fill(sink, sheet, name, progress)
        return str(destination)

    def _value(self, kind: str, name: str) -> Any:
        return getattr(self.algorithm, f"parameterAs{kind}")(
            self.setting.parameters, name, self.context
        )

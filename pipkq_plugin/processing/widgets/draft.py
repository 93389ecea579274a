"""The survey's part of a dialog as it stands, read by the same code as a run."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from qgis.core import QgsProcessingContext, QgsProject

from ...core.inputs import areas, places, users
from ...core.inputs.first_rows import Reading, first_rows
from ...core.runs.parameters import Layer
from ...core.runs.request import Request, check_values
from ...layers.source import Source
from ..algorithm import shared_ledger
from ..arguments import Arguments
from ..call import with_true_names

ROWS_SHOWN = 8
_ITEMS = (*users.ITEMS, places.HIGHER_FIELDS, places.LOWER_FIELDS)
_READ = {each.id for each in (*users.PARAMETERS, *_ITEMS, places.POIS)}


class Draft:
    """Keeps the layers open between changes, as opening a large text file is slow."""

    def __init__(self, algorithm: Any) -> None:
        self._algorithm = algorithm
        read = [each for each in algorithm.job.parameters if each.id in _READ]
        self._job = replace(algorithm.job, parameters=read)
        self._context = QgsProcessingContext()
        self._context.setProject(QgsProject.instance())
        self._context.setTransformContext(QgsProject.instance().transformContext())
        self._given: dict[str, Any] = {}
        self._sources: dict[str, Source] = {}

    def watches(self, parameter: str) -> bool:
        """Say whether a parameter bears on how the users are read."""
        return parameter in _READ

    def request(self, given: Mapping[str, Any], *, afresh: bool = False) -> Request | None:
        """Check the dialog's values, or return None until items and users are chosen."""
        if not any(given.get(each.id) for each in _ITEMS):
            return None
        arguments = Arguments(self._algorithm, given, self._context)
        for layer in self._job.layers:
            if afresh or self._given.get(layer.id) != given.get(layer.id):
                self._sources.pop(layer.id, None)
                self._given.pop(layer.id, None)
                if (source := arguments.source(layer)) is not None:
                    self._sources[layer.id] = source
                self._given[layer.id] = given.get(layer.id)
        if users.USERS.id not in self._sources:
            return None
        values = {
            each.id: arguments.value(each)
            for each in self._job.parameters
            if not isinstance(each, Layer)
        }
        values = with_true_names(self._job, values, self._sources)
        headers = {name: source.header for name, source in self._sources.items()}
        checked = check_values(self._job, values, headers)
        return Request(self._job, checked, headers, (), shared_ledger())

    def first_rows(self, request: Request) -> dict[str, list[Reading]]:
        """Read the first users."""
        tables = {}
        for layer, most in ((users.USERS, ROWS_SHOWN), (areas.AREAS, -1)):
            if request.has(layer):
                tables[layer.id] = self._sources[layer.id].read(
                    request.columns_of(layer), most=most
                )
        return first_rows(replace(request, values={**request.values, **tables}))

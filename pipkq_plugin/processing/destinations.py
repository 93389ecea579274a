"""Where an output is to go, read from its argument as QGIS will read it."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from qgis.core import (
    QgsDataSourceUri,
    QgsProcessing,
    QgsProcessingOutputLayerDefinition,
    QgsProperty,
    QgsVectorFileWriter,
)

from ..core.errors import PipkqError
from ..core.files import SQLITE_FILES
from ..core.runs.outputs import LayerOutput, Output
from ..layers.locations import DatabaseTable, FileTable, Location, real_path

# A provider's key has three letters or more, which tells it from a Windows drive.
PROVIDER = re.compile(r"(?P<key>\w{3,}):(//)?(?P<uri>.*)", re.DOTALL)
FILE_AND_TABLE = re.compile(r"(?P<path>[^|]*)\|layername=(?P<table>[^|]+)", re.IGNORECASE)


@dataclass(frozen=True)
class Destination:
    """One wanted output.

    Attributes
    ----------
    argument
        What to hand to QGIS for it.
    provider, uri
        Its provider's key, and its file or address there. Both are empty for a temporary output.
    table
        The one table that it replaces in a file of several, as it is spelt.
    appends
        Whether rows are added to a layer that is there already.
    """

    output: Output
    argument: Any
    provider: str = ""
    uri: str = ""
    table: str = ""
    appends: bool = False

    @classmethod
    def of(cls, output: Output, argument: Any, text: str) -> Destination:
        """Read an argument, which stands for `text`."""
        if text == QgsProcessing.TEMPORARY_OUTPUT or text.startswith("memory:"):
            return cls(output, argument)
        if not isinstance(output, LayerOutput):
            return cls(output, argument, "file", text)
        text = _as_qgis_takes_it(output, text)
        appends = False
        if isinstance(argument, QgsProcessingOutputLayerDefinition):
            argument = QgsProcessingOutputLayerDefinition(argument)
            argument.sink, appends = QgsProperty.fromValue(text), argument.useRemapping()
        else:
            argument = text
        found = PROVIDER.fullmatch(text)
        if found is None:
            known = QgsVectorFileWriter.driverForExtension(Path(text).suffix)
            is_folder = Path(text).is_dir() or text.endswith(("/", "\\"))
            path = text if known or is_folder else f"{text}.gpkg"
            return cls(output, argument, "ogr", path, appends=appends)
        if found["key"] not in ("ogr", "spatialite"):
            return cls(output, argument, found["key"], found["uri"], appends=appends)
        uri = QgsDataSourceUri(found["uri"])
        path = uri.database() or found["uri"].split("|")[0]
        table = (uri.table() or Path(path).stem) if path.lower().endswith(SQLITE_FILES) else ""
        return cls(output, argument, found["key"], path, table, appends)

    @property
    def path(self) -> Path | None:
        """Its file, if it has one."""
        return Path(self.uri) if self.provider in ("file", "ogr", "spatialite") else None

    @property
    def is_new_geopackage(self) -> bool:
        """Whether it makes a whole GeoPackage, which then holds nothing else."""
        is_whole = self.provider == "ogr" and not (self.table or self.appends)
        return is_whole and self.uri.lower().endswith(".gpkg")

    @property
    def location(self) -> Location | None:
        """What writing it would destroy."""
        if self.path is not None:
            return FileTable(real_path(self.uri), self.table.casefold())
        return DatabaseTable.of(QgsDataSourceUri(self.uri)) if self.provider else None

    @property
    def reserved_names(self) -> list[str]:
        """The columns that a database makes for itself: its key and its geometry."""
        if self.path is not None or not self.provider:
            return []
        uri = QgsDataSourceUri(self.uri)
        return [uri.geometryColumn(), *(key.strip('" ') for key in uri.keyColumn().split(","))]

    def error(self, message: str) -> PipkqError:
        """Return an error that blames this output."""
        return PipkqError(f"{self.output.id}: {message}")


def _as_qgis_takes_it(output: Output, text: str) -> str:
    """Respell the destinations that QGIS would write wrongly, or could not open afterwards."""
    if text.startswith("postgis:"):
        return "postgres://" + text.removeprefix("postgis:").removeprefix("//")
    if "|" not in text or PROVIDER.fullmatch(text):
        return text
    found = FILE_AND_TABLE.fullmatch(text)
    if found is None or not found["path"].lower().endswith(SQLITE_FILES):
        raise PipkqError(
            f"{output.id}: only |layername= may follow the file's name, and only a GeoPackage's."
        )
    uri = QgsDataSourceUri()
    uri.setDatabase(found["path"])
    uri.setDataSource("", found["table"], "geom")
    return f"ogr:{uri.uri()}"

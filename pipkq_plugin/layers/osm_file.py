"""What an OpenStreetMap file says about its roads outside its layer of lines."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from osgeo import gdal

from ..core.errors import PipkqError
from ..core.parsing.roads.tags import OSM_FILE
from ..core.table import Header, Table, texts
from .wkb import from_wkb

CACHE_PER_BYTE = 20
# The filters only save time: the modes judge every feature that passes them.
NODES = "barrier IS NOT NULL OR highway IN ('traffic_signals', 'stop', 'give_way')"
# GDAL files a closed way that is an area among the polygons, although people walk along its edge.
AREAS = """osm_way_id IS NOT NULL AND (amenity = 'parking' OR man_made = 'pier'
    OR other_tags LIKE '%"highway"=>%' OR other_tags LIKE '%"railway"=>"platform"%')"""


def lines_of(value: Any) -> Any:
    """Point the bare path of an OSM file, which would open as its points, at its lines."""
    if not (isinstance(value, str) and OSM_FILE.fullmatch(value) and Path(value).is_file()):
        return value
    return f"{value}|layername=lines|option:{_cache_option(value)}"


def _cache_option(path: str) -> str:
    """Size GDAL's caches to the file. Clearing its usual 100 MB takes longer than reading a town.

    Whatever does not fit goes to a temporary file, so the size changes no result.
    """
    megabytes = CACHE_PER_BYTE * Path(path).stat().st_size // 2**20
    return f"MAX_TMPFILE_SIZE={min(max(megabytes, 4), 100)}"


def with_osm_layers(header: Header, table: str, is_whole: bool) -> Header:
    """Offer an OSM file's other layers beside its lines; the areas only if no line is filtered."""
    if table != "lines" or not OSM_FILE.fullmatch(header.path):
        return header
    nodes = partial(_read, header, "points", NODES)
    areas = partial(_read, header, "multipolygons", AREAS)
    return replace(header, osm_nodes=nodes, osm_areas=areas if is_whole else None)


def _read(header: Header, name: str, where: str) -> Table:
    try:
        # An extract's edge cuts rings open, and GDAL would warn of each.
        with gdal.ExceptionMgr(useExceptions=True), gdal.quiet_errors():
            file = gdal.OpenEx(
                header.path, gdal.OF_VECTOR, open_options=[_cache_option(header.path)]
            )
            file.ExecuteSQL(f"SET interest_layers = {name}")
            layer = file.GetLayer(name)
            layer.SetAttributeFilter(where)
            features, fields = list(iter(layer)), [field.GetName() for field in layer.schema]
    except RuntimeError as error:
        reason = " ".join(str(error).split())
        raise PipkqError(f"{header.parameter}: the file cannot be read ({reason}).") from None
    shapes = (each.GetGeometryRef() for each in features)
    return Table(
        [
            texts(field.replace("osm_way_id", "osm_id"), (f.GetField(number) for f in features))
            for number, field in enumerate(fields)
            if field != "osm_id"
        ],
        from_wkb([bytes(each.ExportToIsoWkb(1)) if each else b"" for each in shapes]),
        header.crs,
    )

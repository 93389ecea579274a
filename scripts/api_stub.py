"""Write the API's type stub, so that editors and mypy see the functions that it makes on import."""

from __future__ import annotations

import inspect
import sys
from pathlib import Path

from pipkq_plugin.api.functions import NETWORK
from pipkq_plugin.api.signatures import attributes, output_type, signature_of
from pipkq_plugin.core.jobs import JOBS
from pipkq_plugin.core.runs.job import Job

HEAD = """# Written by `make generated` from the declarations in core/jobs. Do not edit.
from collections.abc import Mapping, Sequence
from typing import Any, Literal

from geopandas import GeoDataFrame
from pandas import DataFrame
from pyproj import CRS

from ..core.errors import PipkqError as PipkqError
from ..core.inputs.roads import RoadNetwork as RoadNetwork
from .functions import to_networkx as to_networkx

class Result: ..."""


def render() -> str:
    """Return the stub."""
    parts = [HEAD, _function(NETWORK, "RoadNetwork")]
    for job in JOBS.values():
        result = f"_{job.id.capitalize()}"
        fields = (f"    {name}: {output_type(each)}" for name, each in attributes(job).items())
        parts += ["\n".join([f"class {result}(Result):", *fields]), _function(job, result)]
    return "\n\n".join(parts) + "\n"


def _function(job: Job, returns: str) -> str:
    lines: list[str] = []
    for name, each in signature_of(job, returns).parameters.items():
        if each.kind is each.KEYWORD_ONLY and "    *," not in lines:
            lines.append("    *,")
        default = "" if each.default is inspect.Parameter.empty else f" = {each.default!r}"
        lines.append(f"    {name}: {each.annotation}{default},")
    return "\n".join([f"def {job.id}(", *lines, f") -> {returns}: ..."])


if __name__ == "__main__":
    Path(sys.argv[1]).write_text(render(), encoding="utf-8")

"""A job's declaration as a Python signature and docstring."""

from __future__ import annotations

import inspect
import textwrap
from typing import Any

from ..core.jobs import JOBS
from ..core.runs import parameters as kinds
from ..core.runs.job import Job
from ..core.runs.messages import in_api_names
from ..core.runs.outputs import LayerOutput, NumberOutput, Output, ReportOutput
from ..core.runs.parameters import Parameter, Shape

# One job's message may name another's parameter, as the way out.
IDS = frozenset(name for job in JOBS.values() for name in job.labels)
PLAIN_TYPES = {
    kinds.Field: "str",
    kinds.Fields: "str | Sequence[str]",
    kinds.Integer: "int",
    kinds.Bounded: "float",
    kinds.Flag: "bool",
    kinds.Text: "str",
    kinds.Matrix: "Mapping[Any, Any] | Sequence[Any]",
    kinds.CrsChoice: "str | int | CRS",
}
WIDTH = 88


def keywords(job: Job) -> dict[str, Parameter[Any]]:
    """Return a job's parameters by their names in Python."""
    return {each.id.lower(): each for each in job.parameters if not each.fixed}


def attributes(job: Job) -> dict[str, Output]:
    """Return the outputs that need no QGIS, by their names in Python."""
    plain = LayerOutput | ReportOutput | NumberOutput
    return {each.id.lower(): each for each in job.outputs if isinstance(each, plain)}


def signature_of(job: Job, returns: str) -> inspect.Signature:
    """Return a signature with types and defaults. Only `network` takes its roads by position."""
    kind = inspect.Parameter
    return inspect.Signature(
        [
            inspect.Parameter(
                name,
                kind.KEYWORD_ONLY if job.outputs or name != "roads" else kind.POSITIONAL_OR_KEYWORD,
                default=_default(each),
                annotation=_type_of(each, job),
            )
            for name, each in keywords(job).items()
        ],
        return_annotation=returns,
    )


def output_type(output: Output) -> str:
    """Name the type of a result's attribute."""
    if isinstance(output, LayerOutput):
        return "DataFrame" if output.shape is Shape.NONE else "GeoDataFrame"
    return "float" if isinstance(output, NumberOutput) else "str"


def docstring_of(job: Job) -> str:
    """Describe a job's function, with each output's columns."""
    lines = [f"{job.title}.", *(f"\n{_wrapped(paragraph)}" for paragraph in job.help)]
    lines += ["\nParameters\n----------"] if keywords(job) else []
    for name, each in keywords(job).items():
        lines += [f"{name} : {_type_of(each, job)}", _wrapped(f"{each.label}. {each.help}", 4)]
    lines += ["\nReturns\n-------"] if attributes(job) else []
    for name, output in attributes(job).items():
        more = f" Columns: {output.columns}." if isinstance(output, LayerOutput) else ""
        more += " It is HTML." if isinstance(output, ReportOutput) else ""
        lines += [f"{name} : {output_type(output)}", _wrapped(output.help + more, 4)]
    return "\n".join(lines)


def _default(parameter: Parameter[Any]) -> Any:
    if isinstance(parameter, kinds.Choice):
        return list(parameter.options)[parameter.default]
    is_needed = parameter.default is None and not parameter.optional
    return inspect.Parameter.empty if is_needed else parameter.default


def _type_of(parameter: Parameter[Any], job: Job) -> str:
    if isinstance(parameter, kinds.Layer):
        name = "DataFrame" if Shape.NONE in parameter.shapes else "GeoDataFrame"
        name += " | RoadNetwork" if parameter.id == "ROADS" and job.outputs else ""
    elif isinstance(parameter, kinds.Choice):
        name = f"Literal{list(parameter.options)} | int"
    else:
        name = next(text for kind, text in PLAIN_TYPES.items() if isinstance(parameter, kind))
    return f"{name} | None" if _default(parameter) is None else name


def _wrapped(text: str, indent: int = 0) -> str:
    return textwrap.indent(textwrap.fill(in_api_names(text, IDS), WIDTH - indent), " " * indent)

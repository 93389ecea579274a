"""Write the reference of algorithms and parameters from the jobs' declarations."""

from __future__ import annotations

import sys
from collections import Counter
from pathlib import Path
from typing import Any

from pipkq_plugin.core.inputs import (
    completion,
    groups,
    names,
    origins,
    places,
    roads,
    selection,
    users,
)
from pipkq_plugin.core.jobs import JOBS
from pipkq_plugin.core.privacy import guards, spending
from pipkq_plugin.core.runs import parameters as kinds
from pipkq_plugin.core.runs.job import Job
from pipkq_plugin.core.runs.outputs import LayerOutput, Output
from pipkq_plugin.core.runs.parameters import Parameter, Parameters

INTRODUCTION = """# Algorithms and parameters

`make generated` writes this page from the declarations. Parameters that several algorithms share
are described once, under [Parameter sets](#parameter-sets). [outputs.md](outputs.md) explains the
fields. In the [Python API](api.md) names are in lower case, and a choice may be given as its word.
"""
SETS: dict[str, Parameters] = {
    "Network": roads.PARAMETERS,
    "Places": places.PARAMETERS,
    "Criteria": places.CRITERIA,
    "Origins": origins.PARAMETERS,
    "Users": users.PARAMETERS,
    "Completion": completion.PARAMETERS,
    "Grouping": groups.PARAMETERS,
    "Selection": selection.PARAMETERS,
    "Page": names.PAGE_PARAMETERS,
    "Privacy": (guards.ONE_ROW_EACH, *spending.PARAMETERS),
}
PARAMETER_HEAD = ["| Name | Label | Default | Meaning |", "|---|---|---|---|"]


def render() -> str:
    """Return the page."""
    lines = [INTRODUCTION, "| Algorithm | Job |", "|---|---|"]
    lines += [f"| [`{job.id}`](#{job.id}) | {job.title} |" for job in JOBS.values()]
    own = {job.id: _outside_sets(job) for job in JOBS.values()}
    uses = Counter(_row(each) for found in own.values() for each in found)
    in_sets = {_row(each) for found in SETS.values() for each in found}
    for job in JOBS.values():
        lines += _section(job, own[job.id], uses + Counter(in_sets))
    lines += ["", "## Parameter sets"]
    for name, parameters in SETS.items():
        lines += ["", f"### {name}", "", *PARAMETER_HEAD, *map(_row, parameters)]
    shared = [row for row, count in uses.items() if count > 1 and row not in in_sets]
    return "\n".join([*lines, "", "### Other shared parameters", "", *PARAMETER_HEAD, *shared, ""])


def _sets_of(job: Job) -> dict[str, list[str]]:
    """Return the sets that a job takes most of, with the ids in each that it lacks."""
    rows, ids = set(map(_row, job.parameters)), {each.id for each in job.parameters}
    return {
        name: [each.id for each in found if each.id not in ids]
        for name, found in SETS.items()
        if 2 * len(rows.intersection(map(_row, found))) > len(found)
    }


def _outside_sets(job: Job) -> list[Parameter[Any]]:
    inside = {_row(each) for name in _sets_of(job) for each in SETS[name]}
    return [each for each in job.parameters if not (_row(each) in inside or each.fixed)]


def _section(job: Job, own: list[Parameter[Any]], uses: Counter[str]) -> list[str]:
    lines = ["", f"## {job.id}", "", f"**{job.title}.** " + "\n\n".join(job.help), ""]
    takes = [
        f"[{name.lower()}](#{name.lower()})"
        + (f" (but not `{'`, `'.join(lacks)}`)" if lacks else "")
        for name, lacks in _sets_of(job).items()
    ]
    takes += [f"[`{p.id}`](#parameter-sets)" for p in own if uses[_row(p)] > 1]
    needed = [f"`{p.id}`" for p in job.parameters if not p.optional and p.default is None]
    facts = [
        f"{word}: {', '.join(ids)}."
        for word, ids in (("Takes", takes), ("Required", needed))
        if ids
    ]
    lines += [" ".join(facts), ""] if facts else []
    if alone := [_row(each) for each in own if uses[_row(each)] == 1]:
        lines += [*PARAMETER_HEAD, *alone, ""]
    return [*lines, "| Output | Label | Holds |", "|---|---|---|", *map(_output_row, job.outputs)]


def _output_row(output: Output) -> str:
    holds = output.help
    if isinstance(output, LayerOutput):
        holds += f" Fields: {output.columns}."
    holds += "" if output.by_default else " Off by default."
    return f"| `{output.id}` | {output.label} | {holds} |"


def _row(parameter: Parameter[Any]) -> str:
    meaning, default = parameter.help, parameter.default
    if isinstance(parameter, kinds.Choice):
        options = enumerate(parameter.options.items())
        meaning += " " + "; ".join(f"{n} (`{word}`): {text}" for n, (word, text) in options) + "."
    if isinstance(parameter, kinds.Matrix):
        meaning += f" A flat list, row by row: {', '.join(parameter.headers).lower()}."
    shown = f"{default:g}" if isinstance(default, float) else default
    shown = "" if default is None else f"`{shown}`"
    return f"| `{parameter.id}` | {parameter.label} | {shown} | {meaning} |"


if __name__ == "__main__":
    Path(sys.argv[1]).write_text(render(), encoding="utf-8")

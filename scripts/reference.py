"""Write the reference of algorithms and parameters from the provider."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Any

from qgis.core import Qgis, QgsApplication

from pipkq_plugin.algorithms import ALGORITHMS
from scripts.headless import run_headless

INTRODUCTION = """# Algorithms and parameters

`make generated` writes this page from the provider. Each parameter is described once, under
[Parameters](#parameters), and the outputs' fields are in [outputs.md](outputs.md).
"""


def render() -> str:
    """Return the page."""
    lines, described = [INTRODUCTION], dict[str, None]()
    for kind in ALGORITHMS:
        algorithm = QgsApplication.processingRegistry().algorithmById(f"pipkq:{kind.ID}")
        inputs = [each for each in algorithm.parameterDefinitions() if not each.isDestination()]
        described |= dict.fromkeys(map(_row, inputs))
        lines += [
            f"## {algorithm.displayName()}: `{algorithm.id()}`\n",
            algorithm.shortHelpString() + "\n",
        ]
        for title, needed in (("Required", True), ("Optional", False)):
            if names := [f"`{each.name()}`" for each in inputs if _required(each) == needed]:
                lines.append(f"{title}: {', '.join(names)}.\n")
        lines += ["| Output | Label | Holds |", "|---|---|---|"]
        for output in algorithm.outputDefinitions():
            definition = algorithm.parameterDefinition(output.name())
            holds = "A number." if definition is None else definition.help()
            if definition is not None and not definition.createByDefault():
                holds += " Off by default."
            lines.append(f"| `{output.name()}` | {output.description()} | {holds} |")
        lines.append("")
    lines += [
        "## Parameters\n",
        "| Name | Label | Default | Meaning |",
        "|---|---|---|---|",
        *described,
    ]
    return "\n".join(lines) + "\n"


def _required(definition: Any) -> bool:
    optional = definition.flags() & Qgis.ProcessingParameterFlag.Optional
    return not optional and definition.defaultValue() is None


def _row(definition: Any) -> str:
    meaning, default = definition.help(), definition.defaultValue()
    if definition.type() == "enum":
        meaning += (
            " " + "; ".join(f"{n}: {text}" for n, text in enumerate(definition.options())) + "."
        )
    if definition.type() == "matrix":
        meaning += f" A flat list, row by row: {', '.join(definition.headers()).lower()}."
    shown = (
        ""
        if default is None
        else f"`{default:g}`"
        if isinstance(default, float)
        else f"`{default}`"
    )
    return f"| `{definition.name()}` | {definition.description()} | {shown} | {meaning} |"


if __name__ == "__main__":
    run_headless(lambda _: Path(sys.argv[1]).write_text(render(), encoding="utf-8"))

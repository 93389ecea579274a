"""Small inline SVG charts."""

from __future__ import annotations

import math
from collections.abc import Sequence
from html import escape

import numpy as np

from ..arrays import Floats

WIDTH, RIGHT = 720, 700
BLUE, GREY = "#0072b2", "#dde2e6"


def bar_chart(
    caption: str, labels: Sequence[str], values: Floats, spans: Floats | None = None, unit: str = ""
) -> str:
    """Draw a bar for each label, with a whisker for each (low, high) of `spans`."""
    left, bottom = 290, 20 * len(labels) + 6
    ticks = _ticks(float(np.nanmax(np.append(values if spans is None else spans, 0))))
    scale = (RIGHT - left) / ticks[-1]
    parts = []
    for tick in ticks:
        x = left + tick * scale
        parts += [_line(x, 0, x, bottom, GREY), _text(x, bottom + 15, f"{tick:,g}{unit}", "middle")]
    for row, (label, value) in enumerate(zip(labels, np.nan_to_num(values).tolist(), strict=True)):
        y = 20 * row + 13
        parts.append(
            _text(left - 8, y + 4, label if len(label) < 46 else label[:43] + "...", "end")
        )
        parts.append(_line(left, y, left + value * scale, y, "#7fb2d6", 13))
        if spans is not None:
            parts.append(
                _line(left + spans[row, 0] * scale, y, left + spans[row, 1] * scale, y, "#22303c")
            )
    return _figure(caption, bottom + 22, parts)


def epsilon_chart(
    caption: str, epsilons: Sequence[float], trials: Floats, unit: str, exact: float | None = None
) -> str:
    """Plot each trial and their mean against epsilon, with a dashed line for the exact query."""
    left, top, bottom = 70, 12, 200
    ticks = _ticks(max(float(trials.max()), exact or 0.0))
    logs = np.log(epsilons)
    xs = (left + 20 + (logs - logs[0]) / np.ptp(logs) * (RIGHT - left - 40)).tolist()

    def height(value: float) -> float:
        return bottom - value / ticks[-1] * (bottom - top)

    parts = [_text((left + RIGHT) / 2, bottom + 36, "epsilon (lower is more private)", "middle")]
    for tick in ticks:
        y = height(tick)
        parts += [_line(left, y, RIGHT, y, GREY), _text(left - 8, y + 4, f"{tick:,g}{unit}", "end")]
    if exact is not None:
        y = height(exact)
        parts.append(f'<g stroke-dasharray="6 4">{_line(left, y, RIGHT, y, "#d55e00")}</g>')
        parts.append(_text(left + 4, y - 5, "exact query", "start"))
    for x, epsilon, values in zip(xs, epsilons, trials.tolist(), strict=True):
        parts.append(_text(x, bottom + 16, f"{epsilon:g}", "middle"))
        parts += [
            f'<circle cx="{x:.1f}" cy="{height(v):.1f}" r="3" fill="#7fb2d6"/>' for v in values
        ]
    means = " ".join(
        f"{x:.1f},{height(v):.1f}" for x, v in zip(xs, trials.mean(axis=1), strict=True)
    )
    parts.append(f'<polyline points="{means}" fill="none" stroke="{BLUE}" stroke-width="2"/>')
    return _figure(caption, bottom + 44, parts)


def _ticks(largest: float) -> list[float]:
    largest = largest or 1.0
    power = 10 ** math.floor(math.log10(largest / 5))
    step = next(power * n for n in (1, 2, 5, 10) if largest / (power * n) <= 6)
    return [step * n for n in range(math.ceil(largest / step) + 1)]


def _line(x1: float, y1: float, x2: float, y2: float, colour: str, width: float = 1.5) -> str:
    return (
        f'<path d="M{x1:.1f} {y1:.1f}L{x2:.1f} {y2:.1f}" stroke="{colour}" stroke-width="{width}"/>'
    )


def _text(x: float, y: float, text: str, anchor: str) -> str:
    return (
        f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}" font-size="12">{escape(text)}</text>'
    )


def _figure(caption: str, height: float, parts: Sequence[str]) -> str:
    return (
        f'<figure><figcaption>{escape(caption)}</figcaption><svg role="img" width="{WIDTH}" '
        f'height="{height}" viewBox="0 0 {WIDTH} {height}">{"".join(parts)}</svg></figure>'
    )

"""The colours that layers, pages and reports share. A hue always stands for a priority."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

# Okabe and Ito's colours for people with colour blindness, then more for up to 16 items. Their
# yellow is darkened, as white figures are written on these.
PRIORITY_COLOURS = (
    "#d55e00 #0072b2 #009e73 #cc79a7 #c98a00 #3f9fd6 #8f8700 #555555 "
    "#882255 #44aa99 #6b6b24 #332288 #aa4499 #661100 #5f8fa8 #117733"
).split()
INK = "#22303c"
ROAD = "#d3d7db"


def colours_of(order: Sequence[str], present: Iterable[str]) -> dict[str, str]:
    """Colour the values that are present by their place in `order`, and any others after those."""
    present = set(present)
    return {
        value: PRIORITY_COLOURS[number % len(PRIORITY_COLOURS)]
        for number, value in enumerate([*order, *sorted(present - set(order))])
        if value in present
    }

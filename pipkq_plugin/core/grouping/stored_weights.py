"""Groups' weights as the text that CLUSTERS holds: ``price=2.00,quiet=0.60,distance=0.20``."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

import numpy as np

from ..arrays import Array, distinct
from ..errors import PipkqError
from ..parsing.values import fold, quote
from .groups import WEIGHT_DECIMALS, Chain, Weights, weights_from_chains

ENTRY = re.compile(r"(?P<item>.+)=\s*(?P<weight>[0-9]{1,9}(\.[0-9]+)?)\s*", re.DOTALL)
SHAPEFILE_WIDTH = 254  # bytes, at which a shapefile cuts text off without a word


def weights_as_text(weights: Weights) -> Array:
    """Return each group's text. It names every item, in item order."""
    if not weights:  # nor are there any groups
        return np.empty(0, dtype=object)
    sample, kind = distinct(*weights.values())
    entries = [
        [f"{item}={weight:.{WEIGHT_DECIMALS}f}" for weight in values[sample].tolist()]
        for item, values in weights.items()
    ]
    return np.array([",".join(row) for row in zip(*entries, strict=True)], dtype=object)[kind]


def weights_from_text(cells: Array, chains: Sequence[Chain], known: Mapping[str, str]) -> Weights:
    """Read the weights of the `known` items, which are keyed by their folded names.

    A group with no text is weighed by its chain, as all were in format 1.
    """
    texts = [cell if isinstance(cell, str) and cell.strip() else "" for cell in cells.tolist()]
    read = {text: _entries(text, known) for text in dict.fromkeys(texts) if text}
    by_chain, stated = weights_from_chains(chains), np.array([bool(text) for text in texts])
    read[""] = {}
    items = dict.fromkeys([*(item for each in read.values() for item in each), *by_chain])
    return {
        item: np.where(stated, [read[text].get(item, 0.0) for text in texts], by_chain.get(item, 0))
        for item in items
    }


def _entries(text: str, known: Mapping[str, str]) -> dict[str, float]:
    entries = [found for part in text.split(",") if (found := ENTRY.fullmatch(part))]
    if len(entries) <= text.count(",") or len(text.encode()) == SHAPEFILE_WIDTH:
        raise PipkqError(
            f"CLUSTERS: the weights {quote(text)} are cut short, or are not like "
            "'price=2,quiet=0.6'. Shapefiles cut long text, so save the groups as a GeoPackage."
        )
    weights = {fold(found["item"]): float(found["weight"]) for found in entries}
    return {known[name]: weight for name, weight in weights.items() if name in known}

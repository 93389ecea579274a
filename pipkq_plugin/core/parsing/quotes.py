"""Finding the quote that makes a reader of delimited text swallow or drop rows."""

from __future__ import annotations

import numpy as np

QUOTE, NEWLINE = b'"\n'


def broken_quote_line(text: bytes, delimiters: bytes, *, strict: bool) -> int | None:
    """Return the line, from 1, of the first quote that does not enclose a cell, or None.

    A pair of them inside a cell, as in ``Cafe "De Zon"``, harms only a `strict` reader.
    """
    if b'"' not in text:
        return None
    padding = b"" if b" " in delimiters else b" "
    data = np.frombuffer(b"\n" + text.translate(None, padding) + b"\n", np.uint8)
    quotes, breaks = np.flatnonzero(data == QUOTE), np.flatnonzero(data == NEWLINE)
    opening, closing = quotes[0::2], quotes[1::2]
    # A doubled quote inside a cell looks like one pair that ends just where the next begins.
    edges = np.frombuffer(delimiters + b'"\r\n', np.uint8)
    paired = opening[: len(closing)]
    stray = ~(np.isin(data[paired - 1], edges) & np.isin(data[closing + 1], edges))
    if not strict:
        stray &= np.searchsorted(breaks, paired) != np.searchsorted(breaks, closing)
    faults = np.concatenate([paired[stray], opening[len(closing) :]])
    return int(np.searchsorted(breaks, faults[0])) if len(faults) else None

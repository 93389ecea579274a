"""Cutting segments into the short, straight pieces that the index of the roads holds."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..arrays import BATCH, Floats, Ints, Space, Spots, expand, in_batches, norms, offsets
from ..progress import run_on_threads
from .topology import Topology

LONGEST_PIECE = 100.0  # metres; so short a piece of a line, as a map draws it, is straight in space
MOST_EXTRA_PIECES = 4e6
USUAL_PIECE = 1.5  # mean segments; longer pieces widen every search, and shorter ones the tree


@dataclass(frozen=True)
class Pieces:
    """Pieces in the order of their segments.

    Attributes
    ----------
    middle, along
        Each one's midpoint and its vector from end to end, (pieces, 3), on the given axes.
    spot, span
        Where each one starts among the positions of its segment, and how many of them it takes.
    longest
        The greatest length, in metres.
    """

    middle: Floats
    along: Floats
    spot: Floats
    span: Floats
    longest: float


def turned(space: Space, axes: Floats) -> Floats:
    """Return ``space @ axes``. BLAS might round a row by how many others there are."""
    x, y, z = np.ascontiguousarray(space.T)
    result = np.empty((len(space), 3))
    for column, (per_x, per_y, per_z) in zip(result.T, axes.T.tolist(), strict=True):
        np.add(x * per_x + y * per_y, z * per_z, out=column)
    return result


def longest_piece(metres: float, segments: int) -> float:
    """Return the length past which it pays to cut segments that add up to so many metres."""
    longest = min(USUAL_PIECE * metres / max(segments, 1), LONGEST_PIECE)
    return max(longest, metres / (segments + MOST_EXTRA_PIECES), 1e-6)


def cut_pieces(lines: Topology, start: Spots, span: Ints, axes: Floats, most: float) -> Pieces:
    """Cut segments, whose positions run from `start` to `start + span`, into equal pieces.

    None is much over `most` metres long.
    """
    counts = in_batches(
        lambda rows: np.maximum(np.ceil(lines.chords(rows) / most), 1).astype(np.int32), len(start)
    )
    first = offsets(counts)
    # Cuts follow the line as a map draws it, which on a long segment is not its chord.
    cut = np.flatnonzero(counts > 1)
    row, step = expand(counts[cut] - 1)
    long = cut[row]
    tail, head = (lines.xy.take(end[long], axis=0) for end in (lines.tail, lines.head))
    cuts = lines.frame.to_space(lines.frame.between(tail, head, (step + 1) / counts[long]))

    middle, along = np.empty((first[-1], 3)), np.empty((first[-1], 3))
    spot, spans, longest = np.empty(first[-1]), np.empty(first[-1]), [0.0]

    def fill(low: int) -> None:
        high = min(low + BATCH, len(counts))
        into, (segment, step) = slice(first[low], first[high]), expand(counts[low:high])
        segment += low
        near, far = lines.ends(segment)
        # The cuts before a segment are the pieces before it, less one for each earlier segment.
        inner = np.flatnonzero(step)
        near[inner] = far[inner - 1] = cuts[first[low] - low : first[high] - high]
        middle[into], along[into] = turned((near + far) / 2, axes), turned(far - near, axes)
        spans[into] = span.take(segment) / counts.take(segment)
        spot[into] = start.take(segment) + step * spans[into]
        longest.append(float(norms(along[into]).max()))

    run_on_threads(fill, range(0, len(counts), BATCH))
    return Pieces(middle, along, spot, spans, max(longest))

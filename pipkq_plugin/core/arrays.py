"""Array types, and the few ragged-array operations that numpy lacks.

Integers that come out of here have 64 bits, whatever went in. Before numpy 2 the default integer
on Windows has 32, and so have the labels and indices that scipy returns everywhere.
"""

from collections.abc import Callable, Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array, csr_array
from scipy.sparse.csgraph import breadth_first_order, connected_components

from .progress import map_on_threads, run_on_threads

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.signedinteger[Any]]
Bools = NDArray[np.bool_]
Array = NDArray[Any]

Rows = Ints  # positions in another array
Labels = Ints  # the group, owner or component of each row, counted from 0
Spots = Ints  # points of the road network, in micrometres along its links laid end to end
Nodes = Ints  # nodes of a graph, which are rows and columns of its matrix
Metres = Floats
CostArray = Floats  # in the network's unit: metres, minutes or that of a cost field
Rates = Floats  # costs per metre; infinite where travel is barred
XY = Floats  # shape (n, 2): coordinates in the roads' system, or metres on a plane
Space = Floats  # shape (n, 3): Earth-centred metres
Geometries = Array  # shapely objects

BATCH = 16_384  # rows
THREADS_FROM = 50_000  # rows; fewer are copied before the threads have started
SORT_PACKED_FROM = 2_000  # keys; fewer are sorted before they are packed


def count_up(count: int) -> Rows:
    """Return 0, 1, 2, ... in 64 bits on every platform."""
    return np.arange(count, dtype=np.int64)


def pair_keys(high: Array, low: Ints) -> Ints:
    """Pack pairs, below 2**31 and 2**32, into single numbers that sort as the pairs do."""
    return high.astype(np.int64, copy=False) << 32 | low


def in_batches(call: Callable[[slice], Array], count: int) -> Array:
    """Join the results of a call on slices of rows, made on several threads.

    Its temporaries then fit the cache.
    """
    first = call(slice(0, BATCH))
    whole = np.empty((count, *first.shape[1:]), dtype=first.dtype)
    whole[:BATCH] = first

    def fill(rows: slice) -> None:
        whole[rows] = call(rows)

    run_on_threads(fill, [slice(start, start + BATCH) for start in range(BATCH, count, BATCH)])
    return whole


def take_rows(columns: Sequence[Array], rows: Rows | Bools) -> list[Array]:
    """Return the same rows of several arrays. Long ones are copied side by side."""
    rows = np.flatnonzero(rows) if rows.dtype == bool else rows
    each = map if len(rows) < THREADS_FROM else map_on_threads
    return list(each(lambda column: column.take(rows, axis=0), columns))


def offsets(counts: Array) -> Ints:
    """Return where each run of the given lengths starts, followed by their total."""
    first = np.zeros(len(counts) + 1, dtype=np.int64)
    np.cumsum(counts, dtype=np.int64, out=first[1:])
    return first


def renumbered(labels: Ints) -> Ints:
    """Close the gaps that unused labels leave, and keep their order."""
    return offsets(np.bincount(labels) > 0).take(labels)


def expand(counts: Array) -> tuple[Ints, Ints]:
    """Return, for each element of runs of the given lengths, its run and its place in the run."""
    first = offsets(counts)
    run = runs_of(first)
    return run, count_up(len(run)) - first.take(run)


def runs_of(first: Ints) -> Ints:
    """Return the run of each element, given the `offsets` of the runs."""
    # Counting the runs that have ended is twice as quick as np.repeat, and lets other threads run.
    ended = np.bincount(first[1:], minlength=1)[:-1]
    return ended.cumsum(out=ended).astype(np.int64, copy=False)


def run_starts(*columns: Array) -> Bools:
    """Mark the rows that differ from the row before in any column."""
    first = np.zeros(len(columns[0]), dtype=bool)
    first[:1] = True
    for column in columns:
        first[1:] |= column[1:] != column[:-1]
    return first


def place_in_run(labels: Array) -> Ints:
    """Count 0, 1, 2, ... within each run of equal labels."""
    first = run_starts(labels)
    return np.arange(len(labels)) - np.flatnonzero(first)[np.cumsum(first) - 1]


def order_of(keys: Array) -> Rows:
    """Return the rows in the order of their keys, and then in their own."""
    if keys.dtype.kind != "i" or len(keys) < SORT_PACKED_FROM:
        return np.argsort(keys, kind="stable").astype(np.int64, copy=False)
    # Sorting numbers is several times quicker than an argsort. So each row's number takes the place
    # of its key's last bits, and a merge sort, which is quick on what is all but sorted, ends it.
    row_bits, least = len(keys).bit_length(), int(keys.min())
    lost_bits = max((int(keys.max()) - least).bit_length() + row_bits - 63, 0)
    order = keys.astype(np.int64, copy=False) >> lost_bits
    order -= least >> lost_bits
    order = order.view(np.uint64)
    order <<= np.uint64(row_bits)
    order |= np.arange(len(keys), dtype=np.uint64)
    order.sort()
    order &= np.uint64(2**row_bits - 1)
    order = order.view(np.int64)
    return order.take(np.argsort(keys.take(order), kind="stable")) if lost_bits else order


def places_among(ordered: Array, values: Array, side: Literal["left", "right"] = "left") -> Rows:
    """Do as ``np.searchsorted``. Many values are sorted first, which is several times quicker."""
    is_few = np.ndim(values) != 1 or min(len(values), len(ordered)) < SORT_PACKED_FROM
    if is_few or (values[1:] >= values[:-1]).all():
        return np.searchsorted(ordered, values, side)
    order, found = _any_order_of(values), np.empty(len(values), dtype=np.int64)
    found[order] = np.searchsorted(ordered, values.take(order), side)
    return found


def _any_order_of(keys: Array) -> Rows:
    """Order rows by their keys, and those that tie in whichever way is quickest."""
    return order_of(keys) if keys.dtype.kind == "i" else np.argsort(keys)


def distinct(*columns: Array) -> tuple[Ints, Ints]:
    """Return one row of each distinct kind, in sorted order, and the kind of every row.

    Where the columns hold integers, that row is the first of its kind.
    """
    order = np.lexsort(columns[::-1]) if len(columns) > 1 else _any_order_of(columns[0])
    first = run_starts(*(column.take(order) for column in columns))
    kind = np.empty(len(order), dtype=np.int64)
    kind[order] = np.cumsum(first) - 1
    return order.compress(first), kind


def sorted_set(values: Ints) -> Ints:
    """Return the distinct values in order. On large arrays ``np.unique`` hashes, and is slower."""
    values = np.sort(values)
    return values.compress(run_starts(values))


def sort_by(labels: Ints, rows: Ints) -> Ints:
    """Return row numbers in the order of their labels, and then of their own value."""
    return np.sort(pair_keys(labels, rows)) & (2**32 - 1)


def least_by(labels: Ints, *keys: Array) -> Ints:
    """Return, for each label in rising order, the row with the least keys."""
    order = np.lexsort((*keys[::-1], labels))
    return order[run_starts(labels[order])]


def sum_by(labels: Ints, values: Array, count: int) -> Floats:
    """Add up the values, or rows of values, that share a label."""
    if values.ndim == 1:
        return np.bincount(labels, values, count).astype(np.float64)
    return np.stack([sum_by(labels, column, count) for column in values.T], axis=1)


def mean_by(labels: Ints, rows: Floats, weights: Floats, count: int) -> Floats:
    """Return the weighted mean row of each label; zeros for a label without weight."""
    total = np.maximum(sum_by(labels, weights, count), 1e-300)
    return sum_by(labels, rows * weights[:, None], count) / total[:, None]


def scrambled(count: int) -> Ints:
    """Return distinct numbers below 2**32 in no spatial order, for breaking ties in parallel."""
    return count_up(count) * 2_654_435_761 % 2**32


def norms(vectors: Floats) -> Floats:
    """Return the length of each vector along the last axis."""
    return np.sqrt(np.einsum("...i,...i->...", vectors, vectors))


def components(count: int, tails: Ints, heads: Ints, connection: str = "weak") -> Ints:
    """Label the connected components of a graph that is given by its arcs."""
    ends = tails.astype(np.int32, copy=False), heads.astype(np.int32, copy=False)
    arcs = coo_array((np.ones(len(tails), dtype=bool), ends), shape=(count, count))
    return connected_components(arcs.tocsr(), connection=connection)[1].astype(np.int64)


def walk_from(following: Ints, starts: Ints) -> Ints:
    """Step from all the starts in turn to the following element, until -1 or a repeat."""
    # A root after all the elements leads to each start, so one search takes all the steps.
    root, goes_on = len(following), following >= 0
    heads = np.concatenate([following.compress(goes_on), starts], dtype=np.int32)
    first = np.zeros(root + 2, dtype=np.int32)
    first[1:-1], first[-1] = np.cumsum(goes_on, dtype=np.int32), len(heads)
    # A stored zero is an arc too, and zeros that nobody reads take no memory.
    steps = csr_array((np.zeros(len(heads)), heads, first), shape=(root + 1, root + 1))
    return breadth_first_order(steps, root, return_predecessors=False)[1:].astype(np.int64)


def follow(following: Ints, starts: Ints, chain: Ints) -> Ints:
    """Walk from each start to the following element until -1 or a repeat, chain after chain."""
    walk = walk_from(following, starts)
    return walk.take(order_of(chain.take(walk)))

"""Telling whether a layer that is said to be public is a copy of the confidential people."""

from __future__ import annotations

from collections.abc import Collection

import numpy as np
from scipy.spatial import cKDTree

from ..arrays import Floats, Ints
from ..parsing.values import BLANK_WORDS, fold, person_id, yes_or_no
from ..table import Table, frame_of

SAME_POSITION = 1.0  # metres; a copy that was reprojected or rounded stays this close
NEARLY_ALL = 0.9
FEWEST_COPIES = 5  # so that no one person's row can stop a run
PEOPLE_COMPARED = 2_000

Shared = list[tuple[str, str]]  # columns, as the public table and the people's spell them


def is_copy(
    public: Table, people: Table, space: Floats, id_column: str, coordinates: Collection[str]
) -> bool:
    """Say whether the public rows are evidently the people, whose positions are `space`.

    `coordinates` names the people's X and Y columns. Those agree wherever positions do, and differ
    in a copy that was moved, so they are evidence only beside an id.
    """
    shared = _shared_columns(public, people)
    others = [pair for pair in shared if pair[1] not in coordinates]
    return (
        _same_points(public, people, space, others)
        or _same_records(public, people, id_column, others)
        or (others != shared and _same_records(public, people, id_column, shared))
    )


def _same_records(public: Table, people: Table, id_column: str, shared: Shared) -> bool:
    """Find a copy that was moved: rows with a person's id also hold that person's answers."""
    ids = [name for name, theirs in shared if theirs == id_column]
    answers = [pair for pair in shared if pair[1] != id_column]
    if not (ids and answers):
        return False
    sample = np.arange(0, len(public), len(public) // PEOPLE_COMPARED + 1)
    row_of = dict(zip(map(person_id, public[ids[0]].values[sample].tolist()), sample, strict=True))
    named = enumerate(map(person_id, people[id_column].values.tolist()))
    pairs = [(row_of[name], person) for person, name in named if name and name in row_of]
    row, person = np.array(pairs, dtype=np.int64).reshape(-1, 2)[:PEOPLE_COMPARED].T
    ours = _cells(public, [name for name, _ in answers], row, row)
    theirs = _cells(people, [name for _, name in answers], person, row)
    matched = [cells[1:] for cells, other in zip(ours, theirs, strict=True) if cells == other]
    # Two tables that are both numbered from 1, and both say yes throughout, prove nothing.
    return len(matched) >= max(FEWEST_COPIES, NEARLY_ALL * len(row)) and len(set(matched)) > 2


def _same_points(public: Table, people: Table, space: Floats, shared: Shared) -> bool:
    """Find a copy by its positions.

    Standing on a place is no evidence by itself, as people may have been interviewed there. The
    layer is a copy if the two have the same points one for one, or if those who stand on its points
    also match them in every `shared` column.
    """
    if public.geometry is None:
        return False
    spots = frame_of(public.crs, public.header.parameter).to_space(public.geometry.points())
    row, person = (np.flatnonzero(np.isfinite(each[:, 0])) for each in (spots, space))
    smaller, larger = sorted((len(row), len(person)))
    if smaller < FEWEST_COPIES:
        return False
    # A position is named by the one person whom the tree finds there.
    tree = cKDTree(space[person], balanced_tree=False, compact_nodes=False)
    gap, at_row = tree.query(spots[row], distance_upper_bound=SAME_POSITION, workers=-1)
    row, at_row = row[np.isfinite(gap)], at_row[np.isfinite(gap)]
    if len(np.unique(at_row)) < FEWEST_COPIES:
        return False
    # Only those who share a coordinate with a named position can stand on one.
    person = person[np.isin(tree.data[:, 0], tree.data[at_row, 0])]
    at_person = tree.query(space[person], workers=-1)[1]
    here, there = (np.bincount(each, minlength=tree.n) for each in (at_row, at_person))
    if np.minimum(here, there).sum() >= NEARLY_ALL * larger:
        return True

    standing = np.flatnonzero(here[at_person] > 0)
    standing = standing[:: len(standing) // PEOPLE_COMPARED + 1]
    near = np.isin(at_row, at_person[standing])
    theirs = _cells(people, [name for _, name in shared], person[standing], at_person[standing])
    ours = set(_cells(public, [name for name, _ in shared], row[near], at_row[near]))
    matched = [cells in ours for cells in theirs if any(cell != "" for cell in cells[1:])]
    return len(matched) >= FEWEST_COPIES and sum(matched) >= NEARLY_ALL * len(matched)


def _shared_columns(public: Table, people: Table) -> Shared:
    """Pair the columns that were read from both, but for row numbers, which a copy renews."""
    theirs = {fold(column.name): column.name for column in people.columns}
    keys = {fold(name) for name in (*public.header.row_numbers, *people.header.row_numbers)}
    return [
        (column.name, theirs[fold(column.name)])
        for column in public.columns
        if fold(column.name) in theirs.keys() - keys
    ]


def _cells(table: Table, names: list[str], rows: Ints, position: Ints) -> list[tuple[object, ...]]:
    """List rows as their position and their cells' meanings, whatever types the columns have."""
    columns = (map(_meaning, table[name].values[rows].tolist()) for name in names)
    return list(zip(position.tolist(), *columns, strict=True))


def _meaning(cell: object) -> object:
    if (text := fold(cell)) in BLANK_WORDS:
        return ""
    number = yes_or_no(text)
    return text if number is None else number.value

"""The many-to-many engine against networkx, on graphs with every awkward kind of arc."""

import tracemalloc

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipkq_plugin.core.network.graph import arc_matrix
from pipkq_plugin.core.planning import matrix as engine
from pipkq_plugin.core.planning.hierarchy import build_hierarchy


def expected(count, tails, heads, costs, sources, targets):
    graph = nx.MultiDiGraph()
    graph.add_nodes_from(range(count))
    graph.add_weighted_edges_from(zip(tails.tolist(), heads.tolist(), costs.tolist(), strict=True))
    found = {s: nx.single_source_dijkstra_path_length(graph, s) for s in set(sources.tolist())}
    rows = [[found[s].get(t, np.inf) for t in targets.tolist()] for s in sources.tolist()]
    return np.array(rows).reshape(len(sources), len(targets))


def grid(seed, side=16):
    """Return a grid with gaps, one-way and free arcs, parallel arcs and loops; costs are whole."""
    random, node = np.random.default_rng(seed), np.arange(side * side).reshape(side, side)
    one = np.r_[node[:-1].ravel(), node[:, :-1].ravel(), 5]
    other = np.r_[node[1:].ravel(), node[:, 1:].ravel(), 5]
    arcs = random.integers(2 * len(one), size=4 * len(one))
    costs = random.integers(0, 30, len(arcs)).astype(float)
    return side * side, np.r_[one, other][arcs], np.r_[other, one][arcs], costs


@pytest.mark.parametrize("searches", [0, 30, 60, 10**9])
@pytest.mark.parametrize(("rows", "columns"), [(150, 160), (90, 7), (1, 30)])
def test_costs_are_right_however_much_is_eliminated(searches, rows, columns):
    arcs, random = grid(searches), np.random.default_rng(rows)
    sources, targets = random.integers(arcs[0], size=rows), random.integers(arcs[0], size=columns)
    hierarchy = build_hierarchy(arc_matrix(*arcs), searches)
    assert (hierarchy.core == arcs[0]) == (searches == 0)
    found = engine.costs_between(hierarchy, sources, targets)
    assert np.array_equal(found, expected(*arcs, sources, targets))


@given(
    st.lists(st.tuples(st.integers(0, 11), st.integers(0, 11), st.integers(0, 4)), max_size=90),
    st.sampled_from([0, 20, 10**9]),
)
def test_any_small_graph(arcs, searches):
    tails, heads, costs = np.array(arcs, dtype=np.int64).reshape(-1, 3).T
    arcs, nodes = (12, tails, heads, costs.astype(float)), np.arange(12)
    found = engine.costs_between(build_hierarchy(arc_matrix(*arcs), searches), nodes, nodes)
    assert np.array_equal(found, expected(*arcs, nodes, nodes))


@pytest.mark.parametrize(("rows", "columns"), [(0, 3), (3, 0), (200, 9), (9, 200)])
def test_batches_cover_the_matrix_in_order(rows, columns, monkeypatch):
    monkeypatch.setattr(engine, "CELLS_A_BATCH", 500)
    arcs, sources, targets = grid(1), np.arange(rows), np.arange(columns) + 20
    whole, done = expected(*arcs, sources, targets), 0
    for some, cost in engine.cost_batches(arc_matrix(*arcs), sources, targets):
        assert some.start == done
        assert np.array_equal(cost, whole[some])
        done = some.stop
    assert done == rows
    assert np.array_equal(engine.cost_matrix(arc_matrix(*arcs), sources, targets), whole)


def test_memory_does_not_grow_with_the_rows(monkeypatch):
    monkeypatch.setattr(engine, "CELLS_A_BATCH", 50_000)
    matrix, peaks = arc_matrix(*grid(2)), []
    for rows in (1_000, 10_000):
        sources = np.arange(rows) % 256
        tracemalloc.start()
        for _ in engine.cost_batches(matrix, sources, np.arange(100)):
            pass
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.5 * peaks[0]


@pytest.mark.parametrize("limit", [0, 25, 80, np.inf])
def test_bounded_costs_include_the_limit_itself(limit, monkeypatch):
    monkeypatch.setattr(engine, "NEIGHBOURS", 20)
    arcs, random = grid(3), np.random.default_rng(3)
    sources, targets = random.integers(arcs[0], size=300), random.integers(arcs[0], size=70)
    space = np.column_stack(np.divmod(sources, 16)).astype(float)
    found, seen = np.full((300, 70), np.inf), []
    for block in engine.costs_within(arc_matrix(*arcs), sources, space, targets, limit):
        found[np.ix_(block.rows, block.nodes)] = block.cost
        seen += block.rows.tolist()
    whole = expected(*arcs, sources, targets)
    assert sorted(seen) == list(range(300))
    assert np.array_equal(found, np.where(whole <= limit, whole, np.inf))

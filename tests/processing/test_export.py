import re

import networkx as nx
import pytest

from pipkq_plugin.console import network_from_layer, to_networkx
from tests.reference.towns import town
from tests.support import ROOT, sample


def test_the_exported_graph_equals_the_reference():
    made = town(0)
    made.places, made.people = {}, []
    ours = to_networkx(
        network_from_layer(made.network_parameters()["ROADS"], direction_field="oneway")
    )
    assert nx.get_edge_attributes(ours, "cost") == pytest.approx(
        nx.get_edge_attributes(made.reference().graph, "cost"), abs=1e-4
    )


def test_the_console_example_in_the_docs_runs():
    example = re.search(
        r"## From the console.*?```python\n(.*?)```",
        (ROOT / "docs/scripting.md").read_text(encoding="utf-8"),
        re.DOTALL,
    )
    layers = sample(20)
    names = {"roads": layers["ROADS"], "cafes": layers["POIS"], "homes": layers["USERS"]}
    exec(example[1], names)
    assert names["ranking"].rank.tolist() == [1, 2, 3] * 20
    assert names["graph"].number_of_nodes() > 5000

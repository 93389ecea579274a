"""What `make generated` writes is current, and the guide to adding an algorithm works."""

import re

import pytest

from pipkq_plugin.core import jobs
from pipkq_plugin.processing.algorithm import Algorithm
from scripts import api_stub, reference
from tests.support import ROOT, Log, points


@pytest.mark.parametrize(
    ("script", "path"),
    [(reference, "docs/reference.md"), (api_stub, "pipkq_plugin/api/__init__.pyi")],
)
def test_it_is_current(script, path):
    assert (ROOT / path).read_text(encoding="utf-8") == script.render(), "run: make generated"


def test_the_guides_one_file_is_a_whole_algorithm(processing):
    guide = (ROOT / "docs/architecture.md").read_text(encoding="utf-8")
    module = {"__package__": jobs.__name__, "__name__": "count_places"}
    exec(re.search(r"```python\n(.*?)```", guide, re.DOTALL)[1], module)
    inputs = {"POIS": points(*[(0, 0)] * 7), "STEP": 2}
    assert processing.run(Algorithm(module["JOB"]).create(), inputs, feedback=Log()) == {"COUNT": 3}

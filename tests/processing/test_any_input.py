"""Whatever small input they get, the queries answer or refuse in one line."""

from hypothesis import given, settings
from hypothesis import strategies as st
from qgis.core import QgsProcessingException

from tests.core.privacy.checks import recording
from tests.support import layer, roads, rows, run

corners = st.tuples(*[st.sampled_from([0, 0.001, 50, 100, 900, 5000])] * 2)
cells = st.sampled_from(["yes", "no", None])
options = st.fixed_dictionaries(
    {},
    optional={
        "EPSILON": st.sampled_from([0.001, 5, 1e6]),
        "ALLOCATION": st.integers(0, 4),
        "GROUP_RADIUS": st.sampled_from([0, 1e7]),
        "MIN_GROUP_SIZE": st.sampled_from([2, 1000]),
        "MIN_SUPPORT": st.sampled_from([0, 1]),
        "MIN_CONFIDENCE": st.sampled_from([0, 1]),
        "MAX_COST": st.sampled_from([0, 60]),
        "TOLERANCE": st.just(60),
        "FRAGMENT_DISTANCE": st.sampled_from([0, 1e5]),
        "STRATEGY": st.just(2),
        "K": st.sampled_from([1, 1000]),
    },
)


@settings(max_examples=30)
@given(
    st.lists(
        st.tuples(
            st.lists(corners, min_size=2, max_size=4),
            st.sampled_from(["yes", "no", "-1"]),
            st.sampled_from([0, 3]),
        ),
        min_size=1,
        max_size=6,
    ),
    st.lists(st.tuples(corners, st.sampled_from([1, 2, None])), min_size=1, max_size=5),
    st.lists(st.tuples(corners, cells), min_size=1, max_size=12),
    options,
)
def test_the_queries_on_degenerate_inputs(lines, places, people, more):
    (shapes, ways, tolls), (spots, tastes), (homes, answers) = (
        zip(*each, strict=True) for each in (lines, places, people)
    )
    inputs = {
        "ROADS": roads(*shapes, oneway=ways, toll=tolls),
        "DIRECTION_FIELD": "oneway",
        "COST_FIELD": "toll",
        "POINT_TOLERANCE": 1e4,
        "POIS": layer("Point", spots, taste=tastes),
        "HIGHER_FIELDS": ["taste"],
        "USERS": layer("Point", homes, who=range(len(homes)), taste=answers),
        "USER_ID": "who",
        "DATASET_NAME": "any",
        "BUDGET_CAP": 1e12,
        **more,
    }
    try:
        exact = run("exactquery", ..., **inputs)
    except QgsProcessingException as error:
        assert str(error).startswith("ROADS: the layer holds no")
        return
    assert sum(rows(exact["CLUSTERS"], "size")) == len(homes)
    with recording():
        assert run("privatequery", ..., **inputs)["CLUSTERS"].featureCount() >= 1
    run("checkinputs", ..., **inputs)
    run("nearest", ..., **inputs, ORIGINS=inputs["USERS"])

"""The planning tools through Processing: against networkx on seeded towns, and on awkward input."""

import math
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
import shapely
from qgis.core import (
    QgsFeatureRequest,
    QgsProcessingContext,
    QgsProcessingOutputLayerDefinition,
    QgsProject,
    QgsRenderContext,
)

from pipkq_plugin.core.planning import pairs
from tests.reference.towns import DEGREES, town
from tests.support import (
    Log,
    algorithm,
    coordinates,
    layer,
    opened,
    output_names,
    points,
    refusal,
    roads,
    rows,
    run,
    save,
    street,
)

LIMITS = (450, 0.7, 9)  # by the town's strategy: metres, minutes and tolls


def reference_costs(place, origins, targets):
    """Return networkx's costs, shaped (origins, targets)."""
    network = place.reference(*origins, *targets)
    nodes = [network.node[each] for each in origins]
    found = [{} if node is None else network.costs_from(node) for node in nodes]
    costs = [[each.get(network.node[target], math.inf) for target in targets] for each in found]
    return np.round(costs, network.decimals)


def town_inputs(place):
    """Return parameters with places in the order of their ids, and the costs to those places."""
    ids, weights = sorted(place.places), [n % 4 for n in range(len(place.people))]
    spots = [place.places[n] for n in ids]
    parameters = place.network_parameters() | {
        "ORIGINS": points(*place.people, crs=DEGREES, people=weights),
        "POIS": points(*spots, crs=DEGREES, code=ids, beds=[n % 5 for n in ids]),
        "POI_ID": "code",
    }
    return parameters, np.array(ids), np.array(weights), reference_costs(place, place.people, spots)


def numbers(output, name, null=math.inf):
    return np.array([null if each is None else each for each in rows(output, name)])


def shapes(output):
    return shapely.from_wkb([bytes(f.geometry().asWkb()) for f in opened(output).getFeatures()])


def on_street(*xs, **columns):
    return points(*(None if x is None else (x, 0) for x in xs), **columns)


@pytest.mark.parametrize("seed", range(3))
def test_the_matrix_equals_networkx(seed, monkeypatch, tmp_path):
    monkeypatch.setattr(pairs, "PAIRS_A_BATCH", 60)
    given, ids, _, cost = town_inputs(town(seed))
    whole = run("odmatrix", OUTPUT=str(tmp_path / "matrix.gpkg"), **given)["OUTPUT"]
    every = [(origin + 1, place) for origin in range(len(cost)) for place in ids]
    assert rows(whole, "origin_id", "poi_id") == every
    assert numbers(whole, "cost") == pytest.approx(cost.ravel(), rel=1e-4, abs=2e-3)
    near = run("odmatrix", "OUTPUT", MAX_COST=LIMITS[seed], **given)["OUTPUT"]
    within = np.flatnonzero(cost <= LIMITS[seed])
    assert rows(near, "origin_id", "poi_id") == [every[row] for row in within]


@pytest.mark.parametrize("seed", range(3))
def test_access_equals_networkx(seed):
    given, ids, people, cost = town_inputs(town(seed))
    chosen = {"WEIGHT_FIELD": "people", "SUPPLY_FIELD": "beds", "MAX_COST": LIMITS[seed]}
    found = run("access", ..., **given, **chosen)
    near = cost <= LIMITS[seed]
    share = (ids % 5) / np.where(people @ near > 0, people @ near, np.inf)
    assert numbers(found["OUTPUT"], "reach", 0) == pytest.approx(near @ (ids % 5))
    assert numbers(found["OUTPUT"], "score", 0) == pytest.approx(near @ share)
    assert numbers(found["OUTPUT"], "cost") == pytest.approx(cost.min(axis=1), 1e-4, 2e-3)
    nearest = np.where(np.isinf(cost).all(axis=1), -1, ids[cost.argmin(axis=1)])
    assert numbers(found["OUTPUT"], "poi_id", -1).tolist() == nearest.tolist()
    assert rows(found["PLACES"], "poi_id", "people") == [
        (n, people[nearest == n].sum()) for n in ids
    ]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("goal", [0, 1])
def test_the_sites_are_the_best_of_all_choices(seed, goal):
    place = town(seed, places=14, people=30)
    given, ids, people, cost = town_inputs(place)
    old, new = ([place.places[n] for n in some] for some in (ids[:2], ids[2:]))
    given |= {"POIS": points(*old, crs=DEGREES), "POI_ID": None, "WEIGHT_FIELD": "people"}
    given |= {"CANDIDATES": points(*new, crs=DEGREES), "MAX_COST": LIMITS[seed]}
    found = run("choosesites", ..., COUNT=3, GOAL=goal, **given)

    def outcome(sites):
        paid = cost[:, [0, 1, *sites]].min(axis=1)
        way = np.isfinite(paid)
        return people[~way].sum(), people[way] @ paid[way], people[paid <= LIMITS[seed]].sum()

    every = [outcome(sites) for sites in combinations(range(2, 14), 3)]
    ours = outcome(np.array(rows(found["SITES"], "site_id")) + 1)
    assert (found["UNREACHED"], found["TOTAL_COST"], found["COVERED"]) == pytest.approx(ours, 1e-4)
    if goal:
        assert ours[2] == max(each[2] for each in every)
    else:
        assert ours[:2] == pytest.approx(min(every)[:2], 1e-4)
    assert found["GAP"] == 0
    assigned = rows(found["ASSIGNED"], "site_id")
    for site, load in rows(found["SITES"], "site_id", "people"):
        assert load == sum(n for n, own in zip(people, assigned, strict=True) if own == site)


@pytest.mark.parametrize(("seed", "travel"), [(0, 0), (1, 1), (2, 0)])
def test_bands_equal_networkx(seed, travel):
    place, random = town(seed, places=6), np.random.default_rng(seed)
    lines = shapely.linestrings([road.points[:2] for road in place.roads]).repeat(4)
    probes = shapely.line_interpolate_point(
        lines, random.uniform(0.05, 0.95, len(lines)), normalized=True
    )
    xy, ids = [(each.x, each.y) for each in probes], sorted(place.places)
    # Every point attaches to its very own road, fragment or not.
    network = place.reference
    place.reference = lambda *extra: type(network())(place.roads, extra, 300, 0, network().decimals)
    spots = [place.places[n] for n in ids]
    cost = reference_costs(place, spots, xy) if travel else reference_costs(place, xy, spots).T
    breaks = LIMITS[seed] * np.array([0.55, 1.05])
    given = town_inputs(place)[0] | {"BREAKS": f"{breaks[0]},{breaks[1]}", "FRAGMENT_DISTANCE": 0}
    del given["ORIGINS"]
    found = run("serviceareas", ..., TRAVEL=travel, **given)
    overlap = {}
    for name in ("LINES", "AREAS"):
        bands = rows(found[name], "poi_id", "from_cost", "to_cost")
        within = np.array([((low or -1) < cost) & (cost <= high) for _, low, high in bands])
        within = within[np.arange(len(bands)), [ids.index(band[0]) for band in bands]]
        assert within.sum() == (cost <= breaks[1]).sum() > 50
        inside = shapely.dwithin(shapes(found[name])[:, None], probes, 1e-10)
        overlap[name] = (inside & within).sum() / (inside | within).sum()
    assert overlap["LINES"] == 1
    assert overlap["AREAS"] >= 0.95
    assert shapely.is_valid(shapes(found["AREAS"])).all()


def band_lengths(**given):
    found = run("serviceareas", ..., **{"ROADS": street(), "POIS": on_street(5000)} | given)
    assert rows(found["AREAS"], "poi_id", "to_cost") == rows(found["LINES"], "poi_id", "to_cost")
    lengths = shapely.length(shapes(found["LINES"])).round(1).tolist()
    return list(zip(rows(found["LINES"], "poi_id", "from_cost", "to_cost"), lengths, strict=True))


@pytest.mark.parametrize("text", ["300,100.5", "0, 100.5, 300, 300,", "100,5; 300", "100.5 300"])
def test_breaks_in_any_order_and_spelling(text):
    assert band_lengths(BREAKS=text) == [((1, 0, 100.5), 201), ((1, 100.5, 300), 399)]


@pytest.mark.parametrize("text", ["-5,10", "five", "0", "1,000,2,000", "nan", "1,500; 2,500"])
def test_breaks_that_cannot_be_read(text):
    assert "BREAKS" in refusal("serviceareas", ROADS=street(), POIS=on_street(0), BREAKS=text)


def test_the_default_breaks_follow_the_unit_and_minutes_as_metres_are_doubted():
    assert [band[2] for band, _ in band_lengths()] == [400, 800, 1200]
    assert band_lengths(STRATEGY=1, DEFAULT_SPEED=6)[-1] == ((1, 10, 15), 1000)
    band_lengths(BREAKS="5,10,15", log=(log := Log()))
    assert "15 is read as metres" in str(log)


def test_merged_bands_go_by_the_nearest_place():
    found = band_lengths(POIS=on_street(5000, 5300), BREAKS="100,200", MERGE=True)
    assert found == [((None, 0, 100), 400), ((None, 100, 200), 300)]


SQUARE = [[(0, 0), (500, 0)], [(500, 0), (500, 500)], [(500, 0), (900, 0), (900, 500), (500, 500)]]


@pytest.mark.parametrize(
    ("rule", "cost"),
    [
        ({}, 800),
        ({"TURNS": [(450, 0), (500, 0), (500, 50)]}, 2000),
        ({"BARRIERS": [(490, 100), (510, 100)]}, 2000),
        ({"MODE": 1}, 800),
        ({"MODE": 3}, 2000),
    ],
)
def test_every_tool_heeds_turns_barriers_and_modes(rule, cost):
    given = {name: value if name == "MODE" else roads(value) for name, value in rule.items()}
    tags = {"highway": ["residential", "footway", "residential"]} if "MODE" in rule else {}
    given |= {"ROADS": roads(*SQUARE, **tags), "STRATEGY": 0}
    # A car attaches to the nearest road that it may use, which is the corner beyond the footway.
    cost -= 200 * (rule.get("MODE") == 3)
    home, place = points((0, 0)), points((500, 300))
    for name in ("odmatrix", "access"):
        found = run(name, "OUTPUT", ORIGINS=home, POIS=place, **given)
        assert rows(found["OUTPUT"], "cost") == pytest.approx([cost], abs=0.01)
    for limit, reach in ((cost - 1, 0), (cost + 1, 1)):
        found = run("access", "OUTPUT", ORIGINS=home, POIS=place, MAX_COST=limit, **given)
        assert rows(found["OUTPUT"], "reach") == [reach]
    found = run("choosesites", ORIGINS=home, CANDIDATES=place, **given)
    assert found["TOTAL_COST"] == pytest.approx(cost, abs=0.01)
    found = run("serviceareas", ..., POIS=place, BREAKS=f"{cost - 100},{cost + 100}", **given)
    for name in ("AREAS", "LINES"):
        at = shapely.points([(110, 0), (90, 0)])
        assert shapely.dwithin(shapes(found[name])[:, None], at, 0.01).tolist() == [
            [True, False],
            [False, True],
        ]


@pytest.mark.parametrize("name", ["access", "choosesites"])
@pytest.mark.parametrize(
    ("people", "fault"),
    [([1, -2], "negative"), ([1.0, None], "no number"), (["3", "many"], "many")],
)
def test_weights_that_are_not_people(name, people, fault):
    given = {"ROADS": street(), "ORIGINS": on_street(0, 9, n=people), "POIS": on_street(5)}
    message = refusal(name, WEIGHT_FIELD="n", **given)
    assert "WEIGHT_FIELD" in message
    assert fault in message


@pytest.mark.parametrize(
    ("name", "given", "blamed"),
    [
        ("choosesites", {"COUNT": 3}, "COUNT"),
        ("choosesites", {"COUNT": 2, "CANDIDATES": [(1, 0), (1, 5000)]}, "COUNT"),
        ("choosesites", {"GOAL": 1}, "MAX_COST"),
        ("choosesites", {"WEIGHT_FIELD": "none"}, "WEIGHT_FIELD"),
        ("access", {"DECAY": 2}, "MAX_COST"),
        ("access", {"SUPPLY_FIELD": "beds"}, "SUPPLY_FIELD"),
        ("access", {"ORIGINS": [(0, 9000)]}, "ORIGINS"),
        ("access", {"ORIGINS": []}, "ORIGINS"),
    ],
)
def test_questions_without_an_answer(name, given, blamed):
    given = {key: points(*v) if isinstance(v, list) else v for key, v in given.items()}
    usual = {"ROADS": street(), "ORIGINS": on_street(0, none=[0]), "POIS": on_street(5, beds=[-1])}
    assert blamed in refusal(name, **usual | given).partition(":")[0]


def test_a_matrix_past_the_limit_is_refused_unless_few_pairs_are_near():
    many = on_street(*range(10_001))
    given = {"ROADS": street(), "ORIGINS": many, "POIS": many}
    assert "100,020,001 rows" in refusal("odmatrix", **given)
    assert "100,000,000" in refusal("odmatrix", MAX_COST=20_000, **given)
    near = rows(run("odmatrix", "OUTPUT", MAX_COST=1.5, **given)["OUTPUT"], "origin_id", "poi_id")
    assert len(set(near)) == len(near) == 3 * 10_001 - 2
    assert all(abs(origin - place) <= 1 for origin, place in near)


def test_nobody_is_dropped_silently():
    homes = points((100, 0), (100, 3000), (100, 9000), None, people=[1, 20, 300, 4000])
    given = {"ROADS": roads([(0, 0), (900, 0)], [(0, 3000), (900, 3000)]), "ORIGINS": homes}
    log, place = Log(), on_street(400)
    found = run("choosesites", ..., WEIGHT_FIELD="people", CANDIDATES=place, log=log, **given)
    assert (found["TOTAL_COST"], found["COVERED"], found["UNREACHED"]) == (300, 1, 4320)
    assert sorted(rows(found["UNMATCHED"], "source_id")) == ["2", "3", "4"]
    assert rows(found["ASSIGNED"], "site_id", "cost") == [(1, 300), *[(None, None)] * 3]
    for text in (str(log), Path(found["REPORT"]).read_text(encoding="utf-8")):
        assert "4,320 of 4,321 people" in text
    found = run("access", ..., POIS=place, MAX_COST=100, **given)
    assert rows(found["OUTPUT"], "poi_id", "cost", "score") == [
        (1, 300, 0),
        (None, None, 0),
        *[(None, None, None)] * 2,
    ]
    assert rows(run("odmatrix", ..., POIS=place, **given)["OUTPUT"], "cost") == [300, *[None] * 3]


def test_junctions_are_offered_and_the_report_ranks_them():
    stubs = [[(x, 0), (x, 100)] for x in (1000, 2000, 3000)]
    given = {
        "ROADS": roads([(x, 0) for x in range(0, 5000, 1000)], *stubs),
        "ORIGINS": on_street(1000, 3000, people=[5, 3]),
        "POIS": on_street(0),
    }
    found = run("choosesites", ..., WEIGHT_FIELD="people", COUNT=2, **given)
    assert shapely.get_x(shapes(found["SITES"])) == pytest.approx([3000, 1000], abs=0.01)
    assert numbers(found["SITES"], "gain") == pytest.approx([9000, 5000], abs=0.1)
    page = Path(found["REPORT"]).read_text(encoding="utf-8")
    assert "no other choice among the 8 junctions offered has a lower total cost." in page
    assert "the mean trip is 1,750 m" in page
    assert "<svg" in page


def test_polygons_keep_their_shape_ids_their_type_and_outputs_their_label(tmp_path):
    block = "Polygon ((0 0, 200 0, 200 50, 0 50, 0 0))"
    given = {"ROADS": street(), "ORIGINS": layer("Polygon", [block], code=["007"])}
    given |= {"POIS": save(on_street(400, code=["<b>"]), tmp_path / "p.gpkg"), "POI_ID": "code"}
    output = run("access", "OUTPUT", ORIGIN_ID="code", **given)["OUTPUT"]
    assert rows(output, "origin_id", "poi_id", "cost") == [("007", "<b>", 300)]
    assert shapes(output)[0].area == 10_000
    assert "confidential" in output.metadata().abstract()


def legend_of(name, output, **given):
    """Load an output as the desktop does, and return the legend's label for each feature."""
    loading, context = QgsProcessingContext(), QgsRenderContext()
    given[output] = QgsProcessingOutputLayerDefinition("TEMPORARY_OUTPUT", QgsProject.instance())
    found, _ = algorithm(name).run(given, loading, Log())
    loaded = loading.getMapLayer(found[output])
    styler = loading.layerToLoadOnCompletionDetails(found[output]).postProcessor()
    styler.postProcessLayer(loaded, loading, Log())
    renderer = loaded.renderer()
    labels = {item.ruleKey(): item.label() for item in renderer.legendSymbolItems()}
    renderer.startRender(context, loaded.fields())
    drawn = []
    for feature in loaded.getFeatures():
        context.expressionContext().setFeature(feature)
        keys = renderer.legendKeysForFeature(feature, context) & labels.keys()
        drawn.append(" and ".join(labels[key] for key in keys))
    renderer.stopRender(context)
    return drawn


def test_the_maps_say_who_is_underserved_and_who_goes_where():
    homes = on_street(0, 3000, 9000, None, people=[1, 9, 0, 1])
    given = {"ROADS": street(), "ORIGINS": homes, "WEIGHT_FIELD": "people"}
    assert legend_of("access", "OUTPUT", POIS=on_street(10, 3100), MAX_COST=500, **given) == [
        "Over 1.5 times the average",
        "Below average",
        "No supply within 500 m by road",
        "No way to a place",
    ]
    assert legend_of("access", "OUTPUT", POIS=on_street(10, 3100), **given)[:3] == [
        "Up to 46 m by road",
        "Up to 140 m by road",
        "Nearest is over 180 m by road",
    ]
    new = legend_of(
        "choosesites", "ASSIGNED", POIS=on_street(10), CANDIDATES=on_street(3100), **given
    )
    assert new == ["To no new site", "To new site 1", "To new site 1", "To no new site"]
    bands = legend_of("serviceareas", "AREAS", ROADS=street(), POIS=on_street(10), BREAKS="100,250")
    assert bands == ["0 to 100 m by road", "100 to 250 m by road"]


@pytest.mark.parametrize("name", ["odmatrix", "serviceareas", "access", "choosesites"])
@pytest.mark.parametrize("percent", [10, 50])
def test_a_cancelled_run_never_reports_success(name, percent):
    log, given = Log(), {"ROADS": street(), "ORIGINS": on_street(0), "POIS": on_street(5)}
    log.progressChanged.connect(lambda done: done > percent and log.cancel())
    outputs = dict.fromkeys(output_names(name), "TEMPORARY_OUTPUT")
    _, succeeded = algorithm(name).run(given | outputs, QgsProcessingContext(), log)
    assert log.isCanceled()
    assert not succeeded


def test_tables_of_longitude_and_latitude_give_points(tmp_path):
    homes, plots = tmp_path / "homes.csv", tmp_path / "plots.csv"
    homes.write_text("lon,lat,people\n25.001,60,12\n25.009,60,3\n,,\n", encoding="utf-8")
    plots.write_text("name,lon,lat\nwest,25.002,60\neast,25.008,60\n", encoding="utf-8")
    given = {"ROADS": street(), "ORIGINS": str(homes), "WEIGHT_FIELD": "people"}
    chosen = run("choosesites", ..., CANDIDATES=str(plots), CANDIDATE_ID="name", **given)
    assert rows(chosen["SITES"], "site_id", "people") == [("west", 15)]
    for output in (chosen["ASSIGNED"], run("access", ..., POIS=str(plots), **given)["OUTPUT"]):
        assert coordinates(output.materialize(QgsFeatureRequest().setLimit(2))) == [
            (25.001, 60),
            (25.009, 60),
        ]

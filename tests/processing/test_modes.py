"""Modes, turns and barriers through Processing, on OpenStreetMap files and on plain layers."""

import math
import sys
from pathlib import Path

import pytest
from qgis.core import QgsRenderContext

from pipkq_plugin.core.runs.outputs import Look
from pipkq_plugin.layers.styles import apply_style
from tests.support import (
    METRES,
    Log,
    cost,
    layer,
    move,
    opened,
    points,
    refusal,
    reproject,
    roads,
    rows,
    run,
    save,
)

WALK, BIKE, CAR, AS_DRAWN = range(1, 5)
STREET = "highway=residential"
#  d---e---f    Streets of 100 m a side. A test adds its own line from a to b, or tags a node.
#  |   |   |
#  a   b---c
NODES = {"a": (0, 0), "b": (100, 0), "c": (200, 0), "m": (50, 0)}
NODES |= {"d": (0, 100), "e": (100, 100), "f": (200, 100)}
TOWN = {"ade": STREET, "ef": STREET, "eb": STREET, "bcf": STREET}


def osm_file(folder, ways, nodes=(), restrictions=()):
    """Write the town with more ways. A restriction is its tags, from way, via node and to way."""

    def tags(text):
        return "".join('<tag k="{}" v="{}"/>'.format(*each.split("=")) for each in text.split())

    ways, parts = TOWN | ways, []
    way_id = {name: number for number, name in enumerate(ways, 1)}
    for name, xy in NODES.items():
        lon, lat = move(xy, METRES, "EPSG:4326")
        own = tags(dict(nodes).get(name, ""))
        parts.append(f'<node id="{ord(name)}" lon="{lon:.7f}" lat="{lat:.7f}">{own}</node>')
    for name, text in ways.items():
        members = "".join(f'<nd ref="{ord(node)}"/>' for node in name)
        parts.append(f'<way id="{way_id[name]}">{members}{tags(text)}</way>')
    for number, (text, start, via, end) in enumerate(restrictions, 1):
        parts.append(
            f'<relation id="{number}"><member type="way" role="to" ref="{way_id.get(end, 99)}"/>'
            f'<member type="node" role="via" ref="{ord(via)}"/>'
            f'<member type="way" role="from" ref="{way_id[start]}"/>'
            f"{tags(f'type=restriction {text}')}</relation>"
        )
    path = folder / "town.osm"
    path.write_text('<?xml version="1.0"?>\n<osm version="0.6">\n' + "\n".join(parts) + "</osm>")
    return str(path)


def trip(source, start="a", end="b", **parameters):
    """Return a cost to compare, allowing for the centimetre to which the file is rounded."""
    found = cost(source, NODES[start], NODES[end], METRES, **parameters)
    return pytest.approx(found, rel=1e-3)


@pytest.mark.parametrize(
    ("ways", "nodes", "walk_bike_car"),
    [
        ({"ab": "waterway=river"}, {}, [300, 300, 300]),
        ({"ab": "highway=footway"}, {}, [100, 300, 300]),
        ({"ba": f"{STREET} oneway=yes oneway:bicycle=no"}, {}, [100, 100, 300]),
        ({"amb": STREET}, {"m": "barrier=bollard"}, [100, 100, 300]),
        ({"abea": "highway=pedestrian area=yes"}, {}, [100, 300, 300]),
    ],
)
def test_a_file_by_its_bare_path_and_its_prepared_roads(tmp_path, ways, nodes, walk_bike_car):
    path = osm_file(tmp_path, ways, nodes)
    for mode, metres in zip((WALK, BIKE, CAR), walk_bike_car, strict=True):
        prepared = run(
            "preparenetwork", ROADS=path, MODE=mode, OUTPUT=str(tmp_path / f"{mode}.shp")
        )
        assert trip(path, MODE=mode) == metres
        assert trip(prepared["OUTPUT"]) == metres
        minutes = cost(path, NODES["a"], NODES["b"], METRES, MODE=mode, STRATEGY=1)
        assert trip(prepared["OUTPUT"], STRATEGY=1) == minutes


def test_tolerance_does_not_open_a_bollard(tmp_path):
    path = osm_file(tmp_path, {"amb": STREET}, {"m": "barrier=bollard"})
    assert trip(path, MODE=CAR, TOLERANCE=2) == 300


def test_tags_without_a_mode_stop_the_run(tmp_path):
    path = osm_file(tmp_path, {"ab": "waterway=river"})
    assert "choose walk (1), bike (2) or car (3)" in refusal(
        "voronoi", ROADS=path, POIS=points((0, 0))
    )
    assert trip(path, MODE=AS_DRAWN) == 100


def test_minutes_count_limits_junctions_lights_and_timetables(tmp_path):
    """At 80% of 45 km/h, 100 m take 10 s. A junction's 1.5 s are spread from e to b."""
    path = osm_file(tmp_path, {"amb": f"{STREET} maxspeed=45"}, {"m": "highway=traffic_signals"})
    assert trip(path, MODE=CAR, STRATEGY=1) == (10 + 2 + 1.5 / 3) / 60
    ferry = roads([(0, 0), (100, 0)], other_tags=['"route"=>"ferry","duration"=>"00:07"'])
    assert trip(ferry, MODE=WALK, STRATEGY=1, OWN_SPEED=3) == 7


def test_a_home_above_a_tunnel_takes_the_street():
    lines = roads(
        [(0, 0), (100, 0)],
        [(0, 0), (0, 30), (100, 30), (100, 0)],
        highway=["primary"] * 2,
        tunnel=["yes", None],
    )
    assert cost(lines, (50, 5), (0, 0), MODE=CAR) == 80


def test_edits_to_prepared_roads_count_and_their_mode_is_kept(tmp_path):
    prepared = run("preparenetwork", "OUTPUT", ROADS=osm_file(tmp_path, {"ab": STREET}), MODE=CAR)
    prepared, field = prepared["OUTPUT"], prepared["OUTPUT"].fields().indexOf("direction")
    for code, there, back in ("TF", 300, 100), ("N", 300, 300):
        prepared.dataProvider().changeAttributeValues({5: {field: code}})
        assert [trip(prepared), trip(prepared, "b", "a", MODE=CAR)] == [there, back]
    message = refusal("voronoi", ROADS=prepared, POIS=points((0, 0)), MODE=WALK)
    assert "prepared for the mode 'car'" in message
    again = run("preparenetwork", "OUTPUT", ROADS=prepared)["OUTPUT"]
    assert (again.fields().names(), len(again)) == (prepared.fields().names(), 4)


def test_what_a_mode_drops_is_mapped_and_reported(tmp_path):
    path = osm_file(tmp_path, {"ab": "waterway=river", "ae": f"{STREET} access=private"})
    dropped = run("preparenetwork", "DROPPED", ROADS=path, MODE=CAR)["DROPPED"]
    assert rows(dropped, "road_id", "reason") == [
        (5, "not a road (waterway)"),
        (6, "access=private"),
    ]
    report = Path(run("checkinputs", "REPORT", ROADS=path, MODE=CAR)["REPORT"]).read_text()
    assert "lines not used by car" in report
    assert "<td>access=private</td><td>1</td>" in report
    footway = roads([(0, 0), (9, 0)], highway=["footway"])
    assert "no open line for travel by car: highway=footway 1" in refusal(
        "preparenetwork", ROADS=footway, MODE=CAR
    )


@pytest.mark.parametrize("rule", [("no_right_turn", "eb"), ("only_straight_on", "ef")])
def test_a_files_turn_restrictions_are_found_and_obeyed(tmp_path, rule):
    log, kind = Log(), rule[0].split("_")[0]
    restrictions = [
        (f"restriction={rule[0]} except=bicycle", "ade", "e", rule[1]),
        ("restriction=no_left_turn", "ef", "f", "clipped off"),
    ]
    path = osm_file(tmp_path, {}, restrictions=restrictions)
    turns = run("preparenetwork", ..., ROADS=path, MODE=CAR, log=log)["TURNS_FOUND"]
    assert rows(turns, "kind", "osm_id") == [(kind, 1)]
    assert "not in the file): relations 2" in str(log)
    assert trip(path, MODE=CAR, TURNS=reproject(turns, "EPSG:3857")) == 500
    copy = save(opened(f"{path}|layername=lines"), tmp_path / "copy.gpkg")
    for mode, count in (CAR, 1), (BIKE, 0):
        found = run("preparenetwork", ..., ROADS=copy, MODE=mode, TURNS_FILE=path)
        assert len(found["TURNS_FOUND"]) == count


def test_without_pyosmium_asking_for_turns_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "osmium", None)
    given = {"ROADS": osm_file(tmp_path, {}), "MODE": CAR}
    assert "pip install osmium" in refusal("preparenetwork", **given)
    assert len(run("preparenetwork", "OUTPUT", **given)["OUTPUT"]) == 4


@pytest.mark.parametrize(
    ("kind", "shape"),
    [
        ("Point", (100, 50)),
        ("LineString", [(90, 50), (110, 50)]),
        ("Polygon", "Polygon ((90 40, 110 40, 110 60, 90 40))"),
    ],
)
def test_barriers_in_another_crs(tmp_path, kind, shape):
    barriers = reproject(layer(kind, [shape]), "EPSG:3067")
    assert trip(osm_file(tmp_path, {}), MODE=WALK, BARRIERS=barriers) == 500


def test_turns_and_barriers_that_match_no_road_are_listed(tmp_path):
    log = Log()
    given = {
        "ROADS": osm_file(tmp_path, {}),
        "MODE": CAR,
        "TURNS": roads([(500, 0), (600, 0), (600, 90)], None),
        "BARRIERS": points((200, 50), (900, 900)),
    }
    ends = {"ORIGINS": points(NODES["a"]), "POIS": points(NODES["b"])}
    listed = [("BARRIERS", "2"), ("TURNS", "1"), ("TURNS", "2")]
    unmatched = run("nearest", "UNMATCHED", **given, **ends, log=log)["UNMATCHED"]
    problems = run("checkinputs", "PROBLEMS", **given)["PROBLEMS"]
    assert "BARRIERS: 1 left out" in str(log)
    for found in (unmatched, problems):
        assert sorted(each for each in rows(found, "layer", "source_id") if each[1]) == listed


def test_pgrouting_costs():
    lines = roads([(0, 0), (100, 0)], cost=[-1.0], reverse_cost=[4.0], other=[9.0])
    given = {"STRATEGY": 2, "COST_FIELD": "cost"}
    assert [trip(lines, **given), trip(lines, "b", "a", **given)] == [math.inf, 4]
    assert trip(lines, "b", "a", **given, REVERSE_COST_FIELD="other") == 9


def test_the_style_gives_each_road_its_speed_and_each_one_way_road_an_arrow():
    lines = roads(
        [(0, 0), (9, 0)], [(9, 0), (9, 9)], highway=["motorway", "service"], oneway=["-1", None]
    )
    prepared = run("preparenetwork", "OUTPUT", ROADS=lines, MODE=CAR)["OUTPUT"]
    apply_style(prepared, "prepared_roads", Look(facts={"manner": "by car"}))
    root, context = prepared.renderer().rootRule(), QgsRenderContext()
    context.expressionContext().setFields(prepared.fields())
    labels = []
    for feature in prepared.getFeatures():
        context.expressionContext().setFeature(feature)
        labels.append(
            [rule.label() for rule in root.children() if rule.isFilterOK(feature, context)]
        )
    assert labels == [["80 km/h or more by car", "One way, back"], ["0 to 20 km/h by car"]]


def test_the_sample_is_for_walkers_unless_asked_otherwise():
    walking, driving = (run("sampledata", "ROADS", MODE=mode)["ROADS"] for mode in (0, CAR))
    assert set(rows(walking, "mode", "direction")) == {("walk", "B")}
    assert "footway" in set(rows(walking, "class")) - set(rows(driving, "class"))


def test_a_file_that_is_cut_short_is_refused(tmp_path):
    path = Path(osm_file(tmp_path, {"ab": STREET}))
    path.write_text(path.read_text().split('<way id="5">')[0] + '<way id="5"><nd re')
    assert refusal("voronoi", ROADS=str(path), POIS=points((0, 0)), MODE=CAR).startswith("ROADS")

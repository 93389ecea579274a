"""Replay and audit of the private algorithms, through Processing, with planted faults."""

import itertools
import random
import re
from fractions import Fraction
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import shapely
from qgis.core import (
    QgsMapLayer,
    QgsProcessingContext,
    QgsProcessingOutputLayerDefinition,
    QgsProject,
)
from qgis.PyQt.QtXml import QDomDocument

from pipkq_plugin.core import pipeline
from pipkq_plugin.core.inputs import users
from pipkq_plugin.core.jobs import private_population, private_query
from pipkq_plugin.core.privacy import gate
from pipkq_plugin.core.privacy.gate import Gate
from pipkq_plugin.core.privacy.population import populate
from tests.core.privacy.checks import (
    PrivacyViolation,
    audited_epsilon,
    check_replay,
    fits_discrete_laplace,
    recording,
    replaying,
)
from tests.support import Log, algorithm, contents, layer, opened, output_names, points, roads

NAMES = itertools.count()
COLUMNS = ("who", "taste", "price", "distance", "top")
EPSILON = 4.0


def crowd(count):
    dice = random.Random(count)
    cell = ["yes", "yes", "no", None]
    return [
        (
            (dice.uniform(0, 3000), dice.choice([0, 500, 1000]) + 9),
            f"u{n}",
            *dice.choices(cell, k=3),
            dice.choice(["taste", "price", None]),
        )
        for n in range(count)
    ]


def written(name, folder, **parameters):
    """Run with every output on, and return all that a reader of the files and project would get."""
    context, project, log = QgsProcessingContext(), QgsProject(), Log()
    context.setProject(project)
    folder = folder / str(next(NAMES))
    folder.mkdir()
    for output in output_names(name):
        path = str(folder / f"{output}.gpkg")
        parameters[output] = (
            str(folder / "report.html")
            if output == "REPORT"
            else QgsProcessingOutputLayerDefinition(path, project)
        )
    results, succeeded = algorithm(name).run(
        parameters | {"DATASET_NAME": str(folder)}, context, log, catchExceptions=False
    )
    assert succeeded
    seen = {
        "REPORT": Path(results.pop("REPORT")).read_text(encoding="utf-8"),
        "EPSILON_TOTAL": results.pop("EPSILON_TOTAL"),
    }
    if "PAGE" in parameters:
        seen["PAGE"] = Path(results.pop("PAGE")).read_bytes()
    for output, path in results.items():
        loaded, style = opened(path), QDomDocument()
        details = context.layerToLoadOnCompletionDetails(path)
        details.postProcessor().postProcessLayer(loaded, context, log)
        parts = QgsMapLayer.StyleCategory
        loaded.exportNamedStyle(style, categories=parts.Symbology | parts.Labeling | parts.Fields)
        assert "differential privacy" in loaded.metadata().abstract()
        ids = [feature.id() for feature in loaded.getFeatures()]
        seen[output] = (
            contents(loaded),
            ids,
            details.name,
            loaded.metadata().abstract(),
            loaded.extent().toString(),
            canonical(style.toString()),
        )
    assert set(seen) - {"PAGE"} == {*output_names(name), "EPSILON_TOTAL"}
    return seen


def canonical(xml):
    """Drop the random ids that QGIS gives to symbols, and fix the order of attributes."""
    return ElementTree.canonicalize(re.sub(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", "", xml))


def town():
    lines = [[(x, y) for x in range(0, 3001, 500)] for y in (0, 500, 1000)]
    lines += [[(x, y) for y in (0, 500, 1000)] for x in (0, 1500, 3000)]
    return roads(*lines, [(3000, 0), (9000, 0)], [(0, 5000), (900, 5000)])


def cafes():
    return points(
        *((x, y) for x in (200, 1400, 2600, 8000) for y in (0, 500)),
        taste=[3, 1, 4, 1, 5, 2, 2, 4],
        price=[2, 7, 1, 8, 2, 8, 1, 3],
    )


def wards():
    """Three that share borders, and two more that overlap them and each other."""
    spans = [(-9, 1000), (1000, 2000), (2000, 9900), (-9, 2000), (-5, 500)]
    return layer("Polygon", [shapely.box(a, -100, b, 1100).wkt for a, b in spans])


ITEMS = {"PREFERENCE_FIELDS": ["taste", "price"], "KEY_FIELD": "top"}
CRITERIA = {"HIGHER_FIELDS": ["taste"], "LOWER_FIELDS": ["price"], "KEY_FIELD": "top", "K": 2}
RELEASES = {
    "query": ("privatequery", lambda: {"ROADS": town(), "POIS": cafes(), **CRITERIA}),
    "population": ("privatepopulation", lambda: {"ROADS": town(), **ITEMS}),
    "positions": ("privatepopulation", lambda: {"ROADS": town()}),
    "wards": ("privatecounts", lambda: {"ZONES": wards(), **ITEMS}),
    "catchments": ("privatecounts", lambda: {"ROADS": town(), "POIS": cafes(), **ITEMS}),
}
each_algorithm = pytest.mark.parametrize("release", ["query", "population", "wards"])


@pytest.fixture
def release():
    return "query"


@pytest.fixture
def publish(tmp_path, release):
    name, public = RELEASES[release]

    def run(people, **options):
        shapes, *columns = zip(*people, strict=True) if people else [[]] * 6
        table = layer("Point", shapes, **dict(zip(COLUMNS, columns, strict=True)))
        private = {"USERS": table, "USER_ID": "who", "EPSILON": EPSILON}
        return written(name, tmp_path, **public() | private | options)

    return run


EVERYTHING = ((20, 1000), "new", "yes", "yes", "yes", "price")
MANY_ROWS = [((100 * n, 0), "new", "yes", "no", None, "taste") for n in range(25)]
NEIGHBOURS = {
    "none against one": (0, [EVERYTHING]),
    "a remote user": (400, [((9000, 0), "new", None, "yes", None, None)]),
    "a user alone on an island": (400, [((10, 5000), "new", "no", None, "no", "distance")]),
    "a user off the map": (400, [((900_000, 0), "new", "yes", None, None, None)]),
    "a user who states everything": (400, [EVERYTHING]),
    "many rows with one id": (400, MANY_ROWS),
    "many rows without an id": (400, [((5, 5), None, "yes", "yes", None, None)] * 500),
    "no geometry": (400, [(None, "new", "yes", None, None, None)]),
    "a broken geometry": (400, [("Point (1e300 -1e300)", "new", "yes", None, None, None)]),
    "unreadable cells": (400, [((5, 5), "new", "<b>", "4", "yes", "tast")]),
}


@pytest.mark.parametrize("case", NEIGHBOURS)
@each_algorithm
def test_replay(publish, case):
    count, extra = NEIGHBOURS[case]
    check_replay(publish, crowd(count), extra + crowd(count)[::-1], EPSILON)


@pytest.mark.parametrize("release", RELEASES)
def test_the_replay_sees_a_person_spend_most_of_epsilon_and_no_more(publish):
    assert check_replay(publish, crowd(300), [*crowd(300), EVERYTHING], EPSILON) > 0.7 * EPSILON


@pytest.mark.parametrize("release", ["query", "population"])
def test_replay_without_declared_priorities(publish):
    check_replay(
        lambda people: publish(people, KEY_FIELD=None),
        crowd(300),
        [*crowd(300), EVERYTHING],
        EPSILON,
    )


def test_replay_of_the_finished_page(publish, tmp_path):
    check_replay(
        lambda people: publish(people, PAGE=str(tmp_path / f"{next(NAMES)}.png")),
        crowd(300),
        [*crowd(300), EVERYTHING],
        EPSILON,
    )


def test_replay_with_a_rule_at_its_threshold(publish):
    ticks = [((10 * n, 0), f"u{n}", "x", "x" if n < 100 else None, None, None) for n in range(200)]
    one_more = ((0, 0), "new", "x", None, None, None)
    check_replay(
        lambda people: publish(people, MIN_SUPPORT=0.5), ticks, [*ticks, one_more], EPSILON
    )


@pytest.mark.parametrize("allocation", range(5))
def test_replay_of_each_allocation(publish, allocation):
    loss = check_replay(
        lambda people: publish(people, ALLOCATION=allocation),
        crowd(300),
        [*crowd(300), EVERYTHING],
        EPSILON,
    )
    assert loss > 0.7 * EPSILON  # the check does see the person


def audit(publish):
    """Audit each table of a run on its own, by drawing its noise many times for two neighbours."""
    add_noise, trues = Gate._add_noise, []
    with recording() as tape:
        publish(crowd(700))
    with replaying(tape, np.inf), pytest.MonkeyPatch.context() as patch:
        replay = Gate._add_noise
        patch.setattr(
            Gate,
            "_add_noise",
            lambda g, true, scales: (trues.append((g, true)), replay(g, true, scales))[1],
        )
        # Somebody who says yes to all would leave the differences between items as they are.
        publish([*crowd(700), ((9000, 0), EVERYTHING[1], "no", *EVERYTHING[3:])])
    draws, bounds = 20_000, []
    for table, (before, scales, _), (guard, after) in zip(
        trues[0][0].released, tape.releases, trues, strict=True
    ):
        guard._random_bytes, changed = (
            np.random.default_rng(0).bytes,
            np.flatnonzero(before != after),
        )
        assert len(changed), table.name

        def evidence(true, guard=guard, changed=changed, scales=scales, before=before, after=after):
            noisy = add_noise(
                guard, np.tile(true[changed], draws), np.tile(scales[changed], draws)
            ).reshape(draws, -1)
            return (np.abs(noisy - before[changed]) - np.abs(noisy - after[changed])).sum(axis=1)

        bounds.append(audited_epsilon(evidence(before), evidence(after)) / (EPSILON * table.share))
    if max(bounds) > 1:
        raise PrivacyViolation(f"a table spends {max(bounds):.2f} times its share")
    return bounds


@pytest.mark.parametrize(("release", "tables"), [("query", 10), ("population", 8), ("wards", 3)])
def test_audit_of_each_table(publish, tables):
    bounds = audit(lambda people: publish(people, KEY_FIELD=None))
    assert len(bounds) == tables
    assert max(bounds) > 0.8  # the audit has power


@each_algorithm
def test_halved_noise_fails_the_audit(publish, monkeypatch):
    sampler = gate.discrete_laplace
    monkeypatch.setattr(
        gate, "discrete_laplace", lambda scales, source: sampler(scales // 2, source)
    )
    with pytest.raises(PrivacyViolation):
        audit(publish)


@each_algorithm
def test_halved_scales_fail_the_replay(publish, monkeypatch):
    scale = gate.exact_scale
    monkeypatch.setattr(gate, "exact_scale", lambda *arguments: scale(*arguments) // 2)
    with pytest.raises(PrivacyViolation, match="loss"):
        check_replay(publish, crowd(300), [*crowd(300), EVERYTHING], EPSILON)


def empty_cells_get_noise():
    guard = Gate(np.array([0]), 0.5, lambda: None, np.random.default_rng(0).bytes)
    return fits_discrete_laplace(
        guard.count("test", Fraction(1), 20_000, lambda r: (r, 1)).values[1:], 2
    )


def test_skipped_empty_cells_fail_the_sampler_test(monkeypatch):
    assert empty_cells_get_noise()
    add_noise = Gate._add_noise
    monkeypatch.setattr(
        Gate, "_add_noise", lambda g, true, scales: add_noise(g, true, scales) * (true != 0)
    )
    assert not empty_cells_get_noise()


@each_algorithm
def test_a_repeated_id_counted_twice_fails_the_replay(publish, monkeypatch):
    merge = users.merge_rows
    monkeypatch.setattr(
        users, "merge_rows", lambda rows, person: merge(rows, np.arange(len(person)))
    )
    with pytest.raises(PrivacyViolation, match="loss"):
        check_replay(publish, crowd(300), crowd(300) + MANY_ROWS[:2], EPSILON)


@pytest.mark.parametrize("release", ["wards"])
def test_overlaps_that_are_not_paid_for_fail_the_replay(publish, monkeypatch):
    scale = gate.exact_scale
    monkeypatch.setattr(gate, "exact_scale", lambda most, part: scale(-(-most // 3), part))
    with pytest.raises(PrivacyViolation, match="loss"):
        check_replay(publish, crowd(300), [*crowd(300), EVERYTHING], EPSILON)


@pytest.mark.parametrize("release", ["positions"])
def test_weights_scaled_to_the_true_total_fail_the_replay(publish, monkeypatch):
    def tidy(guard, *arguments):
        found = populate(guard, *arguments)
        found.crowd.people.weight[:] *= len(guard._records.spot) / found.crowd.people.weight.sum()
        return found

    monkeypatch.setattr(private_population, "populate", tidy)
    with pytest.raises(PrivacyViolation, match=r"outputs differ.*OUTPUT"):
        check_replay(publish, crowd(300), [*crowd(300), EVERYTHING], EPSILON)


def test_the_papers_literal_mechanism_fails_the_replay(publish, monkeypatch):
    """The paper picks groups and places from exact data, and noises only the figures."""

    honest = private_query.query_privately

    def literal(guard, query, *arguments, **options):
        people, spots = guard._records.users, guard._records.spot
        private, _ = honest(guard, query, *arguments, **options)
        exact = pipeline.exact_query(query, people, spots)
        groups = private.groups
        return private, pipeline.choose_places(
            query,
            query.snapper.network.frame.to_space(exact.groups.xy[:1]),
            groups.radius[:1],
            groups.chains[:1],
        )

    monkeypatch.setattr(private_query, "query_privately", literal)
    alone = ((4000, 0), "a", "no", "no", "yes", None)
    with pytest.raises(PrivacyViolation, match=r"outputs differ.*RESULTS"):
        check_replay(
            lambda people: publish(people, GROUP_RADIUS=5000),
            [alone],
            [alone, ((8000, 0), "b", *alone[2:])],
            EPSILON,
        )


@pytest.fixture
def protect(tmp_path):
    def run(shops, **options):
        """The table is sorted by its secret, which is also in Z and in a copy."""
        shops = sorted(shops, key=lambda shop: -(shop[2] or 0))
        xy, names, revenue, score = zip(*shops, strict=True)
        shapes = [f"PointZ ({x} {y} {z or 0})" for (x, y), z in zip(xy, revenue, strict=True)]
        table = layer("PointZ", shapes, name=names, revenue=revenue, score=score, copy=revenue)
        bounds = ["revenue", 0, 100, "score", "5", "1"]
        return written(
            "protectplaces",
            tmp_path,
            POIS=table,
            BOUNDS=bounds,
            KEEP_FIELDS=["name"],
            EPSILON=EPSILON,
            **options,
        )

    return run


SHOPS = [((n // 2 * 10, 0), f"shop {n}", 7.0 * n, "4") for n in range(1, 12)]


@pytest.mark.parametrize("grades", [2, 5])
@pytest.mark.parametrize("before", [(0.0, "5"), (None, None), (-50.0, "unreadable")])
def test_replay_of_protected_places(protect, grades, before):
    poorest, richest = (((10, 0), "shop 0", *secret) for secret in (before, (1e9, "1")))
    loss = check_replay(
        lambda shops: protect(shops, GRADES=grades), [poorest, *SHOPS], [richest, *SHOPS], EPSILON
    )
    assert loss == pytest.approx(EPSILON)


def test_places_that_look_the_same_are_ordered_by_their_noisy_values(protect):
    twins = [((0, 0), "same", 9.0 * n, "4") for n in range(12)]
    with recording():
        (_, rows), *_ = protect(twins)["OUTPUT"]
    published = [row[:0:-1] for row, _ in rows]
    assert published == sorted(published)
    assert len(set(published)) > 1

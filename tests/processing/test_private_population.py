import numpy as np
import pytest
from qgis.core import QgsFeature, QgsGeometry

from pipkq_plugin.core.privacy.provenance import claims_privacy, is_confidential
from tests.core.privacy.checks import recording
from tests.support import coordinates, opened, points, refusal, reproject, roads, rows, run, street


def villages(west=1300, east=700):
    """The west puts taste first, and the east price."""
    xs = [*np.linspace(900, 1100, west), *np.linspace(8900, 9100, east)]
    return points(
        *((x, 5) for x in xs),
        who=list(range(70_000, 70_000 + len(xs))),
        taste=["yes"] * west + ["no"] * east,
        price=["no"] * west + ["yes"] * east,
    )


def populate(users=None, **more):
    users = villages() if users is None else users
    with recording():
        given = {"ROADS": street(), "USERS": users, "USER_ID": "who", "DATASET_NAME": "a"}
        return run("privatepopulation", ..., **given | more)


def cafes():
    return points(
        (1000, 0), (1100, 0), (9000, 0), (9100, 0), taste=[1, 9, 1, 9], price=[1, 9, 1, 9]
    )


def test_stand_ins_carry_the_weight_of_each_village_and_say_what_they_are():
    output = populate()["OUTPUT"]
    assert output.fields().names() == ["weight", "cell", "cell_lo", "cell_hi", "caution"]
    x, weight = np.array(coordinates(output))[:, 0], np.array(rows(output, "weight"))
    near = [weight[np.abs(x - middle) < 200].sum() for middle in (1000, 9000)]
    assert near == pytest.approx([1300, 700], rel=0.04)
    assert set(rows(output, "caution")) == {"Stand-in, not a real home"}
    assert "not real homes" in output.metadata().abstract()


@pytest.mark.parametrize("suffix", [".gpkg", ".shp", ".geojson"])
def test_the_exact_query_takes_them_by_weight_for_free_and_stays_private(tmp_path, suffix, ledger):
    path = str(tmp_path / f"population{suffix}")
    in_degrees = reproject(street(), "EPSG:4326")
    populate(ROADS=in_degrees, PREFERENCE_FIELDS=["taste", "price"], OUTPUT=path)
    criteria = {"HIGHER_FIELDS": ["taste"], "LOWER_FIELDS": ["price"], "MIN_GROUP_SIZE": 200}
    groups = run("exactquery", "CLUSTERS", ROADS=street(), POIS=cafes(), USERS=path, **criteria)
    sizes = rows(groups["CLUSTERS"], "key_pref", "size")  # a village can fill several groups
    found = {key: sum(size for own, size in sizes if own == key) for key, _ in sizes}
    assert found == pytest.approx({"taste": 1300, "price": 700}, rel=0.06)
    assert claims_privacy(groups["CLUSTERS"].metadata().abstract())
    assert len(ledger.entries()) == 1


def test_one_real_row_among_them_makes_them_confidential_again(tmp_path):
    path = populate(OUTPUT=str(tmp_path / "population.gpkg"))["OUTPUT"]

    def label():
        found = run("nearest", "OUTPUT", ROADS=street(), POIS=cafes(), ORIGINS=path, K=1)
        return found["OUTPUT"].metadata().abstract()

    assert claims_privacy(label())
    merged = opened(path)
    real = QgsFeature(merged.fields())
    real.setGeometry(QgsGeometry.fromWkt("Point (5000 5)"))
    real["weight"] = 1.0
    assert merged.dataProvider().addFeatures([real])[0]
    del merged
    assert is_confidential(label())


def test_a_table_of_hardly_anybody_says_so_in_the_layer():
    output = populate(villages(2, 1))["OUTPUT"]
    assert all("Too few people" in note for note in rows(output, "caution"))
    assert "too few users" in output.metadata().abstract()


def test_an_item_named_weight_is_refused_before_any_budget_is_spent(ledger):
    people = {"USERS": points((5, 5), who=[7], weight=["yes"]), "USER_ID": "who"}
    given = {"ROADS": street(), "DATASET_NAME": "a", "PREFERENCE_FIELDS": ["weight"]}
    assert "'weight'" in refusal("privatepopulation", **people, **given)
    assert ledger.entries() == []


def test_the_shipped_model_spends_once_and_publishes_access_and_sites(ledger):
    with_a_junction = roads([(0, 0), (9000, 0), (10_000, 0)], [(9000, 0), (9000, -500)])
    homes = {"ROADS": with_a_junction, "USERS": villages(), "USER_ID": "who", "DATASET_NAME": "a"}
    plan = {"POIS": points((1000, 0)), "MAX_COST": 500, "COUNT": 1}
    with recording():
        found = run("Private access and new sites", ..., **homes, **plan)
    [(x, _)] = coordinates(found["new_sites"])
    assert x == pytest.approx(9000, abs=150)
    assert rows(found["new_sites"], "people") == pytest.approx([700], rel=0.05)
    for name in ("standins", "access", "new_sites"):
        assert claims_privacy(found[name].metadata().abstract())
    assert [entry.algorithm for entry in ledger.entries()] == ["pipkq:privatepopulation"]

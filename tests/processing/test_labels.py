"""A layer's privacy label is true of its rows, in every format."""

import pytest
from qgis.core import (
    QgsFeature,
    QgsGeometry,
    QgsLayerMetadata,
    QgsProcessingContext,
    QgsProcessingOutputLayerDefinition,
    QgsProperty,
    QgsRemappingSinkDefinition,
)

from tests.processing.village import CRS, EAST, NORTH, cafes, new_project, people, query
from tests.support import opened, points, refusal, rows, run, save

FORMATS = [".gpkg", ".shp", ".geojson", ".fgb", ".sqlite"]


def label(output):
    layer = opened(output)
    if layer is not output:
        layer.loadDefaultMetadata()  # as the desktop does on opening a file
    abstract = layer.metadata().abstract()
    private, confidential = "PIPKQ label: private" in abstract, "Do not publish" in abstract
    assert not (private and confidential)
    assert private or "made with differential privacy" not in abstract
    remark = abstract.replace("Costs are in metres by road.", "").strip()
    return "private" if private else "confidential" if confidential else remark


def groups(name="privatequery", to="memory:", **more):
    return run(name, **query(CLUSTERS=to, **more))["CLUSTERS"]


def inherited(clusters):
    return label(run("selectplaces", "RESULTS", **query(), CLUSTERS=clusters)["RESULTS"])


@pytest.mark.parametrize("suffix", FORMATS)
def test_each_run_replaces_the_label_with_the_rows(tmp_path, suffix):
    path = str(tmp_path / f"out{suffix}")
    assert label(groups(to=path)) == inherited(path) == "private"
    assert label(groups("exactquery", path)) == inherited(path) == "confidential"
    assert label(groups(to=path)) == "private"
    assert label(run("voronoi", **query(VORONOI=path))["VORONOI"]) == ""


def test_a_table_in_a_geopackage_loses_its_label_too(tmp_path):
    table = f"{tmp_path}/out.gpkg|layername=a"
    assert label(groups(to=table)) == "private"
    assert label(run("voronoi", **query(VORONOI=table))["VORONOI"]) == ""


def test_a_layer_that_is_loaded_when_its_file_is_replaced_is_relabelled(tmp_path):
    shown, context = opened(groups(to=str(tmp_path / "out.gpkg"))), QgsProcessingContext()
    context.setProject(project := new_project(shown))
    groups("exactquery", str(tmp_path / "out.gpkg"), context=context)
    assert label(project.mapLayer(shown.id())) == "confidential"


def test_every_output_made_from_real_people_says_so_in_its_file(tmp_path):
    names = ["VORONOI", "CLUSTERS", "RESULTS", "MEMBERS", "ROUTES", "UNMATCHED"]
    found = run("exactquery", **query(), **{each: str(tmp_path / f"{each}.gpkg") for each in names})
    assert {label(found[each]) for each in names} == {"confidential"}
    near = run("nearest", **query(), ORIGINS=people(), OUTPUT=str(tmp_path / "near.gpkg"))
    assert "as confidential as its origins" in label(near["OUTPUT"])
    near = run("nearest", "OUTPUT", **query(), ORIGINS=found["MEMBERS"])
    assert label(near["OUTPUT"]) == "confidential"


def add_a_person(layer):
    feature = QgsFeature(next(layer.getFeatures()))
    feature["fid"], feature["cluster_id"] = None, 99
    layer.addFeature(feature)


@pytest.mark.parametrize(
    "edit",
    [
        add_a_person,
        lambda layer: layer.changeGeometry(
            1, QgsGeometry.fromWkt(f"Point ({EAST + 7} {NORTH + 9})")
        ),
        lambda layer: layer.changeAttributeValue(1, layer.fields().indexOf("size"), 4321),
    ],
)
def test_an_edited_release_is_confidential_again(tmp_path, edit):
    layer = opened(groups(to=str(tmp_path / "groups.gpkg")))
    layer.startEditing()
    edit(layer)
    assert inherited(layer) == "confidential"
    assert layer.commitChanges()
    assert inherited(layer.source()) == "confidential"


def stored_groups(epsilon, abstract=""):
    layer = points(
        *[(EAST, NORTH)] * len(epsilon),
        crs=CRS,
        cluster_id=list(range(len(epsilon))),
        chain=["taste"] * len(epsilon),
        radius_m=[100.0] * len(epsilon),
        epsilon=epsilon,
    )
    metadata = QgsLayerMetadata()
    metadata.setAbstract(abstract)
    layer.setMetadata(metadata)
    return layer


def test_groups_of_format_1_are_private_only_with_their_label_and_every_epsilon():
    old = "These layers were made with differential privacy, at epsilon = 1 for each person."
    assert inherited(stored_groups([0.26, 0.26], old)) == "private"
    assert inherited(stored_groups([0.26, None], old)) == "confidential"
    assert inherited(stored_groups([26.0], old)) == "confidential"
    assert inherited(stored_groups([0.26])) == inherited(stored_groups([None])) == "confidential"


def appending_to(path, source, target):
    remapping = QgsRemappingSinkDefinition()
    remapping.addMappedField(target, QgsProperty.fromField(source))
    remapping.setSourceCrs(people().crs())
    destination = QgsProcessingOutputLayerDefinition(path)
    destination.setRemappingDefinition(remapping)
    return destination


def test_a_release_is_never_appended(ledger, tmp_path):
    path = save(people(), tmp_path / "raw.gpkg")
    message = refusal("privatequery", **query(CLUSTERS=appending_to(path, "size", "who")))
    assert message.startswith("CLUSTERS: a private output cannot be appended")
    assert (label(path), opened(path).featureCount(), ledger.entries()) == ("", 60, [])


def test_appending_takes_the_private_label_away_and_never_gives_it(tmp_path):
    release = groups(to=str(tmp_path / "release.gpkg"))
    before = opened(release).featureCount()
    raw = save(people(), tmp_path / "raw.gpkg")
    run("selectplaces", **query(), CLUSTERS=release, RESULTS=appending_to(raw, "rank", "who"))
    assert opened(raw).featureCount() > 60
    assert label(raw) == ""
    run("exactquery", **query(MEMBERS=appending_to(release, "user_id", "size")))
    assert opened(release).featureCount() == before + 60
    assert label(release) == "confidential"


def test_an_epsilon_that_protects_nobody_is_not_called_private():
    found = groups(EPSILON=100, BUDGET_CAP=100)
    assert "too small to protect" in found.metadata().abstract()
    assert label(found) == inherited(found) == "confidential"


def test_a_release_never_shares_a_file_with_raw_people(ledger, tmp_path):
    survey = save(people(), tmp_path / "survey.gpkg")
    message = refusal("privatequery", **query(USERS=survey, CLUSTERS=f"{survey}|layername=groups"))
    assert "holds confidential rows" in message
    work = f"{tmp_path}/work.gpkg|layername="
    run("exactquery", **query(MEMBERS=f"{work}members"))
    assert "holds confidential rows" in refusal("privatequery", **query(CLUSTERS=f"{work}groups"))
    assert ledger.entries() == []

    public = save(cafes(), tmp_path / "public.gpkg")
    assert label(groups(to=f"{public}|layername=groups", POIS=public, USERS=survey)) == "private"
    message = refusal("exactquery", **query(MEMBERS=f"{public}|layername=members"))
    assert "holds a private release" in message


def test_a_label_beside_a_file_never_covers_another_of_that_name(ledger, tmp_path):
    survey = save(people(), tmp_path / "survey.geojson")
    message = refusal("privatequery", **query(CLUSTERS=str(tmp_path / "survey.shp")))
    assert "would also show on survey.geojson" in message
    assert (label(survey), ledger.entries()) == ("", [])


def test_a_namesake_never_takes_the_confidential_mark_away(tmp_path):
    exact = groups("exactquery", str(tmp_path / "out.shp"))
    run("voronoi", **query(VORONOI=str(tmp_path / "out.geojson")))
    assert label(exact) == "confidential"


@pytest.mark.parametrize("key", ["OBJECTID", "rank"])
def test_protected_places_never_keep_their_key(tmp_path, key):
    from osgeo import gdal  # noqa: PLC0415

    plain = save(cafes(name=["a", "b", "c"]), tmp_path / "plain.gpkg")
    keyed = str(tmp_path / "keyed.gpkg")
    gdal.VectorTranslate(keyed, plain, layerCreationOptions=[f"FID={key}"])
    found = run(
        "protectplaces", "OUTPUT", POIS=keyed, BOUNDS=["taste", 0, 5], KEEP_FIELDS=[key, "name"]
    )
    assert found["OUTPUT"].fields().names() == ["name", "taste"]


def test_a_secret_is_read_within_its_bounds():
    places = cafes(revenue=["900,000", "90,000", "$1,200"], stars=["4.125 stars", "1,5", "4,125"])
    bounds = ["revenue", 0, 1e6, "stars", 0, 10]
    free = {"DATASET_NAME": "shops", "EPSILON": 1e5, "BUDGET_CAP": 1e6, "GRADES": 10}
    found = run("protectplaces", "OUTPUT", POIS=places, BOUNDS=bounds, **free)["OUTPUT"]
    assert rows(found, "revenue", "stars") == [(950_000, 4.5), (50_000, 1.5), (50_000, 4.5)]

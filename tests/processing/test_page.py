"""The finished page, the findings in the reports, and the styles that are stored in files."""

from pathlib import Path

import numpy as np
import pytest
from qgis.core import (
    QgsLayoutExporter,
    QgsLayoutItemLabel,
    QgsLayoutItemScaleBar,
    QgsMapRendererSequentialJob,
    QgsMapSettings,
    QgsProcessingContext,
    QgsProcessingOutputLayerDefinition,
    QgsProject,
    QgsRectangle,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import QSize
from qgis.PyQt.QtGui import QImage

from pipkq_plugin.core.runs.outputs import Look
from pipkq_plugin.layers.styles import apply_style
from tests.support import Log, algorithm, points, refusal, rows, run, sample, street

ORANGE, BLUE, GREEN = 0xD55E00, 0x0072B2, 0x009E73
HOSTILE = "<b>[% 6 * 7 %]</b>"


def town():
    """Six people in the west want a low price, six in the east want quiet, and one lives alone."""
    wants = ["price"] * 6 + ["quiet"] * 6 + ["distance"]
    users = points(
        *((x, 0) for x in [*range(1000, 1006), *range(9000, 9006), 5000]),
        **{item: [int(each == item) for each in wants] for item in ("price", "quiet", "distance")},
    )
    places = points(
        *((x, 0) for x in (700, 1200, 8800, 9300)),
        name=["Thrift", "Gilt", "Din", HOSTILE],
        price=[10, 80, 20, 90],
        quiet=[1, 2, 3, 5],
    )
    criteria = {"HIGHER_FIELDS": ["quiet"], "LOWER_FIELDS": ["price"]}
    return {"ROADS": street(), "POIS": places, "USERS": users, "K": 1, **criteria}


def pixels(image):
    image = image.convertToFormat(QImage.Format.Format_RGB32)
    data = np.frombuffer(image.constBits().asstring(image.sizeInBytes()), np.uint32)
    return data.reshape(image.height(), -1) & 0xFFFFFF


def drawn(layer):
    settings = QgsMapSettings()
    settings.setLayers([layer])
    settings.setDestinationCrs(layer.crs())
    settings.setOutputSize(QSize(300, 300))
    settings.setExtent(QgsRectangle(-100, -100, 100, 100))
    job = QgsMapRendererSequentialJob(settings)
    job.start()
    job.waitForFinished()
    return pixels(job.renderedImage())


def loaded(name, outputs, **parameters):
    """Run as the dialog does, into a project of its own that holds the inputs."""
    project, context = QgsProject(), QgsProcessingContext()
    context.setProject(project)
    project.addMapLayers([parameters[each] for each in ("ROADS", "POIS", "USERS")])
    for output in outputs:
        parameters[output] = QgsProcessingOutputLayerDefinition("TEMPORARY_OUTPUT", project)
    algorithm(name).run(parameters, context, Log(), catchExceptions=False)
    for source, details in context.layersToLoadOnCompletion().items():
        layer = project.addMapLayer(context.takeResultLayer(source))
        details.setOutputLayerName(layer)
        details.postProcessor().postProcessLayer(layer, context, Log())
    return project


def test_the_page_shows_each_group_on_its_side_and_no_lone_person(tmp_path):
    page = pixels(QImage(run("exactquery", **town(), PAGE=str(tmp_path / "page.png"))["PAGE"]))
    assert page.shape[1] / page.shape[0] == pytest.approx(420 / 297, abs=0.01)
    on_map = page[: page.shape[0] * 250 // 297, : page.shape[1] * 230 // 420]
    west, east = (np.nonzero(on_map == colour)[1] for colour in (ORANGE, BLUE))
    assert min(len(west), len(east)) > 500
    assert west.max() < on_map.shape[1] / 2 < east.min()
    assert not (page == GREEN).any()


def test_the_layout_has_its_words_and_the_runs_layers_but_no_people(tmp_path):
    path, outputs = tmp_path / "page.pdf", ["CLUSTERS", "RESULTS", "LINKS", "MEMBERS"]
    words = {"TITLE": HOSTILE, "CREDITS": "Venues: the council."}
    project = loaded("exactquery", outputs, **town(), **words, PAGE=str(path))
    assert path.read_bytes().startswith(b"%PDF")
    (layout,) = project.layoutManager().layouts()
    names = [layer.name() for layer in layout.itemById("Map").layers()]
    assert names == [f"{n} (confidential)" for n in ("Groups", "Best places", "Links")] + ["test"]
    printed = pixels(QgsLayoutExporter(layout).renderPageToImage(0, dpi=60))
    on_map = printed[: printed.shape[0] * 250 // 297, : printed.shape[1] * 230 // 420]
    assert [(on_map == colour).any() for colour in (ORANGE, BLUE, GREEN)] == [True, True, False]
    assert any(isinstance(item, QgsLayoutItemScaleBar) for item in layout.items())
    labels = [item.currentText() for item in layout.items() if isinstance(item, QgsLayoutItemLabel)]
    text = " ".join(labels).replace("\N{ZERO WIDTH SPACE}", "")
    for part in (HOSTILE, "Venues: the council.", "Confidential:", "price", "2 of the 3 groups"):
        assert part in text
    (table,) = layout.multiFrames()
    cells = [[" ".join(cell.content().split()) for cell in row] for row in table.tableContents()]
    assert [row[:1] + row[2:] for row in cells[1:]] == [
        ["East", "6", "quiet", f"◆ {HOSTILE} Unbeaten for quiet; 300 m by road"],
        ["West", "6", "price", "◆ Thrift Cheapest; 300 m by road"],
    ]


def test_a_private_page_carries_the_guarantee_and_the_credits(tmp_path):
    inputs = sample() | {"PAGE": str(tmp_path / "page.pdf")}
    project = loaded("privatequery", ["CLUSTERS"], **inputs)
    (layout,) = project.layoutManager().layouts()
    assert inputs["USERS"] not in layout.itemById("Map").layers()
    text = " ".join(i.currentText() for i in layout.items() if isinstance(i, QgsLayoutItemLabel))
    assert "epsilon = 1 " in text
    assert "© OpenStreetMap contributors" in text


def test_a_page_of_another_format_is_refused_before_anything_is_spent(ledger, tmp_path):
    message = refusal("privatequery", "CLUSTERS", **sample(), PAGE=str(tmp_path / "page.docx"))
    assert message.startswith("PAGE: give a file name that ends in .pdf or .png.")
    assert not ledger.entries()


def test_a_page_without_a_group_is_still_printed(tmp_path):
    lone = town() | {"USERS": points((0, 0), price=[1], quiet=[0])}
    found = run("exactquery", "REPORT", **lone, PAGE=str(tmp_path / "page.png"))
    assert not (pixels(QImage(found["PAGE"])) == ORANGE).any()


def test_the_exact_report_says_what_suits_each_district():
    report = Path(run("exactquery", "REPORT", **town())["REPORT"]).read_text("utf-8")
    assert report.index("Confidential") < report.index("<svg") < report.index("<table>")
    assert "West: the commonest top priority is price. Thrift suits group" in report
    assert "<b>Thrift</b> (match 87). Cheapest; 300 m by road." in report
    assert HOSTILE not in report
    assert "&lt;b&gt;[% 6 * 7 %]&lt;/b&gt;" in report


def test_the_private_report_leads_with_every_groups_places():
    found = run("privatequery", "REPORT", "RESULTS", **sample())
    report = Path(found["REPORT"]).read_text("utf-8")
    findings = report[: report.index("differential privacy")]
    listed = rows(found["RESULTS"], "poi_id", "match", "why")
    assert listed
    assert all(f"Place {n}</b> (match {match}). {why}." in findings for n, match, why in listed)


@pytest.mark.parametrize("suffix", [".gpkg", ".shp", ".geojson"])
def test_a_colleague_opens_the_file_styled_and_with_aliases(tmp_path, suffix):
    path = str(tmp_path / f"groups{suffix}")
    west_only = town() | {"USERS": points((0, 0), price=[1], quiet=[0])}
    for inputs in (west_only, town()):  # the second style replaces the first
        run("exactquery", **inputs, CLUSTERS=path)
    layer = QgsVectorLayer(path, "groups", "ogr")
    colours = {each.value(): each.symbol().color().name() for each in layer.renderer().categories()}
    assert colours == {"price": "#d55e00", "quiet": "#0072b2", "distance": "#009e73"}
    assert layer.fields().field("key_pref").alias() == "Top priority"


def test_a_styled_file_is_closed_and_whole_when_a_script_goes_on(tmp_path):
    for _ in range(2):
        run("exactquery", **town(), CLUSTERS=str(tmp_path / "groups.gpkg"))
    assert [each.name for each in tmp_path.glob("groups*")] == ["groups.gpkg"]


def test_each_table_of_a_geopackage_keeps_its_own_style(tmp_path):
    tables = {name: f"{tmp_path / 'all.gpkg'}|layername={name}" for name in ("RESULTS", "LINKS")}
    run("exactquery", **town(), **tables)
    results, links = (QgsVectorLayer(uri, name, "ogr") for name, uri in tables.items())
    assert "poi_name" in results.labeling().settings().fieldName
    assert links.renderer().classAttribute() == "key_pref"


@pytest.mark.parametrize("others", [0, 200], ids=["numbered", "crowded"])
def test_groups_of_one_size_on_one_spot_are_all_seen(others):
    keys = ["a", "b", "c"] + ["a"] * others
    spots = [(0, 0)] * 3 + [(5000, n) for n in range(others)]
    groups = points(*spots, cluster_id=list(range(len(keys))), key_pref=keys, size=[50] * len(keys))
    apply_style(groups, "groups", Look(("a", "b", "c")))
    seen = [(drawn(groups) == colour).sum() for colour in (ORANGE, BLUE, GREEN)]
    assert min(seen) > (15 if others else 0.8 * max(seen))


@pytest.mark.parametrize(("name", "is_grey"), [("exactquery", True), ("voronoi", False)])
def test_voronoi_roads_are_grey_where_hues_stand_for_priorities(tmp_path, name, is_grey):
    path = run(name, **town(), VORONOI=str(tmp_path / "cells.gpkg"))["VORONOI"]
    colours = np.unique(drawn(QgsVectorLayer(path, "cells", "ogr")))
    channels = np.stack([colours >> 16, colours >> 8 & 255, colours & 255]).astype(int)
    assert len(colours) > 1
    assert (np.ptp(channels, axis=0).max() < 20) == is_grey

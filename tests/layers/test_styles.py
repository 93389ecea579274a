from qgis.core import QgsRenderContext

from pipkq_plugin.core.runs.outputs import Look
from pipkq_plugin.layers.styles import apply_style
from tests.support import points


def test_quotes_and_markup_in_values_stay_text():
    names = ['it\'s "odd"', "<script>') or true or ('", "price"]
    groups = points((0, 0), (1, 1), (2, 2), key_pref=names, size=[100, None, 25])
    apply_style(groups, "groups", Look(("price",)))
    renderer, context = groups.renderer(), QgsRenderContext()
    assert sorted(each.label() for each in renderer.categories()) == sorted(names)
    renderer.startRender(context, groups.fields())
    colours = {
        renderer.symbolForFeature(feature, context).color().name()
        for feature in groups.getFeatures()
    }
    renderer.stopRender(context)
    assert len(colours) == 3

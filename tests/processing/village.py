"""A small invented survey along one street, for the tests of guards, labels and files."""

import random

from qgis.core import QgsProcessingContext, QgsProcessingOutputLayerDefinition, QgsProject

from tests.support import Log, algorithm, points, roads

CRS = "EPSG:3067"
EAST, NORTH = 385_000, 6_672_000


def people(count=60, **more):
    dice = random.Random(count)
    columns = {
        "who": list(range(500, 500 + count)),
        "taste": [dice.choice(["yes", "no", None]) for _ in range(count)],
        "price": [dice.choice(["yes", "no"]) for _ in range(count)],
    }
    homes = ((EAST + dice.uniform(0, 2000), NORTH + 9) for _ in range(count))
    return points(*homes, crs=CRS, **columns | more)


def cafes(**more):
    spots = ((EAST + x, NORTH) for x in (100, 900, 1700))
    return points(*spots, crs=CRS, **{"taste": [3, 1, 2], "price": [5, 4, 6]} | more)


def query(**more):
    """Return the parameters of either query."""
    return {
        "ROADS": roads([(EAST, NORTH), (EAST + 2000, NORTH)], crs=CRS),
        "POIS": cafes(),
        "USERS": people(),
        "USER_ID": "who",
        "HIGHER_FIELDS": ["taste"],
        "LOWER_FIELDS": ["price"],
        "DATASET_NAME": "village",
        **more,
    }


def run_and_load(name, project, parameters, *outputs):
    """Run an algorithm, and load its outputs into a project as the dialog does."""
    context = QgsProcessingContext()
    context.setProject(project)
    loaded = {each: QgsProcessingOutputLayerDefinition("memory:", project) for each in outputs}
    results, _ = algorithm(name).run(parameters | loaded, context, Log(), catchExceptions=False)
    for layer_id, details in context.layersToLoadOnCompletion().items():
        layer = project.addMapLayer(context.takeResultLayer(layer_id))
        details.postProcessor().postProcessLayer(layer, context, Log())
    return {each: project.mapLayer(results[each]) for each in outputs}


def new_project(*layers):
    project = QgsProject()
    project.addMapLayers(list(layers))
    return project

"""Write the example models and the example batch file."""

from __future__ import annotations

import json
import sys
from pathlib import Path
from typing import Any

from qgis.core import (
    QgsApplication,
    QgsProcessingModelAlgorithm,
    QgsProcessingModelChildAlgorithm,
    QgsProcessingModelOutput,
    QgsProcessingModelParameter,
    QgsProcessingParameterCrs,
    QgsProcessingParameterExpression,
    QgsProcessingParameterString,
)
from qgis.core import QgsProcessingModelChildParameterSource as Source
from qgis.PyQt.QtCore import QPointF

from pipkq_plugin.core import sample
from scripts.headless import run_headless

QUERY = ("ROADS", "MODE", "POIS", "HIGHER_FIELDS", "LOWER_FIELDS", "USERS", "USER_ID", "K")


class Model:
    """A model that is laid out as it is built: inputs across the top, and steps down the page."""

    def __init__(self, name: str, description: str) -> None:
        self.model = QgsProcessingModelAlgorithm(name, "Example models", "examples")
        self.model.setOutputGroup(name)
        self.model.setHelpContent({"ALG_DESC": description, "SHORT_DESCRIPTION": description})

    def borrow(self, algorithm: str, *names: str) -> None:
        """Add inputs that are defined as in one of the plugin's algorithms."""
        definitions = QgsApplication.processingRegistry().algorithmById(f"pipkq:{algorithm}")
        for name in names:
            self.ask(definitions.parameterDefinition(name).clone())

    def ask(self, definition: Any) -> None:
        """Add an input."""
        order, component = (
            self.model.orderedParameters(),
            QgsProcessingModelParameter(definition.name()),
        )
        component.setPosition(QPointF(130 + 230 * (len(order) % 5), 50 + 60 * (len(order) // 5)))
        self.model.addModelParameter(definition, component)
        self.model.setParameterOrder([*(each.parameterName() for each in order), definition.name()])

    def step(self, algorithm: str, links: dict[str, Any], outputs: dict[str, str]) -> str:
        """Add a step. Its parameters take `links`, else the model's inputs of the same names."""
        child, top = (
            QgsProcessingModelChildAlgorithm(algorithm),
            260 + 170 * len(self.model.childAlgorithms()),
        )
        child.setChildId(algorithm.split(":")[1])
        child.setDescription(child.algorithm().displayName())
        child.setPosition(QPointF(420, top))
        names = {each.name() for each in child.algorithm().parameterDefinitions()}
        same = {
            name: Source.fromModelParameter(name)
            for name in self.model.parameterComponents()
            if name in names
        }
        for name, source in (same | links).items():
            child.addParameterSources(name, [source])
        made = {}
        for number, (name, label) in enumerate(outputs.items()):
            made[label] = QgsProcessingModelOutput(label, label)
            made[label].setChildId(child.childId())
            made[label].setChildOutputName(name)
            made[label].setPosition(QPointF(760, top + 45 * number))
        child.setModelOutputs(made)
        return str(self.model.addChildAlgorithm(child))

    def save(self, path: Path) -> None:
        """Write the model."""
        self.model.updateDestinationParameters()
        if not self.model.toFile(str(path)):
            raise OSError(f"Cannot write {path}")


def three_stages() -> Model:
    """Chain the stages of the exact query."""
    model = Model("Three stages (confidential)", "The exact query, one stage at a time.")
    model.borrow("exactquery", *QUERY[:-1])
    model.borrow("completepreferences", "PREFERENCE_FIELDS")
    model.borrow("exactquery", "K")
    first = model.step("pipkq:completepreferences", {}, {})
    users = {"USERS": Source.fromChildOutput(first, "OUTPUT")}
    second = model.step("pipkq:clusterusers", users, {"CLUSTERS": "Groups"})
    model.step(
        "pipkq:selectplaces",
        {"CLUSTERS": Source.fromChildOutput(second, "CLUSTERS")},
        {"RESULTS": "Best places"},
    )
    return model


def protect_then_query() -> Model:
    """Protect both the places' attributes and the users."""
    model = Model(
        "Protect places then query",
        "Noises the places' confidential fields, then runs the private query on them. The places "
        "and the users each spend epsilon from their own budget. Each criterion must be "
        "confidential or kept.",
    )
    model.borrow("privatequery", *QUERY[:3])
    model.borrow("protectplaces", "BOUNDS", "KEEP_FIELDS")
    model.borrow("privatequery", *QUERY[3:], "EPSILON")
    places = {"POIS": Source.fromChildOutput(model.step("pipkq:protectplaces", {}, {}), "OUTPUT")}
    model.step("pipkq:privatequery", places, {"CLUSTERS": "Groups", "RESULTS": "Best places"})
    return model


def prepare_then_query() -> Model:
    """Feed the private query from QGIS's own algorithms."""
    model = Model(
        "Reproject and filter then query",
        "Reprojects the roads, keeps the users that match an expression, and runs the private "
        "query. The expression must look at one row at a time. The filtered table is temporary, "
        "so name its dataset.",
    )
    model.borrow("privatequery", *QUERY, "EPSILON")
    model.ask(QgsProcessingParameterCrs("TARGET_CRS", "CRS of the outputs", "EPSG:3857"))
    model.ask(QgsProcessingParameterExpression("EXPRESSION", "Users to keep", "true", "USERS"))
    model.ask(QgsProcessingParameterString("DATASET_NAME", "Dataset name in the budget ledger"))
    roads = model.step("native:reprojectlayer", {"INPUT": Source.fromModelParameter("ROADS")}, {})
    users = model.step(
        "native:extractbyexpression", {"INPUT": Source.fromModelParameter("USERS")}, {}
    )
    links = {
        "ROADS": Source.fromChildOutput(roads, "OUTPUT"),
        "USERS": Source.fromChildOutput(users, "OUTPUT"),
    }
    model.step("pipkq:privatequery", links, {"CLUSTERS": "Groups", "RESULTS": "Best places"})
    return model


def private_access_and_sites() -> Model:
    """Spend epsilon once, and plan on the stand-ins."""
    model = Model(
        "Private access and new sites",
        "Turns confidential homes into a private population, maps its access to the places, and "
        "chooses sites for new ones. Only the first step spends epsilon, and all three outputs "
        "are fit to publish.",
    )
    model.borrow("privatepopulation", "ROADS", "MODE", "USERS", "USER_ID", "ONE_ROW_EACH")
    model.borrow("access", "POIS", "MAX_COST")
    model.borrow("choosesites", "COUNT")
    model.borrow("privatepopulation", "EPSILON", "DATASET_NAME")
    first = model.step("pipkq:privatepopulation", {}, {"OUTPUT": "Stand-ins"})
    origins = {"ORIGINS": Source.fromChildOutput(first, "OUTPUT")}
    model.step("pipkq:access", origins, {"OUTPUT": "Access"})
    model.step("pipkq:choosesites", origins, {"SITES": "New sites"})
    return model


def batch() -> dict[str, Any]:
    """Return three private queries on the sample's layers, at three epsilons."""
    shared = {
        "ROADS": "Helsinki roads",
        "POIS": "Cafes (invented ratings)",
        "USERS": "Invented users",
        **sample.QUERY,
    }
    outputs = dict.fromkeys(("CLUSTERS", "RESULTS"), "TEMPORARY_OUTPUT")
    rows = [
        {"PARAMETERS": shared | {"EPSILON": epsilon}, "OUTPUTS": outputs} for epsilon in (0.5, 1, 2)
    ]
    return {"format": "batch_3.40", "rows": rows}


def main(_processing: Any) -> None:
    """Run the command."""
    folder = Path(sys.argv[1])
    folder.mkdir(exist_ok=True)
    for build in (three_stages, protect_then_query, prepare_then_query, private_access_and_sites):
        build().save(folder / f"{build.__name__}.model3")
    (folder / "three_epsilons.batch").write_text(
        json.dumps(batch(), indent=2) + "\n", encoding="utf-8"
    )


if __name__ == "__main__":
    run_headless(main)

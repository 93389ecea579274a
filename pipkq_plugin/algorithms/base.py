"""What every algorithm shares."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, ClassVar, TypeAlias

from qgis.core import (
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingFeedback,
    QgsProcessingOutputDefinition,
    QgsProcessingParameterDefinition,
)
from qgis.PyQt.QtGui import QIcon

from ..assets import RESOURCES, icon, tr
from ..core.errors import PipkqError
from .run import Run
from .setting import Setting

Definition: TypeAlias = QgsProcessingParameterDefinition | QgsProcessingOutputDefinition


class Algorithm(QgsProcessingAlgorithm):
    """A subclass gives its id, group, texts and definitions, and does its work in `execute`."""

    ID: ClassVar[str]
    GROUP: ClassVar[str]
    CONFIDENTIAL: ClassVar[bool] = False

    def definitions(self) -> Iterable[Definition]:
        """Return the parameters and outputs."""
        raise NotImplementedError

    def execute(self, run: Run) -> None:
        """Read, compute and write."""
        raise NotImplementedError

    def paragraphs(self) -> list[str]:
        """Return the help text."""
        raise NotImplementedError

    def keywords(self) -> str:
        """Return comma-separated words that find the algorithm in the toolbox."""
        raise NotImplementedError

    def name(self) -> str:
        return self.ID

    def groupId(self) -> str:
        return self.GROUP

    def group(self) -> str:
        return {
            "query": tr("Best places for groups"),
            "stages": tr("Single stages"),
            "network": tr("Road network"),
            "privacy": tr("Privacy"),
            "data": tr("Data"),
        }[self.GROUP]

    def tags(self) -> list[str]:
        return ["pipkq", *self.keywords().split(",")]

    def shortDescription(self) -> str:
        return self.paragraphs()[0]

    def shortHelpString(self) -> str:
        return "\n\n".join(self.paragraphs())

    def icon(self) -> QIcon:
        return icon()

    def svgIconPath(self) -> str:
        return str(RESOURCES / "icon.svg")

    def createInstance(self) -> Algorithm:
        return type(self)()

    def initAlgorithm(self, _configuration: Any = None) -> None:
        for definition in self.definitions():
            if isinstance(definition, QgsProcessingOutputDefinition):
                self.addOutput(definition)
            else:
                self.addParameter(definition)

    def prepareAlgorithm(
        self,
        parameters: dict[str, Any],
        context: QgsProcessingContext,
        _feedback: QgsProcessingFeedback,
    ) -> bool:
        self._setting = Setting.gather(self, parameters, context)
        return True

    def processAlgorithm(
        self,
        _parameters: dict[str, Any],
        context: QgsProcessingContext,
        feedback: QgsProcessingFeedback | None,
    ) -> dict[str, Any]:
        run = Run(self, context, feedback or QgsProcessingFeedback(), self._setting)
        run.confidential = self.CONFIDENTIAL
        try:
            run.check()
            self.execute(run)
            run.progress.at(1)
        except PipkqError as error:
            failure = str(error)
        else:
            return run.results
        # Raised out here, so that QGIS shows the one line and no chain of tracebacks.
        raise QgsProcessingException(failure)

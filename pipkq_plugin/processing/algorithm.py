"""Any job as a Processing algorithm: check, read, compute, write."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from qgis.core import (
    QgsApplication,
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingFeedback,
)
from qgis.PyQt.QtGui import QIcon

from ..assets import RESOURCES, icon, tr
from ..core.errors import PipkqError
from ..core.privacy.ledger import Ledger, user_ledger
from ..core.runs.job import GROUPS, Job
from ..core.runs.messages import with_labels
from ..core.runs.outputs import NumberOutput
from .arguments import layer_address
from .call import Call
from .definitions import define_output, define_parameter

T = TypeVar("T")


def shared_ledger() -> Ledger:
    """Return the user's ledger, which takes in any that this installation's profiles hold."""
    profile = Path(QgsApplication.qgisSettingsDirPath())
    others = profile.parent.iterdir() if profile.parent.name == "profiles" else ()
    return user_ledger([profile, *others])


class Algorithm(QgsProcessingAlgorithm):
    """Its texts and dialog come from the job's declaration."""

    def __init__(self, job: Job) -> None:
        super().__init__()
        self.job = job
        self._call: Call | PipkqError | None = None

    def createInstance(self) -> Algorithm:
        return Algorithm(self.job)

    def name(self) -> str:
        return self.job.id

    def displayName(self) -> str:
        return tr(self.job.title)

    def groupId(self) -> str:
        return self.job.group

    def group(self) -> str:
        return tr(GROUPS[self.job.group])

    def tags(self) -> list[str]:
        return ["pipkq", *tr(self.job.tags).split(",")]

    def shortDescription(self) -> str:
        return tr(self.job.help[0])

    def shortHelpString(self) -> str:
        return "\n\n".join(map(tr, self.job.help))

    def icon(self) -> QIcon:
        return icon()

    def svgIconPath(self) -> str:
        return str(RESOURCES / "icon.svg")

    def createCustomParametersWidget(self, parent: Any = None) -> Any:
        from .widgets import dialog_for  # noqa: PLC0415 - it needs the desktop

        return dialog_for(self, parent)

    def initAlgorithm(self, _configuration: Any = None) -> None:
        for parameter in self.job.parameters:
            if not parameter.fixed:
                self.addParameter(define_parameter(parameter))
        for output in self.job.outputs:
            add = self.addOutput if isinstance(output, NumberOutput) else self.addParameter
            add(define_output(output))

    def checkParameterValues(
        self, parameters: dict[str, Any], context: QgsProcessingContext
    ) -> tuple[bool, str]:
        # The context keeps the layers that this opens, so the run need not open them again.
        layers = [each for each in self.job.layers if each.id in parameters]
        opened = {each.id: layer_address(each, parameters[each.id]) for each in layers}
        return super().checkParameterValues(parameters | opened, context)

    def prepareAlgorithm(
        self, parameters: dict[str, Any], context: QgsProcessingContext, _feedback: Any
    ) -> bool:
        try:
            self._call = Call(self, self.job, parameters, context, shared_ledger())
        except PipkqError as error:
            self._call = error  # QGIS would swallow its message here, so it waits for the next step
        return True

    def processAlgorithm(
        self,
        _parameters: dict[str, Any],
        context: QgsProcessingContext,
        feedback: QgsProcessingFeedback | None,
    ) -> dict[str, Any]:
        return self._step(lambda call: call.execute(context, feedback or QgsProcessingFeedback()))

    def postProcessAlgorithm(self, _context: Any, _feedback: Any) -> dict[str, Any]:
        try:
            if self._call is not None:
                self._step(Call.finish)
        finally:
            self._call = None  # it holds the input files open
        return {}

    def _step(self, step: Callable[[Call], T]) -> T:
        try:
            if not isinstance(self._call, Call):
                raise self._call or PipkqError("The algorithm was not prepared.")
            return step(self._call)
        except PipkqError as error:
            failure, self._call = with_labels(str(error), self.job), None
        # Raised out here, so that QGIS shows the one line and no chain of tracebacks.
        raise QgsProcessingException(failure)

"""pipkq:checkinputs."""

from __future__ import annotations

from qgis.core import QgsProcessingOutputNumber

from ..assets import tr
from ..layers import problems
from ..layers.places import read_places
from ..layers.users import read_users
from . import parameters
from .base import Algorithm, Definition
from .definitions import POINTS, advanced, number, output, report
from .inputs import Inputs
from .run import Run


class CheckInputs(Algorithm):
    """Shows likely faults in the inputs."""

    ID, GROUP, CONFIDENTIAL = "checkinputs", "data", True

    def displayName(self) -> str:
        return tr("Check inputs (confidential)")

    def keywords(self) -> str:
        return tr("validate,topology,islands,dangles,undershoot,one-way,network,errors")

    def paragraphs(self) -> list[str]:
        return [
            tr(
                "Shows road fragments, one-way traps, line ends that nearly meet, points far "
                "from a road, and cells that cannot be read."
            ),
            tr(
                "Places and users are optional. Their cells are checked for the criteria that "
                "you choose. The outputs may name users, so they are confidential."
            ),
        ]

    def definitions(self) -> list[Definition]:
        return [
            *parameters.network(),
            *parameters.places(optional=True),
            *parameters.criteria(),
            *parameters.users(optional=True),
            *advanced(
                number(
                    "NEAR_DISTANCE",
                    tr("Widest gap that counts as a near miss (m)"),
                    tr("From a dead end to another road."),
                    2.0,
                    0,
                    50,
                ),
                number(
                    "FAR_DISTANCE",
                    tr("Distance that counts as far from a road (m)"),
                    tr("Points further away are listed."),
                    200.0,
                ),
            ),
            output("PROBLEMS", tr("Problems"), tr("A point for each case."), POINTS),
            report(tr("Input report"), tr("Counts and examples of each problem, with advice.")),
            QgsProcessingOutputNumber("PROBLEM_COUNT", tr("Number of problems")),
        ]

    def execute(self, run: Run) -> None:
        inputs, progress, far = Inputs(run), run.progress, run.number("FAR_DISTANCE")
        snapper, crs = inputs.snapper(progress.part(0, 0.4)), inputs.crs
        found = problems.road_problems(
            snapper.network, run.number("NEAR_DISTANCE"), progress.part(0.4, 0.6)
        )
        criteria = run.texts("HIGHER_FIELDS") + run.texts("LOWER_FIELDS")
        if run.given("POIS"):
            places = read_places(inputs.place_fields(), progress.part(0.6, 0.7))
            criteria = list(places.criteria)
            found += problems.stray_points(
                places.points, snapper.attach(places.points.space)[1], far, crs
            )
            found.append(problems.unreadable_cells(places.points, places.bad_cells, crs))
        if run.given("USERS"):
            table = read_users(inputs.user_fields(criteria), progress.part(0.7, 0.8))
            found += problems.stray_points(
                table.points, snapper.attach(table.points.space)[1], far, crs
            )
            found.append(
                problems.point_problems(
                    "no id", table.without_id, ["left out"] * len(table.without_id.ids), crs
                )
            )
            found.append(problems.unreadable_cells(table.rows, table.bad_cells, crs))
        run.results["PROBLEM_COUNT"] = sum(len(each.ids) for each in found)
        run.write(
            {"PROBLEMS": lambda _: problems.problems_sheet(found, crs)}, progress.part(0.85, 1)
        )
        run.report(lambda: problems.problems_report(found, run.notes))

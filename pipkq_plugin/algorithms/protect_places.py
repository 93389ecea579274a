"""pipkq:protectplaces."""

from __future__ import annotations

from ..assets import tr
from ..core import limits
from ..core.privacy.gate import Gate
from ..core.privacy.places import protect_values
from ..layers.confidential_places import read_confidential_places
from ..layers.reports.protected_places import guarantee, places_report
from . import parameters
from .base import Algorithm, Definition
from .definitions import (
    ANY_GEOMETRY,
    POINTS,
    POLYGONS,
    field,
    layer,
    matrix,
    number,
    output,
    report,
)
from .run import Run
from .spending import Spending


class ProtectPlaces(Algorithm):
    """Noises confidential attributes of places."""

    ID, GROUP = "protectplaces", "privacy"

    def displayName(self) -> str:
        return tr("Protect place attributes")

    def keywords(self) -> str:
        return tr("differential privacy,noise,randomised response,confidential,anonymise")

    def paragraphs(self) -> list[str]:
        return [
            tr(
                "Replaces confidential values of places, such as revenue, with noisy grades that "
                "are fit to publish. Any query on the output spends no more of the places' "
                "budget."
            ),
            tr(
                "List each confidential field with its worst and best possible value, which you "
                "must not read from the data. Null counts as the worst. Only those fields and "
                "the ones that you keep are written."
            ),
            tr(
                "With two grades at epsilon 1, a grade is right 73% of the time for one field, "
                "and only 58% for three. The chance is 1 / (1 + exp(-epsilon / fields))."
            ),
        ]

    def definitions(self) -> list[Definition]:
        return [
            layer(
                "POIS",
                tr("Places"),
                tr("Their existence and positions count as public."),
                POINTS,
                POLYGONS,
            ),
            matrix(
                "BOUNDS",
                tr("Confidential fields"),
                tr("A row for each field. Values outside its bounds are clamped."),
                [tr("Field"), tr("Worst value"), tr("Best value")],
                optional=False,
            ),
            field(
                "KEEP_FIELDS",
                tr("Public fields to keep"),
                tr("These are copied with no noise."),
                "POIS",
                several=True,
            ),
            number(
                "GRADES",
                tr("Number of grades"),
                tr("Two rank places best, unless epsilon is above about 8 for each field."),
                2,
                2,
                limits.GRADES,
            ),
            *parameters.budget(),
            output(
                "OUTPUT",
                tr("Protected places"),
                tr(
                    "The places, sorted by position, with each grade's midpoint in place of the "
                    "value."
                ),
                ANY_GEOMETRY,
            ),
            report(
                tr("Privacy report"),
                tr("The guarantee, and how often a grade is right. It may be published."),
            ),
            parameters.epsilon_total(),
        ]

    def execute(self, run: Run) -> None:
        part, grades = run.progress.part(0, 0.5), run.integer("GRADES")
        places, secrets = read_confidential_places(
            run.source("POIS"), run.matrix("BOUNDS", 3), run.texts("KEEP_FIELDS"), run.warn, part
        )
        spending = Spending.on(run, "POIS")
        gate = Gate(secrets, spending.epsilon, spending.debit)
        noisy = protect_values(gate, len(secrets), places.bounds, grades)
        run.describe(guarantee(spending.epsilon, places.names))
        run.write({"OUTPUT": lambda _: places.sheet(noisy)}, run.progress.part(0.6, 1))
        run.report(
            lambda: places_report(
                places.names, places.bounds, grades, spending.epsilon, spending.total
            )
        )

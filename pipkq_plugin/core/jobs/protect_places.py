"""pipkq:protectplaces: noise on the confidential attributes of places."""

from __future__ import annotations

from .. import limits
from ..inputs import secrets
from ..privacy import spending
from ..privacy.places import protect_values
from ..progress import Progress
from ..reports.protected_places import guarantee, places_report
from ..runs.job import Job
from ..runs.outputs import LayerOutput, Maker, ReportOutput, Results
from ..runs.parameters import Integer, Shape
from ..runs.request import Request

GRADES = Integer(
    "GRADES",
    "Number of grades",
    "Two rank places best, unless epsilon is above about 8 for each field.",
    default=2,
    least=2,
    most=limits.GRADES,
)
OUTPUT = LayerOutput(
    "OUTPUT",
    "Protected places",
    "The places, sorted by position, with each grade's midpoint in place of the value.",
    shape=Shape.ANY,
    columns="the kept fields, then the confidential ones",
    style="places",
    copies="POIS",
)
REPORT = ReportOutput(
    "REPORT",
    "Privacy report",
    "The guarantee, and how often a grade is right. It may be published.",
)


def run(request: Request, progress: Progress) -> Results:
    """Grade the values, and randomise the grades."""
    (names, bounds), grades, budget = (
        secrets.declared_secrets(request),
        request[GRADES],
        request.spending,
    )
    public, values = secrets.read_secrets(request, progress)
    noisy = protect_values(budget.open_gate(values, public.space), len(values), bounds, grades)
    makers: dict[str, Maker] = {
        OUTPUT.id: lambda _: public.with_values(names, noisy),
        REPORT.id: lambda _: places_report(names, bounds, grades, budget.epsilon, budget.total),
    }
    return Results(makers, about=guarantee(budget.epsilon, names))


JOB = Job(
    id="protectplaces",
    group="privacy",
    title="Protect place attributes",
    tags="differential privacy,noise,randomised response,confidential,anonymise",
    help=(
        "Replaces confidential values of places, such as revenue, with noisy grades that are fit "
        "to publish. Any query on the output spends no more of the places' budget.",
        "List each confidential field with its worst and best possible value, which you must not "
        "read from the data. Null counts as the worst. Only those fields and the ones that you "
        "keep are written.",
        "With two grades at epsilon 1, a grade is right 73% of the time for one field, and only "
        "58% for three. The chance is 1 / (1 + exp(-epsilon / fields)).",
    ),
    parameters=(*secrets.PARAMETERS, GRADES, *spending.PARAMETERS),
    outputs=(OUTPUT, REPORT, spending.EPSILON_TOTAL),
    protects=secrets.POIS,
    run=run,
)

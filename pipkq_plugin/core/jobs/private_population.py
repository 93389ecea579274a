"""pipkq:privatepopulation: stand-ins for the people, which any tool can then use for free."""

from __future__ import annotations

from dataclasses import replace

from ..inputs import completion, roads, users
from ..inputs.private_people import PEOPLE, open_gate
from ..inputs.questions import pairing_of
from ..outputs.stand_ins import STAND_INS, check_item_names, stand_ins_table
from ..privacy import spending
from ..privacy.population import populate
from ..progress import Progress
from ..reports.guarantee import TOO_FEW, description
from ..reports.private_population import population_guarantee, population_report
from ..runs.job import Job
from ..runs.outputs import Look, ReportOutput, Results
from ..runs.request import Request

OUTPUT = replace(STAND_INS, id="OUTPUT", by_default=True)
REPORT = ReportOutput(
    "REPORT", "Privacy report", "How to read the stand-ins, and the guarantee. It may be published."
)


def run(request: Request, progress: Progress) -> Results:
    """Count the people along the roads, with noise, and spread stand-ins by the counts."""
    network, spent = roads.load_network(request, progress.part(0, 0.3)), request.spending
    gate, questions = open_gate(request, network.snapper, progress.part(0.3, 0.6))
    items, part = questions.items, progress.part(0.6, 1)
    found = populate(gate, network.network, questions if questions.asked else None, part)
    warning = TOO_FEW if found.too_few else ""
    if warning:
        progress.warn(warning)
    return Results(
        {
            OUTPUT.id: lambda _: stand_ins_table(
                found.crowd, items, found.matters, found.too_few, network
            ),
            REPORT.id: lambda _: population_report(
                found, items[: questions.asked], spent.epsilon, spent.total
            ),
        },
        Look(items),
        description(spent.epsilon, population_guarantee(spent.epsilon), warning),
    )


JOB = Job(
    id="privatepopulation",
    group="privacy",
    title="Private population",
    tags="differential privacy,synthetic,population,homes,stand-ins,density,publish",
    help=(
        "Replaces confidential homes with weighted stand-ins along the roads. They are "
        "differentially private, and so is anything that is worked out from them.",
        "Spend epsilon once here. Then give the stand-ins to the nearest places, access, site or "
        "exact query tools as often as you like: their outputs keep the private label for as long "
        "as the layer is unchanged.",
        "With preference columns, each stand-in also gets a top priority and a yes or no for each "
        "item. Positions then get about half of the budget, so leave them out if you need none.",
        "The roads count as public, so they must not be clipped to the people.",
    ),
    parameters=(*roads.PARAMETERS, *PEOPLE, *completion.PARAMETERS, *spending.PARAMETERS),
    outputs=(OUTPUT, REPORT, spending.EPSILON_TOTAL),
    check=lambda request: check_item_names(pairing_of(request).items),
    protects=users.USERS,
    run=run,
)

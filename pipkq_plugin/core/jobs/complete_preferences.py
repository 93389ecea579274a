"""pipkq:completepreferences: stage 1."""

from __future__ import annotations

import numpy as np

from ..inputs import completion, users
from ..inputs.points import LeftOut
from ..inputs.questions import pairing_of
from ..outputs.preferences import completed_table, rules_table
from ..preferences.completion import Completer
from ..progress import Progress
from ..runs.job import Job
from ..runs.outputs import LayerOutput, Look, Maker, Results
from ..runs.parameters import Shape
from ..runs.request import Request

OUTPUT = LayerOutput(
    "OUTPUT",
    "Completed users",
    "Each user with a 0 or 1 for every item.",
    shape=Shape.POINT,
    columns="user_id, weight (if given), s_ and each rated item (its strength, 0 to 1), key_pref, "
    "inferred, then 0 or 1 for each item",
    style="members",
)
RULES = LayerOutput(
    "RULES",
    "Rules",
    "The rules that voted on blanks, and the maximal itemsets.",
    shape=Shape.NONE,
    columns="kind, if_yes, if_no, items, support, confidence, cells",
    by_default=False,
)


def check(request: Request) -> None:
    """Refuse a run without an item."""
    if not pairing_of(request).columns:
        raise users.PREFERENCE_FIELDS.error("choose at least one column.")


def run(request: Request, progress: Progress) -> Results:
    """Learn the rules from the table."""
    table = users.load_users(request, LeftOut(progress), progress)
    answers, points = table.users.answers, table.points
    weight = table.users.weight
    counted = np.ones(len(points)) if weight is None else weight
    completer = Completer(answers, counted, completion.completion_options(request))
    makers: dict[str, Maker] = {
        OUTPUT.id: lambda part: completed_table(points, completer.complete(answers, part), weight),
        RULES.id: lambda part: rules_table(completer, answers.items, part),
    }
    return Results(makers, Look(answers.items))


JOB = Job(
    id="completepreferences",
    group="stages",
    title="Complete preferences",
    tags="association rules,impute,missing,survey,frequent itemsets,pcar",
    help=(
        "Stage 1: fills the blanks in a table of preferences from association rules, and names "
        "each person's top priority.",
        "Stated cells never change. The rules output shows which rules decided the blanks.",
        "The output is confidential. It goes into 'Group users', and never into the private query.",
    ),
    parameters=(
        users.USERS,
        users.USER_ID,
        *users.ITEMS,
        *users.READING,
        users.WEIGHT_FIELD,
        *completion.PARAMETERS,
    ),
    outputs=(OUTPUT, RULES),
    check=check,
    run=run,
)

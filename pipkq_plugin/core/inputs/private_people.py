"""What the private jobs share: the people's parameters, and the way to the gate."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..network.snapping import Snapper
from ..privacy.gate import Gate
from ..privacy.guards import ONE_ROW_EACH
from ..privacy.noisy_answers import Questions
from ..privacy.records import Records
from ..progress import Progress
from ..runs.parameters import Layer, Parameters
from ..runs.request import Request
from . import completion, users
from .questions import ITEMS, KEY_FIELD

PEOPLE: Parameters = (users.USERS, users.USER_ID, ONE_ROW_EACH, *ITEMS, *users.READING)


def optional(*parameters: Parameters) -> Parameters:
    """Join sets of parameters, with every layer among them made optional."""
    return tuple(
        replace(each, optional=True) if isinstance(each, Layer) else each
        for some in parameters
        for each in some
    )


def open_gate(
    request: Request, snapper: Snapper | None, progress: Progress
) -> tuple[Gate[Records], Questions]:
    """Read the people, attach them to any roads, and put them behind the run's gate."""
    table = users.load_users_quietly(request, progress.part(0, 0.5))
    space, answers = table.users.space, table.users.answers
    spots = np.zeros(len(space), dtype=np.int64)
    if snapper is not None:
        spots, _ = snapper.attach(space, progress.part(0.5, 1))
    # Without items, a cell of KEY_FIELD names none, and that is no fault.
    people = replace(table.users, unreadable=table.users.unreadable & (answers.asked > 0))
    options, declared = completion.completion_options(request), bool(request[KEY_FIELD])
    gate = request.spending.open_gate(Records(people, spots), table.rows.space)
    return gate, Questions(answers.items, answers.asked, options, declared)

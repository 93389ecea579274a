"""Parting a long list of advanced parameters by subject."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from qgis.gui import QgsCollapsibleGroupBoxBasic
from qgis.PyQt.QtWidgets import QVBoxLayout

from ...assets import tr
from ...core.inputs import (
    candidates,
    completion,
    groups,
    names,
    origins,
    places,
    query,
    questions,
    roads,
    selection,
    users,
)
from ...core.privacy import spending
from ...core.runs.job import Job
from ...core.runs.parameters import Parameters

MANY = 8  # fewer advanced parameters are quicker to scan than to unfold
OTHER = "Other"
SUBJECTS: dict[str, Parameters] = {
    "Roads": roads.PARAMETERS,
    "Places": (*places.PARAMETERS, *places.CRITERIA),
    "Origins": origins.PARAMETERS,
    "Candidate sites": candidates.PARAMETERS,
    "Users and their positions": (users.USERS, users.USER_ID, *users.POSITION),
    "What the answers mean": (*questions.ITEMS, *questions.PARAMETERS, users.WEIGHT_FIELD),
    "Filling in blanks": completion.PARAMETERS,
    "Grouping": (*groups.PARAMETERS, groups.CENTRE),
    "Choosing places": selection.PARAMETERS,
    "Map page": names.PAGE_PARAMETERS,
    "Privacy": (*spending.PARAMETERS, query.ALLOCATION),
}


def sort_by_subject(job: Job, wrappers: Mapping[str, Any], added: Mapping[str, Any]) -> None:
    """Move the advanced parameters into a folded box for each subject, if there are many.

    `added` has the widgets that belong under some of the parameters.
    """
    subject_of = {each.id: subject for subject, listed in SUBJECTS.items() for each in listed}
    advanced = [each.id for each in job.parameters if each.advanced and each.id in wrappers]
    if len(advanced) < MANY:
        return
    outer = wrappers[advanced[0]].wrappedWidget().parentWidget()
    boxes: dict[str, Any] = {}
    for name in advanced:
        subject = subject_of.get(name, OTHER)
        if subject not in boxes:
            boxes[subject] = QgsCollapsibleGroupBoxBasic(tr(subject), outer)
            boxes[subject].setLayout(QVBoxLayout())
        for widget in (
            wrappers[name].wrappedLabel(),
            wrappers[name].wrappedWidget(),
            added.get(name),
        ):
            if widget is not None:
                boxes[subject].layout().addWidget(widget)
    for subject in sorted(boxes, key=lambda each: each == OTHER):
        outer.layout().addWidget(boxes[subject])
        boxes[subject].setCollapsed(True)

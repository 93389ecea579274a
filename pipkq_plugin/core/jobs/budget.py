"""pipkq:budget: the ledger as a table."""

from __future__ import annotations

import numpy as np

from ..progress import Progress
from ..runs.job import Job
from ..runs.outputs import LayerOutput, Results
from ..runs.parameters import Shape
from ..runs.request import Request
from ..table import Table, reals, texts

OUTPUT = LayerOutput(
    "OUTPUT",
    "Privacy budget",
    "One row a run, oldest first.",
    shape=Shape.NONE,
    columns="dataset, algorithm, epsilon, total, time",
    optional=False,
)


def run(request: Request, progress: Progress) -> Results:
    """List the runs."""
    entries = request.ledger.entries()
    progress.info(f"The ledger is {request.ledger.path}")
    columns = [
        texts("dataset", (entry.dataset for entry in entries)),
        texts("algorithm", (entry.algorithm for entry in entries)),
        reals("epsilon", np.array([entry.epsilon for entry in entries])),
        reals("total", np.array([entry.total for entry in entries])),
        texts("time", (entry.time for entry in entries)),
    ]
    return Results({OUTPUT.id: lambda _: Table(columns)})


JOB = Job(
    id="budget",
    group="privacy",
    title="List the privacy budget",
    tags="differential privacy,epsilon,ledger,spent,history",
    help=(
        "Lists every private run that you have made on this computer, with the epsilon that it "
        "spent and its dataset's total up to then.",
        "The desktop, qgis_process and the Python API share this ledger. The log says where its "
        "file is. Back it up, and take it with you to a new computer.",
    ),
    parameters=(),
    outputs=(OUTPUT,),
    run=run,
)

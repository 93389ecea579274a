"""The algorithms. Each module here declares one, as ``JOB``."""

from importlib import import_module
from pkgutil import iter_modules

from ..runs.job import GROUPS, Job

_FOUND: list[Job] = [
    import_module(f".{each.name}", __name__).JOB for each in iter_modules(__path__)
]
JOBS = {job.id: job for job in sorted(_FOUND, key=lambda job: list(GROUPS).index(job.group))}

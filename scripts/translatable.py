"""Print the jobs' declared texts as calls of ``tr``, which is the form that pylupdate looks for."""

from __future__ import annotations

from collections.abc import Iterator

from pipkq_plugin.core.jobs import JOBS
from pipkq_plugin.core.runs.job import GROUPS


def declared_texts() -> Iterator[str]:
    """Yield all that the dialogs translate."""
    yield from GROUPS.values()
    for job in JOBS.values():
        yield from (job.title, job.tags, *job.help)
        for output in job.outputs:
            yield from (output.label, output.help, getattr(output, "formats", ""))
        for parameter in job.parameters:
            yield from (parameter.label, parameter.help, *getattr(parameter, "headers", ()))
            yield from getattr(parameter, "options", {}).values()


if __name__ == "__main__":
    print("\n".join(f"tr({text!r})" for text in dict.fromkeys(declared_texts()) if text))

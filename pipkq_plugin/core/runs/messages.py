"""The core's messages name parameters by id. Each interface adds its own names for them."""

from __future__ import annotations

import re

from .job import Job

# A user's value in quotes, which is left alone, or a word that may be an id.
_WORD = re.compile(r"(?<!\w)'.*?'(?!\w)|pipkq:\w+|\b[A-Z][A-Z_]*\b")


def with_labels(message: str, job: Job) -> str:
    """Say what the dialog calls the parameters in a message, where the message does not."""
    labels = job.labels
    named = dict.fromkeys(word for word in _WORD.findall(message) if word in labels)
    keys = [
        f"{name} is \u201c{labels[name]}\u201d"
        for name in named
        if labels[name].casefold() not in message.casefold()
    ]
    return f"{message} [{'; '.join(keys)}]" if keys else message


def in_api_names(message: str, ids: frozenset[str]) -> str:
    """Spell the given ids as keywords, and algorithms as functions."""

    def respell(found: re.Match[str]) -> str:
        word = found[0]
        if word.startswith("pipkq:"):
            return word.replace("pipkq:", "api.")
        return word.lower() if word in ids else word

    return _WORD.sub(respell, message)

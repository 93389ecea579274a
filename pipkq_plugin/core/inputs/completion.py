"""Stage 1's parameters."""

from __future__ import annotations

from ..preferences.completion import CompletionOptions
from ..runs.parameters import Number, Parameters
from ..runs.request import Request

MIN_SUPPORT = Number(
    "MIN_SUPPORT",
    "Least support of a rule (0 to 1)",
    "The share of people that a rule must rest on.",
    default=CompletionOptions.min_support,
    most=1,
    advanced=True,
)
MIN_CONFIDENCE = Number(
    "MIN_CONFIDENCE",
    "Least confidence of a rule (0 to 1)",
    "How sure a rule must be to turn a blank into a yes.",
    default=CompletionOptions.min_confidence,
    most=1,
    advanced=True,
)
PARAMETERS: Parameters = (MIN_SUPPORT, MIN_CONFIDENCE)


def completion_options(request: Request) -> CompletionOptions:
    """Read the parameters."""
    return CompletionOptions(request[MIN_SUPPORT], request[MIN_CONFIDENCE])

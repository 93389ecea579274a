"""The one family of errors that users are meant to read."""


class PipkqError(Exception):
    """A fault in the input or surroundings, with a one-line message for the user."""


class CancelledError(PipkqError):
    """The user stopped the run."""

    def __init__(self) -> None:
        super().__init__("The run was cancelled.")


class LimitError(PipkqError):
    """A job is larger than a stated limit."""


class LedgerError(PipkqError):
    """The budget ledger refused a run, or could not record it."""

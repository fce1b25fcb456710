"""The ways in which an audit gives less than a full report."""

from collections.abc import Iterable
from difflib import get_close_matches


class Refusal(Exception):
    """The audit cannot run as asked. The message says what to do instead."""


class NotApplicable(Exception):
    """The repository has nothing for an audit or check to look at. The message says what."""


class Unreadable(Exception):
    """One input cannot be used. The caller names it in `not_measured` and goes on."""

    def __init__(self, cause: str, line: int | None = None) -> None:
        super().__init__(cause if line is None else f"line {line}: {cause}")
        self.cause = cause
        self.line = line


def did_you_mean(name: str, valid: Iterable[str], *, cutoff: float = 0.6) -> str:
    """A sentence to append that names the nearest valid spelling, or nothing."""
    nearest = get_close_matches(name, list(valid), n=1, cutoff=cutoff)
    return f" Did you mean '{nearest[0]}'?" if nearest else ""


def log_traceback(what: str) -> None:
    """Keeps the exception that is being handled for `--debug`, which shows this log."""
    import logging  # Slow to import, and most runs meet no error.

    logging.getLogger("ctxscope").debug(what, exc_info=True)

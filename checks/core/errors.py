"""The two ways an audit can fall short: wholly, or by one file."""

from collections.abc import Iterable
from difflib import get_close_matches


class Refusal(Exception):
    """The audit cannot run as asked. The message says what to do instead."""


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

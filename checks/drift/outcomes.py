"""What a check gives back besides findings."""

from collections.abc import Iterator
from dataclasses import dataclass

from checks.drift.report import DriftFinding


@dataclass(frozen=True)
class Note:
    """Worth knowing, but no fault."""

    text: str
    unverified: int | None = None


Outcomes = Iterator[DriftFinding | Note]

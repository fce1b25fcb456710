"""The options and the record of `score`."""

from collections.abc import Sequence
from typing import Annotated, Literal

from pydantic import Field

from checks.core.options import Option
from checks.core.report import Model, Report

DEFAULT_THRESHOLD = 80

Status = Literal["pass", "warn", "fail"]


class ScoreOptions(Model):
    """The score to reach, and where to look for the file."""

    # The spelling with one dash is ktext's, so that its users' scripts keep working.
    threshold: Annotated[
        int,
        Field(ge=0, le=100),
        Option(
            "the lowest passing score, a whole number from 0 to 100",
            "N",
            flags=("--threshold", "-threshold"),
        ),
    ] = DEFAULT_THRESHOLD
    search_upward: bool = True
    """Whether a directory without the file stands for the nearest one above it that has it."""


class Section(Model):
    """The score of one section, with the reason for each point."""

    name: str
    score: int
    max: int
    status: Status
    details: Sequence[str]
    fixes: Sequence[str]


class NextStep(Model):
    """What would gain a section's remaining points."""

    section: str
    points_available: int
    advice: str


class Violation(Model):
    """One way in which the file departs from the schema."""

    path: str
    """Dotted, as in `decisions.0.date`. Empty for the document itself."""
    line: int
    message: str


class ScoreReport(Report):
    """The record of `score`. An invalid file has errors and no score."""

    audit: str = "score"
    file: str
    valid: bool
    score: int | None = None
    threshold: int
    passes: bool = Field(serialization_alias="pass", default=False)
    errors: Sequence[Violation] = ()
    sections: Sequence[Section] = ()
    next_steps: Sequence[NextStep] = ()
    fixes: Sequence[str] = ()
    warnings: Sequence[str] = ()

"""The labelled readings, and their split into a tuning half and a test half."""

import hashlib
import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

READINGS = Path(__file__).with_name("readings.jsonl")
SEEN = Path(__file__).with_name("seen.txt")

HALVES = ("tuning", "test")
REFERENCE_KINDS = ("path", "link", "command")
KINDS = (*REFERENCE_KINDS, "subcommand", "symbol", "env", "count", "version", "dependency", "other")
CATEGORIES = {
    "confirmed": ("removed", "renamed", "never-true", "outdated", "misleading"),
    "rejected": (
        "still-true",
        "changed-together",
        "not-a-claim",
        "example",
        "external",
        "generated",
        "historical",
        "negated",
    ),
    "doubtful": ("unsettled",),
}
"""The reasons that each verdict may have."""
PER_REPOSITORY = 10
PER_COMMIT = 3


@dataclass(frozen=True)
class Row:
    """One candidate that was read. docs/corpus.md lists the values of each field."""

    repo: str
    commit: str
    """Where the line is still wrong."""
    fixed_in: str
    file: str
    line: int
    target: str
    kind: str
    language: str
    written_in: str
    """The human language of the instructions."""
    evidence: str
    verdict: str
    category: str

    @property
    def half(self) -> str:
        return half_of(self.repo)


def readings() -> list[Row]:
    return [Row(**json.loads(line)) for line in READINGS.read_text(encoding="utf-8").splitlines()]


def corrections() -> list[Row]:
    return [row for row in readings() if row.verdict == "confirmed"]


def half_of(repo: str) -> str:
    """The name alone decides, so a new repository moves no other."""
    name = repo.lower()
    return "tuning" if name in _seen() else HALVES[hashlib.sha256(name.encode()).digest()[-1] % 2]


@cache
def _seen() -> set[str]:
    lines = SEEN.read_text(encoding="utf-8").lower().splitlines()
    return {line for line in lines if not line.startswith("#")}

"""What the search for skills, commands and agents finds."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from checks.clients.claude.reading import NO_CONTENT, FileContent, Loads, Scope, read_content
from checks.clients.claude.settings import Problem
from checks.core.errors import Unreadable

Kind = Literal["skill", "command", "agent"]
Obstacle = Literal["dropped", "manual", "shadowed", "switched_off", "too_large", "undescribed"]

MAX_BYTES: dict[Kind, int] = {"skill": 1_000_000, "command": 1024**2, "agent": 1024**2}


@dataclass(frozen=True)
class Listed:
    kind: Kind
    path: Path
    scope: Scope
    name: str
    source: FileContent = NO_CONTENT
    loads: Loads = "start"
    why: str = ""
    line: str = field(default="", repr=False)
    """Its line in the listing. For one that is never listed, what the line would have been."""
    bare_line: str = field(default="", repr=False)
    """What is left of the line without its description."""
    lost: str = field(default="", repr=False)
    """The part of the description that the length cap or the budget cut off."""
    directory: Path | None = None
    """For a subdirectory's skill, that subdirectory."""
    obstacle: Obstacle | None = None
    """Why it is not in the listing at start."""
    rival: Path | None = None
    """The file that shadows it."""

    def within_limit(self) -> "Listed":
        if self.source.size <= MAX_BYTES[self.kind]:
            return self
        return self.unlisted("too_large", f"larger than {MAX_BYTES[self.kind]:,} bytes")

    def unlisted(self, obstacle: Obstacle, why: str, rival: Path | None = None) -> "Listed":
        return replace(self, loads="never", obstacle=obstacle, why=why, rival=rival)


@dataclass
class Catalogue:
    entries: list[Listed] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    """Files that could not be read."""

    def read(self, path: Path) -> FileContent | None:
        try:
            return read_content(path)
        except Unreadable as error:
            self.problems.append(Problem(path, error.cause))
            return None

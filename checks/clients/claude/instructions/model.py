"""What the walk over instruction files finds."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from checks.clients.claude.imports import Import
from checks.clients.claude.patterns import path_patterns
from checks.clients.claude.reading import NO_CONTENT, FileContent, Loads, Scope
from checks.clients.claude.settings import Problem

Kind = Literal["instructions", "rule", "import", "memory"]
Obstacle = Literal[
    "blank",
    "denied",
    "duplicate",
    "elsewhere",
    "excluded",
    "hidden",
    "linked_outside",
    "linked_type",
    "outside",
    "switched_off",
    "too_deep",
    "too_large",
    "unreadable",
    "wrong_type",
]


@dataclass(frozen=True)
class Trigger:
    """Touching a file below `directory` that matches `patterns`, if there are any."""

    directory: Path
    patterns: tuple[str, ...] = ()


@dataclass(frozen=True)
class Instruction:
    kind: Kind
    path: Path
    """Absolute, as the client shows it."""
    scope: Scope
    loads: Loads = "start"
    why: str = ""
    text: str = field(default="", repr=False)
    """As sent. For a file that never loads, what would have been sent."""
    lost: str = field(default="", repr=False)
    """What a cap cut off."""
    source: FileContent = NO_CONTENT
    importer: "Instruction | None" = field(default=None, repr=False)
    """For a hidden `AGENTS.md`, the file that hides it."""
    mention: Import | None = None
    triggers: tuple[Trigger, ...] = ()
    obstacle: Obstacle | None = None
    """Why it never loads."""

    @property
    def patterns(self) -> tuple[str, ...]:
        """What its `paths:` comes to, whether or not the client heeds it."""
        return path_patterns(self.source.frontmatter.fields.get("paths"))


@dataclass(frozen=True)
class DeadImport:
    """An `@word` in a file that loads, which names no file. It may be no path at all."""

    importer: Instruction
    mention: Import
    path: Path


@dataclass(frozen=True)
class Instructions:
    files: tuple[Instruction, ...]
    """Each once: those at start in the client's order, those on demand, then the rest."""
    dead_imports: tuple[DeadImport, ...]
    problems: tuple[Problem, ...]
    """Files that could not be read or parsed."""

    @property
    def loaded(self) -> list[Instruction]:
        return [file for file in self.files if file.loads != "never"]

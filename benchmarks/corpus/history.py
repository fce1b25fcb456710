"""The commits that changed instruction files, with the lines that each removed and added."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from benchmarks.corpus.git import git_text

INSTRUCTION_FILES = (
    "CLAUDE.md",
    "AGENTS.md",
    "AGENT.md",
    "GEMINI.md",
    "SKILL.md",
    ".cursorrules",
    ".windsurfrules",
    ".clinerules",
    ".clinerules/**/*.md",
    ".claude/agents/**/*.md",
    ".claude/commands/**/*.md",
    ".claude/rules/**/*.md",
    ".claude/skills/**/*.md",
    ".agents/skills/**/*.md",
    ".cursor/rules/**/*.mdc",
    ".github/copilot-instructions.md",
    ".github/agents/*.md",
    ".github/instructions/**/*.md",
    ".github/prompts/*.md",
    ".junie/guidelines.md",
    ".kiro/steering/*.md",
    ".windsurf/rules/*.md",
)
"""Globs, each matched at any depth."""

_HUNK = re.compile(r"@@ -(\d+)")


@dataclass(frozen=True)
class RemovedLine:
    file: str
    number: int
    text: str
    written_in: str
    """The first commit that put this text in any instruction file, so a move keeps its date."""


@dataclass(frozen=True)
class Change:
    commit: str
    parent: str
    subject: str
    removed: list[RemovedLine]
    added: dict[str, list[str]]
    """New lines, under the name that their file had in the parent."""


def changes(clone: Path) -> Iterator[Change]:
    """Oldest first, along first parents: a line that a branch broke and mended was never stale."""
    log = git_text(
        clone,
        *("log", "--first-parent", "--reverse", "--patch", "--unified=0", "--find-renames"),
        *("--no-ext-diff", "--no-textconv", "--format=%x00%H%x00%P%x00%s%x00", "--"),
        *(f":(glob)**/{pattern}" for pattern in INSTRUCTION_FILES),
    )
    fields = iter(re.split(r"\0(\w+)\0([\w ]*)\0(.*)\0\n", log)[1:])
    written: dict[str, str] = {}
    for commit, parents, subject, patch in zip(fields, fields, fields, fields, strict=True):
        change = Change(commit, parents.partition(" ")[0], subject, [], {})
        for file, number, sign, text in _patch_lines(patch):
            first = written.setdefault(text.strip(), commit)
            if sign == "+":
                change.added.setdefault(file, []).append(text)
            else:
                change.removed.append(RemovedLine(file, number, text, first))
        yield change


def _patch_lines(patch: str) -> Iterator[tuple[str, int, str, str]]:
    """The file, old line number, sign and text of each changed line."""
    for diff in patch.split("\ndiff --git "):
        header, _, hunks = diff.partition("\n@@")
        # Deleting a whole file corrects no line of it.
        if "\ndeleted file mode" in header:
            continue
        name = re.search(r"^(?:--- a|\+\+\+ b)/(.*?)\t?$", header, re.MULTILINE)
        number = 0
        for line in f"@@{hunks}".split("\n") if name else ():
            if hunk := _HUNK.match(line):
                number = int(hunk[1])
            elif line.startswith(("-", "+")):
                yield name[1], number, line[0], line[1:].rstrip("\r")
                number += line[0] == "-"

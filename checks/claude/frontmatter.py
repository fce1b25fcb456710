"""Frontmatter as the client reads it, which is more forgiving than YAML and fails in silence."""

import re
from dataclasses import dataclass, field
from typing import Any

from checks.core.errors import Unreadable
from checks.sources.files import with_lf

_BLOCK = re.compile(r"---\s*\n(.*?)---\s*", re.DOTALL)
_SIMPLE_ENTRY = re.compile(r"([A-Za-z][\w-]*): +([A-Za-z][^\x00-\x1f\x7f-\x9f\u2028-\u202f]*)")
_KEYWORDS = frozenset({"true", "false", "null"})
_REPAIRABLE_ENTRY = re.compile(r"^([A-Za-z_-]+):[^\S\n]+(.+)$", re.MULTILINE)
_NEEDS_QUOTES = re.compile(r"[{}\[\]*&#!|>%@`]|: ")
_LEADING_TABS = re.compile(r"^\t+", re.MULTILINE)


@dataclass(frozen=True)
class Frontmatter:
    body: str
    """What follows the block, or the whole text if there is none."""
    body_line: int = 1
    source: str | None = None
    """The text between the markers. None where the client sees no frontmatter."""
    fields: dict[str, Any] = field(default_factory=dict)
    """Empty when the block is broken."""
    lines: dict[str, int] = field(default_factory=dict)
    """The line of each field in the file."""
    error: Unreadable | None = None


def read_frontmatter(text: str) -> Frontmatter:
    """Splits a whole file. Never raises: see `error`."""
    text = text.removeprefix("\ufeff")
    found = _BLOCK.match(text)
    if found is None:
        return Frontmatter(text)
    body, body_line, source = text[found.end() :], found[0].count("\n") + 1, with_lf(found[1])
    first_line = text.count("\n", 0, found.start(1)) + 1
    try:
        fields, lines = _simple(source, first_line) or _tolerant(source, first_line)
    except Unreadable as error:
        return Frontmatter(body, body_line, source, error=error)
    return Frontmatter(body, body_line, source, fields, lines)


def _simple(source: str, first_line: int) -> tuple[dict[str, Any], dict[str, int]] | None:
    """Most blocks are one plain string a line, and need no YAML library."""
    fields, lines = {}, {}
    for number, line in enumerate(source.removesuffix("\n").split("\n"), first_line):
        entry = _SIMPLE_ENTRY.fullmatch(line.rstrip(" "))
        if entry is None or ": " in f"{entry[2]} " or " #" in line or entry[2].lower() in _KEYWORDS:
            return None
        fields[entry[1]], lines[entry[1]] = entry[2], number
    return fields, lines


def _tolerant(source: str, first_line: int) -> tuple[dict[str, Any], dict[str, int]]:
    from checks.sources.yaml import parse_yaml  # Slow to import.

    try:
        root = parse_yaml(source, first_line=first_line, allow_duplicates=True)
    except Unreadable:
        root = parse_yaml(_repaired(source), first_line=first_line, allow_duplicates=True)
    fields = {key.text: value.plain() for key, value in root.entries}
    return fields, {key.text: key.line for key, _ in root.entries}


def _repaired(source: str) -> str:
    spaced = _LEADING_TABS.sub(lambda tabs: "  " * len(tabs[0]), source)
    return _REPAIRABLE_ENTRY.sub(_quoted, spaced)


def _quoted(entry: re.Match[str]) -> str:
    key, value = entry.groups()
    is_quoted = value[0] in "\"'" and value[-1] == value[0]
    if is_quoted or not _NEEDS_QUOTES.search(value):
        return entry[0]
    escaped = value.replace("\\", "\\\\").replace('"', '\\"')
    return f'{key}: "{escaped}"'

"""The files that tell the agent who it is: present, short and well formed."""

import re
from collections.abc import Callable
from datetime import date
from typing import Any

from checks.core.config.drift import IdentityFile
from checks.core.errors import NotApplicable, Unreadable
from checks.core.rules import Severity
from checks.core.text import excerpt
from checks.drift.fields import read_fields
from checks.drift.outcomes import Outcomes
from checks.drift.project import IDENTITY, SOUL, Project
from checks.drift.report import DriftFinding
from checks.drift.rulebook import BRIDGE_CONFIG
from checks.drift.rules import AGENT_IDENTITY
from checks.sources.files import split_lines

SOUL_MAX_LINES = 80
SOUL_MAX_BYTES = 4_096
_IF_MISSING: dict[str, Severity] = {SOUL: "P1", IDENTITY: "P2"}


def check(project: Project) -> Outcomes:
    is_set_up = project.exists(BRIDGE_CONFIG)
    if not (is_set_up or project.config.identity_files or any(map(project.exists, _IF_MISSING))):
        raise NotApplicable("no identity files, and drift.identity_files is not set")
    for entry in project.config.identity_files:
        yield from _configured(project, entry)
    for path, kind in ((SOUL, "soul"), (IDENTITY, "identity")):
        if not project.exists(path):
            yield from (_missing(path, _IF_MISSING[path]),) if is_set_up else ()
        elif real := _readable(project, path):
            yield from _frontmatter(project, real, kind)
            if path == SOUL:
                yield from _size(project, real, SOUL_MAX_LINES, SOUL_MAX_BYTES)
            else:
                yield from _name(project, real)


def _configured(project: Project, entry: IdentityFile) -> Outcomes:
    if not project.exists(entry.path):
        yield _missing(entry.path, "P2")
    elif path := _readable(project, entry.path):
        yield from _size(project, path, entry.max_lines, entry.max_bytes)
        for key in entry.required_keys:
            if read_fields(project, path, after_comments=True).get(key) is None:
                yield _finding(path, None, f"The key '{excerpt(key)}' is missing.", key, "Add it.")


def _readable(project: Project, path: str) -> str | None:
    real = project.real_path(path)
    if real is None:
        project.skip(path, Unreadable("it leads outside the repository"))
    return real if real and project.includes(path) else None


def _size(project: Project, path: str, max_lines: int | None, max_bytes: int | None) -> Outcomes:
    lines = len(split_lines(project.text(path)))
    size = project.repository.size(project.repository.root / path)
    for unit, actual, limit in (("lines", lines, max_lines), ("bytes", size, max_bytes)):
        if limit is not None and actual > limit:
            message = f"The file has more {unit} than an identity file may."
            evidence = f"It has {actual:,}; the limit is {limit:,}."
            fix = "Shorten it: every session carries it."
            yield _finding(path, None, message, unit, fix, evidence=evidence)


def _frontmatter(project: Project, path: str, kind: str) -> Outcomes:
    fields = read_fields(project, path, after_comments=True)
    if not fields.values:
        fix = "Start with schema_version, type, scope and last_updated between '---' lines."
        yield _finding(path, None, "The frontmatter is missing or broken.", "frontmatter", fix)
        return
    wanted: dict[str, tuple[str, Callable[[Any], bool]]] = {
        "schema_version": ("1", lambda value: type(value) is int and value == 1),
        "type": (kind, lambda value: value == kind),
        "scope": ("core or user", lambda value: value in ("core", "user")),
        "last_updated": ("a date as YYYY-MM-DD", _is_date),
    }
    for key, (expected, is_valid) in wanted.items():
        if not is_valid(fields.get(key)):
            message = (
                f"The frontmatter's {key} is {'wrong' if key in fields.values else 'missing'}."
            )
            yield _finding(path, fields.lines.get(key), message, key, f"Set it to {expected}.")


def _is_date(value: Any) -> bool:
    try:
        return date.fromisoformat(str(value)).isoformat() == str(value)
    except ValueError:
        return False


def _name(project: Project, path: str) -> Outcomes:
    document = project.document(path)
    headings = document.headings
    heading = next((h for h in headings if document.plain_text(h).strip().lower() == "name"), None)
    if heading is None:
        return
    later = (h.line - 1 for h in headings if h.line > heading.line and h.level <= heading.level)
    section = "\n".join(document.lines[heading.end_line : next(later, None)])
    name = project.rulebook.assistant_name()
    is_named = name and re.search(rf"(?<!\w){re.escape(name)}(?!\w)", section, re.IGNORECASE)
    if "assistant_name" not in section and not is_named:
        message = "The Name section does not use the theme's name for the assistant."
        evidence = f"The theme says '{excerpt(name, 60)}'." if name else None
        fix = "Refer to the theme's assistant_name, or change the theme."
        yield _finding(path, heading.line, message, "Name", fix, severity="P3", evidence=evidence)


def _missing(path: str, severity: Severity) -> DriftFinding:
    message, fix = "This identity file is missing.", "Create it."
    return DriftFinding.of(AGENT_IDENTITY, path, None, message, severity=severity, fix=fix)


def _finding(
    path: str, line: int | None, message: str, key: str, fix: str, **more: Any
) -> DriftFinding:
    return DriftFinding.of(
        AGENT_IDENTITY, path, line, message, target=excerpt(key), fix=fix, **more
    )

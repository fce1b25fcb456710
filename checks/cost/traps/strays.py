"""Files that look meant for Claude Code, under a name or in a place where it does not look."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from checks.claude.listings.places import SKILL_FILE
from checks.claude.sources import Scope, context_directories, files_under, names_in, real_path
from checks.core.errors import Unreadable
from checks.core.report import Finding
from checks.core.rules import Severity
from checks.core.text import counted
from checks.cost.rules import MISPLACED_FILE
from checks.cost.traps.scene import Scene, is_note

_Kind = Literal["instructions", "import", "rule", "skill", "command", "agent"]

_EXACT_NAMES = {name.lower(): name for name in ("CLAUDE.md", "CLAUDE.local.md", "AGENTS.md")}
_TEXT_SUFFIXES = (".md", ".mdc", ".mdx", ".markdown", ".txt")
_FOLDER_KINDS: tuple[_Kind, ...] = ("rule", "skill", "command", "agent")
_SET_ASIDE = re.compile(
    r"[._].*|.*(?:archive|disabled|deprecated|template|draft|synced).*", re.IGNORECASE
)
_PUBLISHED = re.compile(r"skills/|skills add|skills install", re.IGNORECASE)


@dataclass(frozen=True)
class Stray:
    kind: _Kind
    path: Path
    why: str
    fix: str | None
    """None where the file is not reported as misplaced: it may be meant for another tool."""
    group: Path | None = None
    """Strays that share a group have one cause, and make one finding."""
    severity: Severity = "P2"
    scope: Scope = "project"


def find_strays(scene: Scene) -> list[Stray]:
    repository = scene.repository
    config_dir, start = repository.environment.config_dir, repository.start
    found = [replace(stray, scope="user") for stray in _in_user_directory(config_dir, scene)]
    chain = [at for at in (start, *start.parents) if at.is_relative_to(repository.root)]
    for directory in reversed(chain):
        found += _misnamed(directory, scene)
        found += _other_skill_folders(directory, scene)
    for directory in repository.derived(context_directories):
        is_in_reach = directory in chain or directory.is_relative_to(start)
        if is_in_reach and not scene.is_sample_directory(directory):
            found += _in_claude_directory(directory / ".claude", scene)
    # On a file system that ignores case, the client finds `claude.md` under the right name.
    known = [file.path for file in scene.instructions.files]
    known += [entry.path for entry in scene.listing.entries]
    spellings = {str(path).lower(): path for path in known}
    unique: dict[Path, Stray] = {}
    for stray in found:
        twin = spellings.get(str(stray.path).lower())
        if real_path(stray.path) not in scene.reached and not (twin and twin.samefile(stray.path)):
            unique.setdefault(real_path(stray.path), stray)
    return list(unique.values())


def misplaced_files(scene: Scene, strays: list[Stray]) -> Iterator[Finding]:
    groups: dict[Path, list[Stray]] = {}
    for stray in strays:
        if stray.fix:
            groups.setdefault(stray.group or stray.path, []).append(stray)
    for first, *others in groups.values():
        also = f", like {counted(len(others), 'other')} beside it" if others else ""
        sizes = [scene.tokens_in(stray.path) for stray in (first, *others)]
        yield scene.finding(
            MISPLACED_FILE,
            first.path,
            1,
            f"Not loaded{also}: {first.why}.",
            fix=first.fix,
            tokens=sum(filter(None, sizes)) or None,
            severity=first.severity,
        )


def _in_user_directory(directory: Path, scene: Scene) -> Iterator[Stray]:
    if os.path.isfile(path := directory / "AGENTS.md"):
        why = "there is no AGENTS.md at user level"
        yield Stray("instructions", path, why, "Import it from the CLAUDE.md beside it.")
    yield from _in_claude_directory(directory, scene)


def _in_claude_directory(directory: Path, scene: Scene) -> Iterator[Stray]:
    names = names_in(directory)
    if "CLAUDE.local.md" in names and os.path.isfile(path := directory / "CLAUDE.local.md"):
        why = "CLAUDE.local.md is not read from inside .claude"
        if directory.is_relative_to(scene.repository.start):
            why += " until a session opens a file there"
        yield Stray("instructions", path, why, "Move it to the project's own directory.")
    yield from _misnamed(directory, scene)
    for path in files_under(scene.repository, directory / "rules"):
        if path.suffix != ".md" and path.suffix.lower() in _TEXT_SUFFIXES:
            why = f"a rule must end in .md, not {path.suffix}"
            fix = None if _is_mentioned(path, scene) else "Rename it to end in .md."
            yield Stray("rule", path, why, fix)
    yield from _unfound_skills(directory / "skills", scene)
    for kind in (kind for kind in _FOLDER_KINDS if kind in names):
        for path in files_under(scene.repository, directory / kind):
            if path.suffix == ".md" and (kind != "skill" or path.name == SKILL_FILE):
                why, fix = f"the directory must be named {kind}s", f"Rename {kind}/ to {kind}s/."
                yield Stray(kind, path, why, fix, directory / kind)


def _misnamed(directory: Path, scene: Scene) -> Iterator[Stray]:
    names = names_in(directory)
    for name in names:
        path, exact = directory / name, _EXACT_NAMES.get(name.lower(), name)
        if exact != name and os.path.isfile(path):
            # Beside the real thing, `agents.md` is a page about agents.
            is_page = exact == "AGENTS.md" and ("CLAUDE.md" in names or "AGENTS.md" in names)
            if not is_page:
                why = f"the name must be {exact}, except on a file system that ignores case"
                yield Stray("instructions", path, why, f"Rename it to {exact}.")
        elif name == "CLAUDE.md" and os.path.islink(path) and not os.path.exists(path):
            # A link that was edited as text keeps the editor's final newline in its target.
            has_space = (target := os.readlink(path)) != target.strip()
            cause = ", since its target ends in white space" if has_space else ""
            why = f"it is a link that leads nowhere{cause}"
            yield Stray("instructions", path, why, "Make the link again.")
        elif name in ("AGENTS.local.md", "AGENTS.override.md"):
            is_ours = name == "AGENTS.local.md" and not _is_mentioned(path, scene)
            fix = "Import it from CLAUDE.local.md." if is_ours else None
            yield Stray("instructions", path, f"Claude Code does not read {name}", fix)


def _unfound_skills(folder: Path, scene: Scene) -> Iterator[Stray]:
    for name in names_in(folder):
        path = folder / name
        if os.path.isfile(path):
            if name == SKILL_FILE or (name.endswith(".md") and not is_note(name)):
                why = f"a skill is a directory that holds a {SKILL_FILE}"
                home = "NAME" if name == SKILL_FILE else path.stem
                fix = f"Move it to skills/{home}/{SKILL_FILE}."
                yield Stray("skill", path, why, None if _is_mentioned(path, scene) else fix)
        elif not any(os.path.exists(path / mark) for mark in (SKILL_FILE, ".claude-plugin")):
            yield from _skills_in_group(path, scene)


def _skills_in_group(group: Path, scene: Scene) -> Iterator[Stray]:
    if _SET_ASIDE.fullmatch(group.name):
        return
    for path in files_under(scene.repository, group):
        if path.name.lower() != SKILL_FILE.lower():
            continue
        if path.parent == group:
            why = f"the name must be {SKILL_FILE}, except on a file system that ignores case"
            yield Stray("skill", path, why, f"Rename it to {SKILL_FILE}.")
        else:
            why = "skills are found only one directory below skills/"
            yield Stray("skill", path, why, "Move each skill's directory up to skills/.", group)


def _other_skill_folders(directory: Path, scene: Scene) -> Iterator[Stray]:
    listed = {entry.name.rpartition(":")[2] for entry in scene.listing.entries}
    for relative in (".agents/skills", "skills"):
        folder = directory / relative
        paths = [folder / name / SKILL_FILE for name in names_in(folder) if name not in listed]
        paths = [path for path in paths if os.path.isfile(path)]
        if paths and not (relative == "skills" and _publishes_skills(directory, scene)):
            why = f"Claude Code looks for skills in .claude/skills, not in {relative}"
            fix = f"To use them here, link .claude/skills to ../{relative}, or link each skill."
            # Where git ignores the right place, a set-up script fills it.
            expected = scene.repository.display(directory / ".claude" / "skills" / "x" / SKILL_FILE)
            is_generated = scene.repository.ignored([expected])
            yield from (
                Stray("skill", path, why, None if is_generated else fix, folder, "P3")
                for path in paths
            )


def _publishes_skills(directory: Path, scene: Scene) -> bool:
    if any(name.endswith("-plugin") and name.startswith(".") for name in names_in(directory)):
        return True
    try:
        return bool(_PUBLISHED.search(scene.repository.text(str(directory / "README.md"))))
    except Unreadable:
        return False


def _is_mentioned(path: Path, scene: Scene) -> bool:
    """A file that the instructions name is there to be read when it is needed."""
    name = (
        f"{path.parent.name}/{path.name}" if path.parent.name in ("rules", "skills") else path.name
    )
    return any(name in file.text for file in scene.instructions.loaded)

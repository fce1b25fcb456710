"""Reads one instruction file or rule directory, with everything that it imports."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from checks.clients.claude.imports import MAX_IMPORT_HOPS, Import, imports_after, is_importable
from checks.clients.claude.instructions.model import DeadImport, Instruction, Obstacle
from checks.clients.claude.javascript import trim
from checks.clients.claude.markdown import without_comments
from checks.clients.claude.patterns import is_excluded_by
from checks.clients.claude.permissions import read_denial
from checks.clients.claude.reading import (
    NO_CONTENT,
    FileContent,
    files_under,
    read_content,
    role_in,
)
from checks.clients.claude.settings import Problem, load_settings
from checks.clients.inventory import Scope
from checks.core.errors import Unreadable
from checks.sources.repository import Repository

_MAX_INSTRUCTION_BYTES = 4 * 1024 * 1024

_OUTSIDE = "outside the start directory, which works only at start and with approval"
_REASONS: dict[Obstacle, str] = {
    "blank": "blank once frontmatter and comments are removed",
    "denied": "covered by a Read rule in permissions.deny",
    "excluded": "matched by claudeMdExcludes",
    "linked_outside": f"a link to a file {_OUTSIDE}",
    "linked_type": "a link to a file of a type that Claude Code does not read",
    "outside": f"imported from {_OUTSIDE}",
    "too_deep": f"more than {MAX_IMPORT_HOPS} imports deep",
    "too_large": f"larger than {_MAX_INSTRUCTION_BYTES // 1024**2} MiB",
    "unreadable": "cannot be read",
    "wrong_type": "not a file type that Claude Code imports",
}


class _Parsed(NamedTuple):
    content: FileContent = NO_CONTENT
    text: str = ""
    imports: Sequence[Import] = ()
    obstacle: Obstacle | None = None


class Reader:
    """Reads instruction files. As the client does, it passes over those that are in `seen`."""

    def __init__(self, repository: Repository) -> None:
        self.skipped: list[Instruction] = []
        self.dead_imports: list[DeadImport] = []
        self.problems: list[Problem] = []
        self._repository = repository
        self._real_path = repository.real_path
        state = repository.derived(load_settings).project_state
        self._may_leave = bool(state.get("hasClaudeMdExternalIncludesApproved"))
        self._is_denied = read_denial(repository)
        self._parsed: dict[Path, _Parsed] = {}

    def file(self, path: Path, scope: Scope, seen: set[Path]) -> list[Instruction]:
        """An instruction file and then its imports, depth first."""
        if not self._repository.is_file(path):
            return []
        role = role_in(self._repository, path.parent)
        return list(self._tree(Instruction("instructions", path, scope, role=role), seen, 0))

    def rules(self, directory: Path, scope: Scope, seen: set[Path]) -> Iterator[Instruction]:
        role = role_in(self._repository, directory.parent.parent)
        for path in files_under(self._repository, directory):
            if path.name.endswith(".md"):
                rule = Instruction("rule", self._real_path(path), scope, role=role)
                if obstacle := self._ban(path, scope):
                    self._skip(replace(rule, path=path), obstacle)
                elif any(
                    self._ban(at, scope) == "excluded" for at in self._linked(path, directory)
                ):
                    self._skip(replace(rule, path=path), "excluded")
                elif not is_importable(rule.path.name):
                    self._skip(replace(rule, path=path), "linked_type")
                elif rule.path != path and not self._may_reach(rule):
                    self._skip(replace(rule, path=path), "linked_outside")
                else:
                    yield from self._tree(rule, seen, 0)

    @contextmanager
    def confined(self) -> Iterator[None]:
        """What loads on demand cannot lead out of the start directory, even with approval."""
        approved, self._may_leave = self._may_leave, False
        try:
            yield
        finally:
            self._may_leave = approved

    def filled(self, file: Instruction) -> Instruction:
        """The file with its text, without following its imports."""
        content, text, _, obstacle = self._parse(file.path)
        filled = replace(file, content=content, text=text)
        return never(filled, obstacle) if obstacle else filled

    def _tree(self, file: Instruction, seen: set[Path], depth: int) -> Iterator[Instruction]:
        real = self._real_path(file.path)
        if file.path in seen or real in seen:
            return
        if obstacle := self._obstacle(file, depth):
            self._skip(file, obstacle)
            return
        seen |= {file.path, real}
        file = self.filled(file)
        if file.obstacle:
            self._skip(file, file.obstacle)
            return
        yield file
        for mention in self._parse(file.path).imports:
            path = resolve_import(self._repository, real, mention.target)
            if self._repository.is_file(path):
                child = Instruction("import", path, file.scope, importer=file, mention=mention)
                yield from self._tree(replace(child, role=file.role), seen, depth + 1)
            elif self._repository.sees(path):
                self.dead_imports.append(DeadImport(file, mention, path))

    def _obstacle(self, file: Instruction, depth: int) -> Obstacle | None:
        if ban := self._ban(file.path, file.scope):
            return ban
        if not is_importable(file.path.name):
            return "wrong_type"
        if depth > MAX_IMPORT_HOPS:
            return "too_deep"
        return "outside" if depth and not self._may_reach(file) else None

    def _ban(self, path: Path, scope: Scope) -> Obstacle | None:
        """The obstacle that settings put in a file's way, if any."""
        if scope == "managed":
            return None
        if is_excluded(self._repository, path):
            return "excluded"
        is_denied = scope != "user" and (
            self._is_denied(path) or self._is_denied(self._real_path(path))
        )
        return "denied" if is_denied else None

    def _may_reach(self, file: Instruction) -> bool:
        if self._may_leave or file.scope == "user":
            return True
        return self._real_path(file.path).is_relative_to(self._repository.start)

    def _skip(self, file: Instruction, obstacle: Obstacle) -> None:
        self.skipped.append(never(file, obstacle))

    def _parse(self, path: Path) -> _Parsed:
        if path not in self._parsed:
            self._repository.progress("Reading instruction files", len(self._parsed), None)
            self._parsed[path] = self._read(path)
        return self._parsed[path]

    def _read(self, path: Path) -> _Parsed:
        content = NO_CONTENT
        try:
            if self._repository.size(path) > _MAX_INSTRUCTION_BYTES:
                return _Parsed(obstacle="too_large")
            content = read_content(self._repository, path)
            text = trim(without_comments(content.frontmatter.body))
            imports = imports_after(content.frontmatter)
            return _Parsed(content, text, imports, None if text else "blank")
        except Unreadable as error:
            self.problems.append(Problem(path, error.cause, error.line))
            text = trim(content.frontmatter.body)
            return _Parsed(content, text, obstacle=None if text else "unreadable")

    def _linked(self, rule: Path, rules: Path) -> Iterator[Path]:
        """The folders on the way that lie behind a link. Only those can be excluded by name."""
        folders = rule.parents[: len(rule.parts) - len(rules.parts) - 1]
        return (folder for folder in folders if self._real_path(folder) != folder)


def is_excluded(repository: Repository, path: Path) -> bool:
    """Whether a `claudeMdExcludes` pattern in any settings file covers an absolute path."""
    patterns = repository.derived(load_settings).merged("claudeMdExcludes")
    return any(is_excluded_by(pattern, repository.as_matched(path)) for pattern, _ in patterns)


def resolve_import(repository: Repository, importer: Path, target: str) -> Path:
    """Where an import leads, from the real path of the file that holds it."""
    if target.startswith("~/"):
        return Path(os.path.normpath(repository.environment.home / target[2:].lstrip("/")))
    return Path(os.path.normpath(importer.parent / target))


def never(file: Instruction, obstacle: Obstacle, why: str = "") -> Instruction:
    """The file, marked as one that never loads. `why` replaces the obstacle's usual reason."""
    why = why or _REASONS[obstacle]
    return replace(file, loads="never", obstacle=obstacle, why=why, triggers=())

"""Reads one instruction file or rule directory, with everything that it imports."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from checks.clients.claude.imports import MAX_IMPORT_HOPS, Import, imports_after, is_importable
from checks.clients.claude.instructions.model import DeadImport, Instruction, Obstacle
from checks.clients.claude.javascript import trim
from checks.clients.claude.markdown import without_comments
from checks.clients.claude.patterns import is_excluded_by
from checks.clients.claude.permissions import read_denial
from checks.clients.claude.reading import (
    NO_CONTENT,
    FileContent,
    Scope,
    files_under,
    read_content,
    real_path,
)
from checks.clients.claude.settings import Problem, load_settings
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


@dataclass(frozen=True)
class _Content:
    source: FileContent = NO_CONTENT
    text: str = ""
    imports: list[Import] = field(default_factory=list)
    obstacle: Obstacle | None = None


class Reader:
    """The client passes over a file that is in `seen`, and starts a new set for each trigger."""

    def __init__(self, repository: Repository) -> None:
        self.skipped: list[Instruction] = []
        self.dead_imports: list[DeadImport] = []
        self.problems: list[Problem] = []
        self._repository = repository
        settings = repository.derived(load_settings)
        self._excludes = [pattern for pattern, _ in settings.merged("claudeMdExcludes")]
        self._may_leave = bool(settings.project_state.get("hasClaudeMdExternalIncludesApproved"))
        self._is_denied = read_denial(repository)
        self._contents: dict[Path, _Content] = {}

    def file(self, path: Path, scope: Scope, seen: set[Path]) -> list[Instruction]:
        """The file and then its imports, depth first."""
        if not os.path.isfile(path):
            return []
        return list(self._tree(Instruction("instructions", path, scope), seen, 0))

    def rules(self, directory: Path, scope: Scope, seen: set[Path]) -> Iterator[Instruction]:
        for path in files_under(self._repository, directory):
            if path.name.endswith(".md"):
                rule = Instruction("rule", real_path(path), scope)
                if obstacle := self._ban(path, scope):
                    self._skip(replace(rule, path=path), obstacle)
                elif any(self._ban(at, scope) == "excluded" for at in _linked(path, directory)):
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
        content = self._content(file.path)
        filled = replace(file, source=content.source, text=content.text)
        return never(filled, content.obstacle) if content.obstacle else filled

    def _tree(self, file: Instruction, seen: set[Path], depth: int) -> Iterator[Instruction]:
        real = real_path(file.path)
        if file.path in seen or real in seen or not self._repository.sees(file.path):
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
        for mention in self._content(file.path).imports:
            path = resolve_import(self._repository, real, mention.target)
            if os.path.isfile(path):
                child = Instruction("import", path, file.scope, importer=file, mention=mention)
                yield from self._tree(child, seen, depth + 1)
            else:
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
        """What settings hold against a file."""
        if scope == "managed":
            return None
        matched = self._repository.as_matched(path)
        if any(is_excluded_by(pattern, matched) for pattern in self._excludes):
            return "excluded"
        is_denied = scope != "user" and (self._is_denied(path) or self._is_denied(real_path(path)))
        return "denied" if is_denied else None

    def _may_reach(self, file: Instruction) -> bool:
        if self._may_leave or file.scope == "user":
            return True
        return real_path(file.path).is_relative_to(self._repository.start)

    def _skip(self, file: Instruction, obstacle: Obstacle) -> None:
        self.skipped.append(never(file, obstacle))

    def _content(self, path: Path) -> _Content:
        if path not in self._contents:
            self._repository.progress("Reading instruction files", len(self._contents), None)
            self._contents[path] = self._read(path)
        return self._contents[path]

    def _read(self, path: Path) -> _Content:
        source = NO_CONTENT
        try:
            if os.path.isfile(path) and os.path.getsize(path) > _MAX_INSTRUCTION_BYTES:
                return _Content(obstacle="too_large")
            source = read_content(path)
            text = trim(without_comments(source.frontmatter.body))
            return _Content(
                source, text, imports_after(source.frontmatter), None if text else "blank"
            )
        except Unreadable as error:
            self.problems.append(Problem(path, error.cause, error.line))
            text = trim(source.frontmatter.body)
            return _Content(source, text, obstacle=None if text else "unreadable")


def _linked(rule: Path, rules: Path) -> Iterator[Path]:
    """The folders on the way that lie behind a link. Only those can be excluded by their name."""
    folders = rule.parents[: len(rule.parts) - len(rules.parts) - 1]
    return (folder for folder in folders if real_path(folder) != folder)


def resolve_import(repository: Repository, importer: Path, target: str) -> Path:
    """Where an import leads, from the real path of the file that holds it."""
    if target.startswith("~/"):
        return Path(os.path.normpath(repository.environment.home / target[2:].lstrip("/")))
    return Path(os.path.normpath(importer.parent / target))


def never(file: Instruction, obstacle: Obstacle, why: str = "") -> Instruction:
    return replace(
        file, loads="never", obstacle=obstacle, why=why or _REASONS[obstacle], triggers=()
    )

"""What history proves: that a target existed while a document named it, and where it went."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from checks.core.report import NotMeasured
from checks.references.index import PathIndex
from checks.references.model import Reference, Source, parent
from checks.references.present import Present
from checks.sources.git import GitError
from checks.sources.history import MAX_COMMITS, UNCOMMITTED, Commit, History, Version
from checks.sources.repository import Repository

AnyReference = TypeVar("AnyReference", bound=Reference)

_WHAT = "Whether unresolved paths and skill names once existed"
_MAX_RENAME_HOPS = 8


@dataclass(frozen=True)
class Fate:
    """What became of a path."""

    path: str
    commit: Commit
    destination: str | None
    """Where git saw it go, if that still exists."""
    is_directory: bool

    @property
    def moved_to(self) -> str | None:
        return None if self.is_directory else self.destination

    def __str__(self) -> str:
        slash = "/" if self.is_directory else ""
        if self.destination is None:
            return f"{self.path}{slash} was removed in {self.commit}."
        return (
            f"{self.path}{slash} was moved in {self.commit} and is now {self.destination}{slash}."
        )


class Past:
    """Git is asked nothing until a reference fails to resolve."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._present = repository.derived(Present)
        self.gaps: list[NotMeasured] = []
        git = repository.git
        self.history = History(git, repository.listing) if git and git.head else None
        if git is None:
            self._lack(f"There is no history to ask: {repository.git_problem}.")
        elif self.history is None:
            self._lack("The repository has no commits.")
        elif git.is_shallow:
            self._lack("The clone is shallow. Fetch the rest with `git fetch --unshallow`.")

    @cached_property
    def removed(self) -> PathIndex:
        """The files and directories that were once here and are gone."""
        return PathIndex(self._removed_files, self._removed_directories)

    def removal(self, path: str) -> Commit:
        return self._removed_files.get(path) or self._removed_directories[path]

    def fate(self, path: str) -> Fate | None:
        """None for a path that history does not know."""
        if path not in self.removed:
            return None
        is_directory = path not in self._removed_files
        follow = self._directory_destination if is_directory else self._destination
        return Fate(path, self.removal(path), follow(path), is_directory)

    def named_while_present(
        self, suspects: Mapping[AnyReference, Sequence[str]]
    ) -> dict[AnyReference, tuple[str, str]]:
        """For each reference that can be proved, which removed path it meant, and the proof."""
        if self.history is None or not suspects:
            return {}
        origins = self._origins(self.history, suspects)
        asked = {(origins[ref][0], path) for ref in origins for path in suspects[ref]}
        existed = self.history.existing(asked)
        proved = {}
        for reference, (commit, _) in origins.items():
            if found := next((p for p in suspects[reference] if (commit, p) in existed), None):
                proved[reference] = (
                    found,
                    f"It existed when this line was written, in {commit[:10]}.",
                )
        # A line that was reworded since is no less stale, and a new one has no commit to blame.
        earlier = {
            (reference, path): [(self.removal(path).before, name) for name in names]
            for reference in suspects.keys() - proved.keys()
            for names in [{reference.source.path, *origins.get(reference, ())[1:]}]
            for path in suspects[reference]
        }
        texts = self.history.texts({version for found in earlier.values() for version in found})
        for (reference, path), versions in earlier.items():
            if any(_names(texts.get(version, ""), reference.target) for version in versions):
                proved.setdefault(reference, (path, "This document already named it then."))
            elif self._predates(reference.source, self.removal(path)):
                proved.setdefault(reference, (path, "It existed when this file was last saved."))
        return proved

    def _predates(self, source: Source, removal: Commit) -> bool:
        """Whether a file that git does not track, such as CLAUDE.local.md, is the older."""
        if source.path in self._repository.listing.tracked:
            return False
        return (self._repository.root / source.path).stat().st_mtime < removal.time

    def _origins(
        self, history: History, references: Collection[AnyReference]
    ) -> dict[AnyReference, Version]:
        by_path = defaultdict(list)
        for reference in references:
            if reference.source.path in self._repository.listing.tracked:
                by_path[reference.source.path].append(reference)
        origins: dict[AnyReference, Version] = {}
        for done, (path, group) in enumerate(by_path.items()):
            self._repository.progress("Reading history", done, len(by_path))
            try:
                lines = history.origins(path, {reference.line for reference in group})
            except GitError as error:
                self.gaps.append(NotMeasured(what=f"The age of lines in {path}", reason=str(error)))
            else:
                origins |= {ref: lines[ref.line] for ref in group if ref.line in lines}
        return origins

    def _destination(self, path: str) -> str | None:
        for _ in range(_MAX_RENAME_HOPS):
            if self.history is None or path not in self._removed_files:
                break
            try:
                path = self.history.renames(self._removed_files[path]).get(path, "")
            except GitError:
                break
        return path if path in self._present.files else None

    def _directory_destination(self, directory: str) -> str | None:
        """Where most of its last files went, each keeping its place inside."""
        commit = self.removal(directory)
        last = [path for path in self.removed.under(directory) if self.removal(path) == commit]
        homes = Counter(
            new.removesuffix(inside)
            for path in last
            if (new := self._destination(path)) and new.endswith(inside := path[len(directory) :])
        )
        return next((home for home, count in homes.items() if count * 2 > len(last)), None)

    @cached_property
    def _removed_files(self) -> dict[str, Commit]:
        if self.history is None:
            return dict.fromkeys(sorted(self._repository.listing.deleted), UNCOMMITTED)
        try:
            if self.history.horizon:
                self._lack(f"Only the last {MAX_COMMITS:,} commits were read.")
            removals = self.history.removals
        except GitError as error:
            self._lack(str(error))
            return {}
        return {path: at for path, at in removals.items() if path not in self._present.directories}

    @cached_property
    def _removed_directories(self) -> dict[str, Commit]:
        found: dict[str, Commit] = {}
        for path, commit in self._removed_files.items():
            directory = parent(path)
            while directory and directory not in found and directory not in self._present:
                found[directory] = commit
                directory = parent(directory)
        return found

    def _lack(self, reason: str) -> None:
        self.gaps.append(NotMeasured(what=_WHAT, reason=reason))


def _names(text: str, target: str) -> bool:
    return target in text and bool(re.search(rf"(?<![\w/-]){re.escape(target)}(?![\w/-])", text))

"""What history proves: that a target existed while a document named it, and where it went."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property
from typing import TypeVar

from checks.core.report import NotMeasured
from checks.references.extract.wording import around
from checks.references.extract.words import is_source_code
from checks.references.index import PathIndex
from checks.references.model import Reference, Referrer, parent
from checks.references.working_tree import WorkingTree
from checks.sources.git import GitError
from checks.sources.history import MAX_COMMITS, UNCOMMITTED, Commit, GitHistory, Version
from checks.sources.repository import Repository

AnyReference = TypeVar("AnyReference", bound=Reference)

_WHAT = "Whether unresolved paths and skill names once existed"
_MAX_RENAME_HOPS = 8
_MAX_SECOND_LOOKS = 3
_MIN_LIKENESS = 0.7
_SETTING_CHARS = 40


@dataclass(frozen=True)
class Removal:
    """What became of a path."""

    path: str
    commit: Commit
    destination: str | None
    """Where git saw it go, if that still exists."""
    is_directory: bool
    held_code: bool

    @property
    def is_uncommitted(self) -> bool:
        return self.commit is UNCOMMITTED

    @property
    def is_lasting(self) -> bool:
        """Whether it was surely part of the project, not a note or output that came and went."""
        return self.held_code or self.destination is not None or self.is_uncommitted

    @property
    def fix(self) -> str | None:
        return self.destination and f"Name `{self.destination}{'/' * self.is_directory}` instead."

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


@dataclass(frozen=True)
class Proof:
    removal: Removal
    reason: str
    is_direct: bool = False
    """Whether the target was there when this very line was written."""
    is_reworded: bool = False
    """Whether the line was edited after the removal, perhaps to describe it."""

    def __str__(self) -> str:
        return f"{self.removal} {self.reason}"


class Removals:
    """Git is asked nothing until a reference fails to resolve."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._tree = repository.derived(WorkingTree)
        self.gaps: list[NotMeasured] = []
        git = repository.git
        self.history = GitHistory(git, repository.listing) if git and git.head else None
        if git is None:
            self._lack(f"There is no history to ask: {repository.git_problem}.")
        elif self.history is None:
            self._lack("The repository has no commits.")
        elif git.is_shallow:
            self._lack("The clone is shallow. Fetch the rest with `git fetch --unshallow`.")

    @cached_property
    def paths(self) -> PathIndex:
        """The files and directories that were once here and are gone."""
        return PathIndex(self._removed_files, self._removed_directories)

    def removal(self, path: str) -> Removal | None:
        """None for a path that history does not know."""
        return self._removal(path) if path in self.paths else None

    def proofs(self, suspects: Mapping[AnyReference, Sequence[str]]) -> dict[AnyReference, Proof]:
        """Given the removed paths that each reference may mean, those that it provably did."""
        if self.history is None or not suspects:
            return {}
        try:
            return self._proofs(self.history, suspects)
        except GitError as error:
            self._lack(str(error))
            return {}

    def _proofs(
        self, history: GitHistory, suspects: Mapping[AnyReference, Sequence[str]]
    ) -> dict[AnyReference, Proof]:
        origins = self._origins(history, suspects)
        existed = history.existing(
            {(commit, path) for found, (commit, _) in origins.items() for path in suspects[found]}
        )
        proved = {}
        for found, (commit, _) in origins.items():
            if path := next((path for path in suspects[found] if (commit, path) in existed), None):
                reason = f"It existed when this line was written, in {commit[:10]}."
                proved[found] = Proof(self._removal(path), reason, is_direct=True)
        # The line may be older than its target, or have been edited since without being mended.
        names = {found: name for found, (_, name) in origins.items()}
        earlier = [
            (found, path, (self._removed_in(path).before, name))
            for found in suspects.keys() - proved.keys()
            for path in suspects[found][:_MAX_SECOND_LOOKS]
            for name in (names.get(found, found.source.path), *found.source.other_names)
        ]
        texts = history.texts({version for _, _, version in earlier})
        for found, path, version in earlier:
            if found not in proved and (
                proof := self._older_proof(found, path, texts.get(version))
            ):
                proved[found] = proof
        return proved

    def _older_proof(self, found: Reference, path: str, text_then: str | None) -> Proof | None:
        source = found.source
        if self._predates(source, self._removed_in(path)):
            reason = "It existed when this file was last saved."
            return Proof(self._removal(path), reason, is_direct=True)
        if text_then is None or source.document is None:
            return None
        now = _setting_of(source.document.lines[found.line - 1], found.target)
        lines = (line for line in text_then.split("\n") if found.target in line)
        likeness = max(
            (SequenceMatcher(None, now, _setting_of(line, found.target)).ratio() for line in lines),
            default=0,
        )
        if likeness < _MIN_LIKENESS:
            return None
        removal = self._removal(path)
        is_exact = source.is_instructions and "/" in found.target and not removal.is_directory
        is_vague = removal.is_directory and "/" not in found.target.removeprefix("./").rstrip("/")
        if not removal.is_uncommitted and (is_vague or not (removal.is_lasting or is_exact)):
            return None
        return Proof(removal, "The document already named it then.", is_reworded=likeness < 1)

    def _predates(self, source: Referrer, commit: Commit) -> bool:
        """Whether a file that git does not track, such as CLAUDE.local.md, is the older."""
        if source.path in self._repository.listing.tracked:
            return False
        return (self._repository.root / source.path).stat().st_mtime < commit.time

    def _origins(
        self, history: GitHistory, references: Collection[AnyReference]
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

    def _removed_in(self, path: str) -> Commit:
        return self._removed_files.get(path) or self._removed_directories[path]

    def _removal(self, path: str) -> Removal:
        commit = self._removed_in(path)
        if path in self._removed_files:
            return Removal(path, commit, self._destination(path), False, is_source_code(path))
        held_code = any(map(is_source_code, self.paths.under(path)))
        return Removal(path, commit, self._directory_destination(path), True, held_code)

    def _destination(self, path: str) -> str | None:
        for _ in range(_MAX_RENAME_HOPS):
            if self.history is None or path not in self._removed_files:
                break
            try:
                path = self.history.renames(self._removed_files[path]).get(path, "")
            except GitError:
                break
        return path if path in self._tree.files else None

    def _directory_destination(self, directory: str) -> str | None:
        """Where most of its last files went, each keeping its place inside."""
        commit = self._removed_in(directory)
        last = [path for path in self.paths.under(directory) if self._removed_in(path) == commit]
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
        return {path: at for path, at in removals.items() if path not in self._tree.directories}

    @cached_property
    def _removed_directories(self) -> dict[str, Commit]:
        found: dict[str, Commit] = {}
        for path, commit in self._removed_files.items():
            directory = parent(path)
            while directory and directory not in found and directory not in self._tree:
                found[directory] = commit
                directory = parent(directory)
        return found

    def _lack(self, reason: str) -> None:
        self.gaps.append(NotMeasured(what=_WHAT, reason=reason))


def _setting_of(line: str, target: str) -> str:
    before, after = around(" ".join(line.split()), target)
    return f"{before[-_SETTING_CHARS:]}\0{after[:_SETTING_CHARS]}"

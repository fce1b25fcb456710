"""What history proves: that a target existed while a document named it, and where it went."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property
from typing import TypeVar

from checks.core.report import NotMeasured, Unchecked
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
_UNPROVED = "References that need history could not be proved"
_MAX_RENAME_HOPS = 8
_MAX_SECOND_LOOKS = 3
_RULES = ".claude/rules/"
_MAX_RULES = 50
_MIN_LIKENESS = 0.7
_AROUND_CHARS = 40


@dataclass(frozen=True)
class Removal:
    """The commit that deleted or moved a path, and where the path went."""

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
        path = self.path + slash
        if self.destination is None:
            return f"{path} was removed in {self.commit}."
        return f"{path} was moved in {self.commit} and is now {self.destination}{slash}."


@dataclass(frozen=True)
class Proof:
    """History's evidence that a reference meant a path which has since been removed."""

    removal: Removal
    reason: str
    is_direct: bool = False
    """Whether the target was there when this very line was written."""
    is_reworded: bool = False
    """Whether the line was edited after the removal, perhaps to describe it."""

    def __str__(self) -> str:
        return f"{self.removal} {self.reason}"


class Removals:
    """The paths that history shows removed. Git is asked only once a reference fails."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._tree = repository.derived(WorkingTree)
        self.gaps: list[NotMeasured] = []
        git = repository.git
        self.history = GitHistory(git, repository.listing) if git and git.head else None
        if git is None:
            if repository.git_root is None:  # Otherwise every audit says that git refused.
                self._do_without("There is no history to ask: not a git repository.", "without git")
        elif self.history is None:
            self._note_gap("The repository has no commits.")
        elif git.is_shallow:
            reason = "The clone is shallow. Fetch the rest with `git fetch --unshallow`."
            self._do_without(reason, "in a shallow clone")

    @cached_property
    def paths(self) -> PathIndex:
        """The files and directories that were once here and are gone."""
        return PathIndex(self._removed_files, self._removed_directories)

    def removal(self, path: str) -> Removal | None:
        """How a path was removed, or None if history does not know it."""
        return self._removal(path) if path in self.paths else None

    def proofs(self, suspects: Mapping[AnyReference, Sequence[str]]) -> dict[AnyReference, Proof]:
        """Given the removed paths that each reference may mean, the proofs that history gives."""
        if self.history is not None and suspects:
            with self.asking(_WHAT):
                return self._proofs(self.history, suspects)
        return {}

    @contextmanager
    def asking(self, what: str) -> Iterator[None]:
        """Leaves the block if git cannot answer, and notes the gap. A shallow clone may pass."""
        try:
            yield
        except GitError as error:
            git = self._repository.git
            blocks, summary = not (git and git.is_shallow), f"{_UNPROVED}."
            self.gaps.append(
                Unchecked(what=what, reason=error.advice, summary=summary, blocks=blocks)
            )

    def _proofs(
        self, history: GitHistory, suspects: Mapping[AnyReference, Sequence[str]]
    ) -> dict[AnyReference, Proof]:
        origins = self._origins(history, suspects)
        asked = {(commit, path) for ref, (commit, _) in origins.items() for path in suspects[ref]}
        existed = history.existing(asked)
        proved = {}
        for ref, (commit, _) in origins.items():
            if path := next((path for path in suspects[ref] if (commit, path) in existed), None):
                reason = f"It existed when this line was written, in {commit[:10]}."
                proved[ref] = Proof(self._removal(path), reason, is_direct=True)
        # The line may be older than its target, or have been edited since without being mended.
        names = {ref: name for ref, (_, name) in origins.items()}
        earlier = [
            (ref, path, (self._removed_in(path).before, name))
            for ref in suspects.keys() - proved.keys()
            for path in suspects[ref][:_MAX_SECOND_LOOKS]
            for name in (names.get(ref, ref.source.path), *self._earlier_homes(ref.source))
        ]
        texts = history.texts({version for _, _, version in earlier})
        for ref, path, version in earlier:
            if ref in proved:
                continue
            if proof := self._older_proof(ref, path, version[1], texts.get(version)):
                proved[ref] = proof
        return proved

    def _earlier_homes(self, source: Referrer) -> Iterator[str]:
        """The files that a line may have come from. Rules trade lines with all instructions."""
        listing = self._repository.listing
        yield from (at for at in source.other_names if at in listing or at in self._removed_files)
        if source.is_instructions:
            yield from (rule for rule in self._rules if rule != source.path)

    @cached_property
    def _rules(self) -> list[str]:
        paths = (*self._repository.listing.files, *self._removed_files)
        return [path for path in paths if path.startswith(_RULES)][:_MAX_RULES]

    def _older_proof(
        self, ref: Reference, path: str, home: str, text_then: str | None
    ) -> Proof | None:
        """Proof from what the file `home` said just before the path was removed."""
        source = ref.source
        if self._predates(source, self._removed_in(path)):
            reason = "It existed when this file was last saved."
            return Proof(self._removal(path), reason, is_direct=True)
        if text_then is None or source.document is None:
            return None
        now = _text_around(source.document.lines[ref.line - 1], ref.target)
        lines = (line for line in text_then.split("\n") if ref.target in line)
        then = (_text_around(line, ref.target) for line in lines)
        likeness = max((SequenceMatcher(None, now, text).ratio() for text in then), default=0)
        if likeness < _MIN_LIKENESS:
            return None
        removal = self._removal(path)
        is_exact = source.is_instructions and "/" in ref.target and not removal.is_directory
        is_vague = removal.is_directory and "/" not in ref.target.removeprefix("./").rstrip("/")
        if not removal.is_uncommitted and (is_vague or not (removal.is_lasting or is_exact)):
            return None
        holder = "The document" if home in (source.path, *source.aliases) else home
        return Proof(removal, f"{holder} already named it then.", is_reworded=likeness < 1)

    def _predates(self, source: Referrer, commit: Commit) -> bool:
        """Whether an untracked file, such as CLAUDE.local.md, was last saved before a commit."""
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
            with self.asking(f"The age of lines in {path}"):
                lines = history.origins(path, {ref.line for ref in group})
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
        with self.asking(_WHAT):
            if self.history.horizon:
                self._note_gap(f"Only the last {MAX_COMMITS:,} commits were read.")
            removals = self.history.removals
            return {path: at for path, at in removals.items() if path not in self._tree.directories}
        return {}

    @cached_property
    def _removed_directories(self) -> dict[str, Commit]:
        removed: dict[str, Commit] = {}
        for path, commit in self._removed_files.items():
            directory = parent(path)
            while directory and directory not in removed and directory not in self._tree:
                removed[directory] = commit
                directory = parent(directory)
        return removed

    def _do_without(self, reason: str, where: str) -> None:
        summary = f"{_UNPROVED} {where}."
        self.gaps.append(Unchecked(what=_WHAT, reason=reason, summary=summary, blocks=False))

    def _note_gap(self, reason: str) -> None:
        self.gaps.append(NotMeasured(what=_WHAT, reason=reason))


def _text_around(line: str, target: str) -> str:
    before, after = around(" ".join(line.split()), target)
    return f"{before[-_AROUND_CHARS:]}\0{after[:_AROUND_CHARS]}"

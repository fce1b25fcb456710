"""The repository as every clone of it has it, whoever's machine it is on."""

from collections.abc import Iterable
from pathlib import Path
from typing import Self

from checks.core.environment import Environment
from checks.core.policy import is_outside
from checks.sources.git import Git
from checks.sources.markdown import Document
from checks.sources.repository import Repository

_PERSONAL = ("CLAUDE.local.md", "settings.local.json")


class RepositoryOnly(Repository):
    """A view that hides the home, parent directories, variables and files that git ignores.

    It shares the listing and the parsed documents of the repository that it narrows.
    """

    EMPTY_MACHINE = Environment(cwd=Path("/"), home=Path("/nonexistent/home"))
    """A machine with no variables, no managed policy and nothing in its home."""

    def __init__(self, whole: Repository, *, as_uncommitted: bool = False) -> None:
        """With `as_uncommitted` there is no history, so every file counts as changed."""
        super().__init__(whole.root, self.EMPTY_MACHINE, whole.progress, as_root=True)
        self.config = whole.config
        self.client_state = whole.client_state
        self.misread = whole.misread
        self.files = whole.files
        self._whole = whole
        git = whole.git
        if as_uncommitted and git:
            git = Git(whole.root, whole.environment, whole.progress)
            git.head = None
        self._opened = git, whole._opened[1], whole.listing

    def document(self, path: str) -> Document:
        return self._whole.document(path)

    def as_on_disk(self) -> Self:
        """How this machine checked the files out is no fact about the repository."""
        return self

    def ignored(self, paths: Iterable[str]) -> frozenset[str]:
        """By the repository's own rules. What a personal rule keeps out of the listing is on disk,
        as it would be without the rule, so it is not missing either."""
        asked = list(paths)
        return frozenset(self.ignore_rules.in_every_clone(asked)).union(
            filter(self._is_unlisted, asked)
        )

    def not_added(self, paths: Iterable[str]) -> set[str]:
        """Those that are on disk, and that git neither tracks nor ignores in every clone."""
        if self.git is None or not self.listing.tracked:
            return set()
        asked = {
            path + "/" * self.files.is_dir(self.root / path): path
            for path in paths
            if self.listing.is_untracked(real := self.followed(path)) or self._is_unlisted(real)
        }
        covered = self.ignore_rules.in_every_clone(asked)
        return {path for spelled, path in asked.items() if spelled not in covered}

    def as_matched(self, path: Path) -> Path:
        """Drops the directories above the root, which `**/tmp/**` could match by chance."""
        if not path.is_relative_to(self.root):
            return path
        return Path(self.root.anchor, path.relative_to(self.root.parent))

    def sees(self, path: Path) -> bool:
        """Whether a path is absent, or listed along with every link on the way to it."""
        if not self.files.exists(path):
            return True
        if not path.is_relative_to(self.root):
            return False
        reached = self.root
        for part in path.relative_to(self.root).parts:
            reached /= part
            name = self.display(reached)
            if name in self.listing.symlinks:
                reached = self.real_path(reached)
            elif name not in self.listing and name not in self.listing.directories:
                return False
        name = self.display(reached)
        return name == "." or name in self.listing.directories or self._is_shared(name)

    def is_personal(self, path: str) -> bool:
        """Whether a path, as reports spell it, is a file that other clones lack."""
        if is_outside(path):
            return True
        located = self.root / path
        return self.files.is_file(located) and not (self._is_shared(path) or self.sees(located))

    def _is_unlisted(self, path: str) -> bool:
        """Whether something is on disk under this very name, and an ignore rule hides it."""
        name, listing = path.removesuffix("/"), self.listing
        if (
            name in listing
            or name in listing.directories
            or not self.files.exists(self.root / name)
        ):
            return False
        return name in self._whole.ignored([name])

    def _is_shared(self, path: str) -> bool:
        if path.rpartition("/")[2] in _PERSONAL:  # Often only a user's own ignore file has these.
            return self.git is not None and path in self.listing.tracked
        return path in self.listing

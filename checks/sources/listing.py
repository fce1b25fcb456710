"""The files of a repository, listed once."""

import os
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from checks.sources.git import Git
from checks.sources.walk import unignored_paths

_SYMLINK_MODE = "120000"
_SUBMODULE_MODE = "160000"


@dataclass(frozen=True)
class Listing:
    """Root-relative paths with forward slashes. Ignored files are in none of the sets."""

    tracked: frozenset[str]
    """In the index and not deleted from the working tree. Outside git, every file."""
    untracked: frozenset[str] = frozenset()
    deleted: frozenset[str] = frozenset()
    """In the index, but gone from the working tree."""
    symlinks: frozenset[str] = frozenset()
    submodules: frozenset[str] = frozenset()
    """Submodules and nested repositories. Their files are not listed."""

    @cached_property
    def files(self) -> tuple[str, ...]:
        """Tracked and untracked files, symlinks included, sorted."""
        return tuple(sorted(self.tracked | self.untracked))

    @cached_property
    def file_counts(self) -> Counter[str]:
        """How many files lie directly in each directory. The root is the empty string."""
        return Counter(path.rpartition("/")[0] for path in self.files)

    @cached_property
    def directories(self) -> frozenset[str]:
        """Every directory that holds a listed file at any depth, without a trailing slash."""
        found = set(self.submodules)
        for innermost in (*self.file_counts, *(at.rpartition("/")[0] for at in self.submodules)):
            directory = innermost
            while directory and directory not in found:
                found.add(directory)
                directory = directory.rpartition("/")[0]
        return frozenset(found)

    def __contains__(self, path: str) -> bool:
        return path in self.tracked or path in self.untracked


def list_with_git(git: Git) -> Listing:
    """Raises `GitError`."""
    tracked, untracked, deleted, symlinks, submodules = (set[str]() for _ in range(5))
    for record in git.records("ls-files", "-ztscod", "--exclude-standard"):
        if record[0] == "?":
            path = record[2:]
            (submodules if path.endswith("/") else untracked).add(path.removesuffix("/"))
            if os.path.islink(os.path.join(git.root, path)):
                symlinks.add(path)
            continue
        mode, path = record[2:8], record.partition("\t")[2]
        if mode == _SUBMODULE_MODE:
            submodules.add(path)
        elif record[0] == "R":
            deleted.add(path)
        else:
            tracked.add(path)
            if mode == _SYMLINK_MODE:
                symlinks.add(path)
    return Listing(
        frozenset(tracked - deleted),
        frozenset(untracked),
        frozenset(deleted),
        frozenset(symlinks - deleted),
        frozenset(submodules),
    )


def list_without_git(root: Path) -> Listing:
    """Walks the directory, obeying the `.gitignore` files inside it."""
    files, symlinks = set[str](), set[str]()
    for path in unignored_paths(root, in_git=False, as_search=False):
        is_symlink = os.path.islink(path)
        if is_symlink or os.path.isfile(path):
            relative = path.relative_to(root).as_posix()
            files.add(relative)
            if is_symlink:
                symlinks.add(relative)
    return Listing(frozenset(files), symlinks=frozenset(symlinks))

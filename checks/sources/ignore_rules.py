"""Which paths git's ignore rules cover. A path may be absent, and a directory's ends in a slash."""

import os
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import cache

from checks.core.errors import Refusal, Unreadable
from checks.core.globs import Globs
from checks.sources.files import split_lines
from checks.sources.git import Git
from checks.sources.listing import Listing

_IGNORE_FILE = ".gitignore"
_NOTHING_PERSONAL = {"core.excludesFile": os.devnull, "core.ignoreCase": "false"}


class IgnoreRules:
    def __init__(self, git: Git | None, listing: Listing, text_of: Callable[[str], str]) -> None:
        self._git, self._listing, self._text_of = git, listing, text_of
        self._parsed: dict[str, Globs] = {}

    def on_this_machine(self, paths: Collection[str]) -> set[str]:
        """By every rule, the user's own included. Raises `GitError`."""
        if self._git is None:
            return set(filter(self._is_in_an_ignore_file, paths))
        return set(self._deciding_files(self._git, paths, {})) | self._by_absent_files(paths)

    def in_every_clone(self, paths: Collection[str]) -> set[str]:
        """By the repository's `.gitignore` files alone. Raises `GitError`."""
        if self._git is None:
            return self.on_this_machine(paths)
        # No setting turns `.git/info/exclude` off, and its match may hide that of a shared rule.
        return self._by_absent_files(paths) | {
            path
            for path, file in self._deciding_files(self._git, paths, _NOTHING_PERSONAL).items()
            if file.rpartition("/")[2] == _IGNORE_FILE or self._is_in_an_ignore_file(path)
        }

    def _deciding_files(
        self, git: Git, paths: Collection[str], settings: dict[str, str]
    ) -> dict[str, str]:
        """Each path that git ignores, with the file whose rule says so."""
        is_link = cache(lambda path: os.path.islink(os.path.join(git.root, path)))
        asked = [path for path in paths if _git_can_check(path, is_link)]
        if not asked:
            return {}
        stdin = b"".join(os.fsencode(f"./{path}\0") for path in asked)
        options = ("-z", "--stdin", "--no-index", "--verbose")
        rows = git.records("check-ignore", *options, stdin=stdin, accept=(0, 1), settings=settings)
        return {
            path.removeprefix("./"): file
            for file, pattern, path in zip(rows[::4], rows[2::4], rows[3::4], strict=True)
            if not pattern.startswith("!")
        }

    def _by_absent_files(self, paths: Collection[str]) -> set[str]:
        """Git reads only the ignore files that are checked out."""
        absent = self._listing.absent
        return {
            path
            for path in (paths if absent else ())
            if any(at + _IGNORE_FILE in absent and self._matches(at, path) for at in _above(path))
        }

    def _is_in_an_ignore_file(self, path: str) -> bool:
        return any(self._matches(directory, path) for directory in _above(path))

    def _matches(self, directory: str, path: str) -> bool:
        if directory not in self._parsed:
            self._parsed[directory] = Globs([])
            if (file := directory + _IGNORE_FILE) in self._listing:
                with suppress(Refusal, Unreadable):
                    self._parsed[directory] = Globs(split_lines(self._text_of(file)))
        return self._parsed[directory].match(path.removeprefix(directory))


def _above(path: str) -> list[str]:
    """The directories that hold a path, each with a trailing slash. The root is empty."""
    return ["", *(path[: end + 1] for end, letter in enumerate(path[:-1]) if letter == "/")]


def _git_can_check(path: str, is_link: Callable[[str], bool]) -> bool:
    # One path that leaves the tree, or passes through a link, fails git's whole batch.
    parts = path.split("/")
    if not parts[0] or ".." in parts or "\0" in path:
        return False
    return not any(is_link("/".join(parts[:depth])) for depth in range(1, len(parts)))

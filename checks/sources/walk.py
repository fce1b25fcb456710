"""Walks a directory tree: all of it, or the part that the client's ripgrep would."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True, slots=True)
class Directory:
    prefix: str
    """The path from the walk's root with a trailing slash, or empty for the root."""
    files: list[os.DirEntry[str]]
    """Regular files only: a search lists no link or pipe."""
    problem: str | None = None


def all_directories(root: Path) -> Iterator[Directory]:
    """Obeys no ignore file, and follows no link."""
    pending = [""]
    while pending:
        prefix, files = pending.pop(), []
        try:
            with os.scandir(os.path.join(root, prefix)) as entries:
                for entry in entries:
                    if entry.is_file(follow_symlinks=False):
                        files.append(entry)
                    elif entry.is_dir(follow_symlinks=False):
                        pending.append(f"{prefix}{entry.name}/")
        except OSError as error:
            yield Directory(prefix, files, (error.strerror or "unreadable").lower())
        else:
            yield Directory(prefix, files)


def unignored_paths(root: Path, *, in_git: bool, as_search: bool) -> Iterator[Path]:
    """Files and directories. A search obeys `.ignore` and `.rgignore` besides `.gitignore`."""
    import rignore  # Most runs list files with git and never need it.

    walker = rignore.walk(
        root,
        ignore_hidden=False,
        read_ignore_files=as_search,
        additional_ignore_paths=[".rgignore"] if as_search else None,
        read_parents_ignores=in_git,
        read_global_git_ignore=False,
        require_git=in_git,
        overrides=["!.git"],
    )
    while True:
        try:
            path = next(walker, None)
        except (OSError, ValueError):
            continue  # A directory that it may not enter, or a name that it cannot decode.
        if path is None:
            return
        yield path

"""Walks a directory as ripgrep does, which is what the client's search tools are built on."""

from collections.abc import Iterator
from pathlib import Path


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

"""The largest files, and which of them are generated."""

import heapq
import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import suppress

from checks.clients.claude.permissions import read_denial
from checks.core.errors import Unreadable
from checks.core.report import NotMeasured, noting_gap
from checks.cost.report import LargeFile
from checks.sources.files import decode, read_head
from checks.sources.generated import reason_by_marker, reason_by_path
from checks.sources.git import GitError
from checks.sources.repository import Repository
from checks.sources.tokens import TokenCounter
from checks.sources.walk import all_directories

ROWS = 20
DENSE_BYTES_PER_WORD = 20
_SAMPLE_BYTES = 1024 * 1024
"""A larger file's count is scaled up from this much of it."""


def find_largest(
    repository: Repository, counter: TokenCounter
) -> tuple[list[LargeFile], list[NotMeasured]]:
    """The largest tracked files, and the gaps for those of them that could not be read."""
    ranked = heapq.nsmallest(ROWS, _negated_sizes(repository))
    attributed = _marked_in_gitattributes(repository, [path for _, path in ranked])
    is_denied, rows = read_denial(repository), []
    gaps: list[NotMeasured] = []
    for negated, path in ranked:
        row = LargeFile(path=path, bytes=-negated, generated=False, reason="unreadable")
        with noting_gap(gaps, path):
            if not repository.contains(path):
                raise Unreadable("it leads outside the repository")
            head = read_head(repository.root / path, _SAMPLE_BYTES)
            row = _row(path, -negated, head, path in attributed, counter)
        rows.append(row.updated(read_denied=is_denied(repository.root / path)))
    return rows, gaps


def _row(path: str, size: int, head: bytes, attributed: bool, counter: TokenCounter) -> LargeFile:
    text = _as_text(head)
    reason = (
        reason_by_path(path)
        or ("binary or media" if text is None else reason_by_marker(head, size))
        or ("linguist-generated" if attributed else None)
    )
    return LargeFile(
        path=path,
        bytes=size,
        tokens=None if text is None else round(counter.estimate(text) * size / max(len(head), 1)),
        generated=reason is not None,
        reason=reason or "unclassified",
        dense=text is not None and len(head) > DENSE_BYTES_PER_WORD * max(len(text.split()), 1),
    )


def _as_text(head: bytes) -> str | None:
    try:
        return None if head.startswith(b"%PDF-") else decode(head)
    except Unreadable:
        return None


def _negated_sizes(repository: Repository) -> Iterator[tuple[int, str]]:
    """Negated, so that the smallest pairs are the largest files with ties in path order."""
    root = os.path.join(repository.root, "")
    for done, path in enumerate(_candidates(repository)):
        if done % 1_000 == 0:
            repository.progress("Sizing files", done, None)
        try:
            status = os.lstat(root + path)
        except OSError:
            continue  # Left out of a sparse checkout.
        if stat.S_ISREG(status.st_mode):
            yield -status.st_size, path


def _candidates(repository: Repository) -> Iterable[str]:
    listing = repository.listing
    if repository.git is not None:
        # In path order, which is kinder to the file system's caches than a set's.
        return (path for path in listing.files if path in listing.tracked or not listing.tracked)
    directories = all_directories(repository.root)
    outside_git = (at for at in directories if "/.git/" not in f"/{at.prefix}")
    return (at.prefix + entry.name for at in outside_git for entry in at.files)


def _marked_in_gitattributes(repository: Repository, paths: list[str]) -> set[str]:
    if repository.git is not None and paths:
        with suppress(GitError):
            fields = repository.git.records("check-attr", "-z", "linguist-generated", "--", *paths)
            values = zip(fields[::3], fields[2::3], strict=False)
            return {path for path, value in values if value in ("set", "true")}
    return set()

"""What differs from the merge base: tokens by file, and which findings are new."""

from collections import Counter
from collections.abc import Callable, Hashable, Mapping, Sequence
from contextlib import suppress
from functools import cache

from checks.core.errors import Unreadable
from checks.overview.report import FileChange, OverviewFinding
from checks.sources.files import split_lines
from checks.sources.git import Git, GitError
from checks.sources.repository import Repository

Renames = Mapping[str, str]
"""From a path at the merge base to its path now."""

_Key = Callable[[OverviewFinding], Hashable]


def find_renames(now: Repository, then: Repository, git: Git, commit: str) -> Renames:
    records: list[str] = []
    # Judging similarity needs both contents, which a partial clone may lack.
    for similarity in ("-M", "-M100%"):
        with suppress(GitError):
            options = ("-z", "--name-status", "--diff-filter=R", similarity)
            records = git.records("diff-index", *options, commit, "--")
            break
    return _unstaged_moves(now, then) | dict(zip(records[1::3], records[2::3], strict=True))


def file_changes(
    before: Mapping[str, int], after: Mapping[str, int], renames: Renames
) -> list[FileChange]:
    """The files whose resident tokens differ, largest gain first."""
    origins = {renames.get(path, path): path for path in before}
    changes = []
    for path in origins.keys() | after.keys():
        origin = origins.get(path, path)
        old, new = before[origin] if path in origins else 0, after.get(path, 0)
        if old != new:
            moved = None if origin == path else origin
            changes.append(
                FileChange(path=path, renamed_from=moved, before=old, after=new, change=new - old)
            )
    return sorted(changes, key=lambda file: (-file.change, file.path))


def mark_new(
    now: Repository,
    findings: Sequence[OverviewFinding],
    then: Repository,
    earlier: Sequence[OverviewFinding],
    renames: Renames,
) -> tuple[list[OverviewFinding], list[OverviewFinding]]:
    """The findings with `new` set, and the earlier ones that are gone.

    A fault that was advisory and now gates is new.
    """
    unmatched, left = dict(enumerate(findings)), list(earlier)
    # Among findings alike in all else, the text of the line tells which one was added.
    for by_line in (True, False):
        key_now, key_then = _key(now, {}, by_line), _key(then, renames, by_line)
        offered = Counter(map(key_then, left))
        for index, finding in list(unmatched.items()):
            if _take(offered, key_now(finding)):
                del unmatched[index]
        left = [finding for finding in left if _take(offered, key_then(finding))]
    marked = [
        finding.model_copy(update={"new": index in unmatched})
        for index, finding in enumerate(findings)
    ]
    return marked, left


def _take(supply: Counter[Hashable], key: Hashable) -> bool:
    if not supply[key]:
        return False
    supply[key] -= 1
    return True


def _key(repository: Repository, renames: Renames, by_line: bool) -> _Key:
    lines_of = cache(lambda path: split_lines(_text(repository, path) or ""))

    def key(finding: OverviewFinding) -> Hashable:
        path = renames.get(finding.path, finding.path)
        target = path if finding.target == finding.path else finding.target
        line = finding.line if by_line else None
        text = lines_of(finding.path)[line - 1 : line] if line else []
        return finding.rule, finding.gates, path, target, *text

    return key


def _unstaged_moves(now: Repository, then: Repository) -> dict[str, str]:
    """Git cannot pair a deleted file with an untracked one. Equal text does."""
    gone = {_text(then, path): path for path in sorted(now.listing.deleted)}
    gone = {text: path for text, path in gone.items() if text}
    if not gone:
        return {}
    texts = ((_text(now, path), path) for path in sorted(now.listing.untracked))
    return {gone[text]: path for text, path in texts if text in gone}


def _text(repository: Repository, path: str) -> str | None:
    try:
        return repository.text(path)
    except Unreadable:
        return None

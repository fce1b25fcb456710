"""Context that every full checkout loads and this one does not: text links and absent files."""

import shlex
from collections.abc import Collection, Iterator, Sequence

from checks.core.report import Finding, Location, Unchecked
from checks.core.text import counted, excerpt
from checks.cost.items import Item
from checks.cost.rules import LINK_CHECKED_OUT_AS_TEXT
from checks.sources.repository import Repository


def text_link_findings(repository: Repository, meant: Sequence[Item]) -> Iterator[Finding]:
    """One finding for all the links to context. `meant` is the load map of a full checkout."""
    links = [link for link in sorted(repository.listing.text_links) if _leads_to(link, meant)]
    if not links:
        return
    first, *others = links
    also = f", like {counted(len(others), 'other link')}" if others else ""
    yield Finding.of(
        LINK_CHECKED_OUT_AS_TEXT,
        first,
        None,
        f"Git checked this link out as a text file{also}, so what it leads to does not load here.",
        fix=(
            "Allow symbolic links (on Windows, turn on Developer Mode), then run "
            f"`git config core.symlinks true && git checkout -- {shlex.join(links)}`."
        ),
        related=[Location(path=link) for link in others],
    )


def absent_context(repository: Repository, meant: Sequence[Item]) -> Iterator[Unchecked]:
    paths = (item.path for item in meant if item.loads == "start")
    left_out = repository.listing.absent.keys()
    if absent := sorted({at for at in paths if left_out & {at, repository.followed(at)}}):
        yield Unchecked(
            what=f"{counted(len(absent), 'file')} that a full checkout loads",
            reason=f"not checked out here, starting with {excerpt(absent[0])}",
            summary=f"This checkout leaves out {counted(len(absent), 'file')} of context.",
            blocks=False,
        )


def _leads_to(link: str, items: Collection[Item]) -> bool:
    # A rule is listed under its real path, so the link to one shows only by its place.
    is_rule = "/.claude/rules/" in f"/{link}/"
    return is_rule or any(f"{item.path}/".startswith(f"{link}/") for item in items)

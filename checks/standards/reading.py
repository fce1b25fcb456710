"""What the two audits need of a repository: git, frontmatter, and links to the same file."""

import re
from collections.abc import Iterable

from checks.core.errors import Refusal, Unreadable
from checks.sources.git import Git
from checks.sources.markdown import Document
from checks.sources.repository import Repository
from checks.standards.report import Skipped

_FIELD_LINE = re.compile(r"^([\w-]+):(?:[ \t](.*))?$", re.MULTILINE)


def require_git(repository: Repository) -> Git:
    """Raises `Refusal`."""
    if repository.git is None:
        problem = repository.git_problem
        raise Refusal(f"{repository.root}: {problem}. This audit takes its files from git.")
    return repository.git


def fields_of(document: Document) -> dict[str, str]:
    """The frontmatter's keys, with the text of each scalar value."""
    if document.frontmatter is None:
        return {}
    from checks.sources.yaml import parse_yaml  # Slow to import, and many runs need none.

    try:
        root = parse_yaml(document.frontmatter, allow_duplicates=True)
    except Unreadable:
        # One `description: Use when: x` must not cost the other keys.
        lines = _FIELD_LINE.findall(document.frontmatter)
        return {key: value.partition(" #")[0].strip() for key, value in lines}
    return {key.text: value.text.strip() for key, value in root.entries}


def second_routes(repository: Repository, paths: Iterable[str]) -> dict[str, str]:
    """Each link among `paths` to a file that another of them reaches, and that other path."""
    selected = set(paths)
    links = sorted(selected & repository.listing.symlinks)
    reached = {path: path for path in selected.difference(links)}
    repeats = {}
    for link in links:
        target = repository.followed(link)
        if reached.setdefault(target, link) != link:
            repeats[link] = reached[target]
    return repeats


def same_file(link: str, first: str) -> Skipped:
    return Skipped(path=link, reason=f"the same file as {first}")

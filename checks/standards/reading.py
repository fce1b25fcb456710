"""What the two audits need of a repository: git, and links to the same file."""

from collections.abc import Iterable

from checks.core.errors import Refusal
from checks.sources.git import Git
from checks.sources.repository import Repository
from checks.standards.report import Skipped


def require_git(repository: Repository) -> Git:
    """The repository's git. Raises `Refusal` if there is none."""
    if repository.git is None:
        problem = repository.git_problem
        raise Refusal(f"{repository.root}: {problem}. This audit takes its files from git.")
    return repository.git


def second_routes(repository: Repository, paths: Iterable[str]) -> dict[str, str]:
    """Maps each link in `paths` whose file another of them already reaches to that other path."""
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
    """The row for a link that is skipped because its file is read under another name."""
    return Skipped(path=link, reason=f"the same file as {first}")

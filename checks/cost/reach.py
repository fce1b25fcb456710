"""How many files a search can meet, with and without the ignore files."""

import os
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from checks.clients.claude.search import GLOB_IGNORE_SWITCH, glob_obeys_ignore_files, offers_glob
from checks.clients.claude.settings import load_settings
from checks.core.report import NotMeasured
from checks.cost.report import HiddenDirectory, Reach
from checks.sources.git import GitError
from checks.sources.repository import Repository
from checks.sources.tokens import TokenCounter
from checks.sources.walk import all_directories, unignored_paths

_SEARCH_ONLY_IGNORE_FILES = frozenset({".ignore", ".rgignore"})
_SAMPLED_PATHS = 2_000


@dataclass
class _Census:
    files: Counter[str] = field(default_factory=Counter)
    """By directory prefix, for every directory outside `.git`."""
    git_files: int = 0
    paths: list[str] = field(default_factory=list)
    has_search_rules: bool = False
    gaps: list[NotMeasured] = field(default_factory=list)


def measure_reach(repository: Repository, counter: TokenCounter) -> tuple[Reach, list[NotMeasured]]:
    """Counts the files below the session's directory, which is where its searches start."""
    census = _take_census(repository)
    unignored = _unignored_by_git(repository, census) or _unignored_by_walk(repository, census)
    hidden = _hidden_by_directory(census.files, unignored)
    sample = census.paths[:: len(census.paths) // _SAMPLED_PATHS + 1]
    obeys = glob_obeys_ignore_files(repository.derived(load_settings))
    reach = Reach(
        all=census.files.total(),
        unignored=census.files.total() - hidden.total(),
        git_files=census.git_files,
        holds="unignored" if obeys and offers_glob() else "all",
        why=_why(obeys),
        tokens_per_path=round(counter.estimate("\n".join(sample)) / max(len(sample), 1)),
        hidden_by_directory=[
            HiddenDirectory(path=repository.display(repository.start / prefix), files=files)
            for prefix, files in sorted(hidden.items(), key=lambda row: (-row[1], row[0]))
        ],
    )
    return reach, census.gaps


def _take_census(repository: Repository) -> _Census:
    census = _Census()
    for done, directory in enumerate(all_directories(repository.start)):
        repository.progress("Counting files", done, None)
        if "/.git/" in f"/{directory.prefix}":
            census.git_files += len(directory.files)
            continue
        if directory.problem:
            where = repository.display(repository.start / directory.prefix)
            census.gaps.append(NotMeasured(what=f"files in {where}", reason=directory.problem))
        names = {entry.name for entry in directory.files} - {".git"}
        census.files[directory.prefix] = len(names)
        census.git_files += len(directory.files) - len(names)
        census.has_search_rules |= not names.isdisjoint(_SEARCH_ONLY_IGNORE_FILES)
        if names:
            census.paths.append(directory.prefix + min(names))
    census.paths.sort()
    return census


def _unignored_by_git(repository: Repository, census: _Census) -> Counter[str] | None:
    """Several times quicker than a second walk, and the same where only git's rules apply."""
    git, listing, start = repository.git, repository.listing, repository.start
    above = (parent / name for parent in start.parents for name in _SEARCH_ONLY_IGNORE_FILES)
    if git is None or start != repository.root or census.has_search_rules:
        return None
    has_submodule = any(census.files[f"{path}/"] for path in listing.submodules)
    if has_submodule or any(map(os.path.exists, above)):
        return None
    with suppress(GitError):
        # A search knows nothing of the index: a tracked file that a rule covers is hidden too.
        left_out = {*git.records("ls-files", "-zci", "--exclude-standard"), *listing.symlinks}
        left_out = (left_out - listing.text_links) | listing.absent.keys()
        listed = Counter({f"{at}/".lstrip("/"): n for at, n in listing.file_counts.items()})
        return listed - Counter(_prefix(path) for path in left_out if path in listing)
    return None


def _unignored_by_walk(repository: Repository, census: _Census) -> Counter[str]:
    start, counts = repository.start, Counter[str]()
    skipped = len(os.path.join(start, ""))
    paths = unignored_paths(start, in_git=repository.git_root is not None, as_search=True)
    for done, path in enumerate(paths):
        if done % 1_000 == 0:
            repository.progress("Applying ignore files", done, None)
        relative = str(path)[skipped:].replace(os.sep, "/")
        if relative and f"{relative}/" not in census.files and not os.path.islink(path):
            counts[_prefix(relative)] += 1
    return counts


def _hidden_by_directory(files: Counter[str], unignored: Counter[str]) -> Counter[str]:
    """Each hidden file goes to the outermost directory that is hidden whole, else to its own."""
    visible = {above for prefix in unignored for above in _prefixes(prefix)}
    hidden = Counter[str]()
    for prefix, count in (files - unignored).items():
        hidden[next((at for at in _prefixes(prefix) if at not in visible), prefix)] += count
    return hidden


def _prefix(path: str) -> str:
    return path[: path.rfind("/") + 1]


def _prefixes(prefix: str) -> Iterator[str]:
    end = 0
    while end := prefix.find("/", end) + 1:
        yield prefix[:end]


def _why(obeys: bool) -> str:
    if offers_glob():
        if obeys:
            return f"Glob obeys the ignore files, because {GLOB_IGNORE_SWITCH} is false."
        return f"Glob obeys no ignore file unless {GLOB_IGNORE_SWITCH} is false."
    switch = f" {GLOB_IGNORE_SWITCH}=false counts only where --allowedTools names Glob."
    return (
        "The client offers no Glob tool here and searches through the shell, where find obeys no "
        f"ignore file and grep -r only .gitignore.{switch if obeys else ''}"
    )

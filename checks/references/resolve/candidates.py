"""Which removed paths a mention may have meant."""

import re
from collections.abc import Iterable
from itertools import islice

from checks.references.index import is_glob, joined, literal_part
from checks.references.model import Mention, is_under, lineage, parent
from checks.references.proof import Removals
from checks.references.working_tree import WorkingTree
from checks.sources.roles import is_foreign

_MAX_CANDIDATES = 20
_MANY_PACKAGES = 3
# Documents name these as conventions, far more often than as one file of this repository.
_CONVENTIONAL = re.compile(
    r"""\.env(?:\.(?:local|test|dev|prod)\w*)* | \.git(?:/.*)? | \.?mcp\.json | CLAUDE\.local\.md
      | (?:\.claude/)?settings(?:\.local)?\.json | SKILL\.md | MEMORY\.md
      | package-lock\.json | yarn\.lock | pnpm-lock\.yaml | bun\.lockb?
      | \.(?:claude|cursor|codex|gemini|agents|vscode|windsurf)
        (?:/(?:skills|commands|agents|rules|hooks)(?:/\*[^/]*)?)?
    """,
    re.VERBOSE,
)
_ENTRY_POINT = re.compile(r"index\.[jt]sx?|__init__\.py|mod\.rs")
_USUAL_DOCUMENT = re.compile(
    r"(?:\./|\.claude/)?(?:CLAUDE|AGENTS?|GEMINI|README|CHANGELOG|CONTRIBUTING)\.md"
)


def removed_paths(mention: Mention, tree: WorkingTree, removals: Removals) -> list[str]:
    """The removed paths that a mention which resolves nowhere may mean, likeliest first."""
    if mention.target in tree.package_names:
        return []
    tails = [
        path
        for reading in mention.readings
        if "/" in literal_part(reading) or not is_glob(reading)
        if not _USUAL_DOCUMENT.fullmatch(reading)
        for path in removals.paths.tails(reading)
        if not is_foreign(path) and not _is_in_another_skill(mention, path, tree)
        if not _is_in_former_sample(mention, path, tree)
    ]
    tails.sort(key=lambda path: _distance(path, mention.source.bases[0]))
    return _plausible(mention, [*_anchored(mention, removals), *tails], removals)


def displaced_paths(mention: Mention, tree: WorkingTree, removals: Removals) -> list[str]:
    """The removed paths that a mention may mean, although a present path ends with it.

    A bare name in a sentence is still right.
    """
    # A general-purpose agent says `src/` of any project.
    is_our_directory = mention.target.endswith("/") and mention.source.is_instructions
    is_located = "/" in literal_part(mention.readings[0]) or is_our_directory
    if not (is_located or mention.setting == "value") or mention.setting == "code":
        return []
    paths = _plausible(mention, _anchored(mention, removals), removals)
    if paths and (_is_in_every_package(mention, tree) or _is_under_declared_base(mention, tree)):
        return []
    return [path for path in paths if not _is_still_its_tail(mention, path, removals)]


def _is_in_every_package(mention: Mention, tree: WorkingTree) -> bool:
    """A skill or command says `src/lib.rs` of whichever package it works on."""
    holders = islice(tree.tails(mention.readings[0]), _MANY_PACKAGES)
    return not mention.source.is_instructions and len(list(holders)) == _MANY_PACKAGES


def _is_under_declared_base(mention: Mention, tree: WorkingTree) -> bool:
    source = mention.source
    paths = (f"{base}/{mention.readings[0]}" for base in source.declared_bases)
    return any(tree.resolves(path, source.bases) for path in paths)


def _is_still_its_tail(mention: Mention, path: str, removals: Removals) -> bool:
    """A path spelled from neither the document nor the root never said where it starts."""
    reading = mention.readings[0]
    if any(path == joined(base, reading) for base in (*mention.source.directories, "")):
        return False
    removal = removals.removal(path)
    return bool(removal and removal.destination and removal.destination.endswith(f"/{reading}"))


def _distance(path: str, directory: str) -> tuple[bool, int]:
    """A document that moved with its folder still shares that folder's names with the path."""
    shared = set(directory.split("/")).intersection(path.split("/"))
    return not is_under(path, directory), -len(shared)


def _anchored(mention: Mention, removals: Removals) -> list[str]:
    anchored, bases = removals.paths.anchored, mention.source.bases
    return [path for reading in mention.readings for path in anchored(reading, bases)]


def _is_in_another_skill(mention: Mention, path: str, tree: WorkingTree) -> bool:
    """`references/api.md` in one skill never means the file of another."""
    if mention.source.skill is None:
        return False
    start = parent(path.removesuffix(mention.readings[-1]))
    skill = next((at for at in lineage(start) if f"{at}/SKILL.md" in tree.files), None)
    return skill not in (None, mention.source.skill)


def _is_in_former_sample(mention: Mention, path: str, tree: WorkingTree) -> bool:
    """A manual shows its reader a layout, which a sample project that is gone once followed."""
    if mention.source.is_agent_facing or mention.setting not in ("code", "tree") or mention.is_bare:
        return False
    start, named, _ = path.rpartition(f"/{literal_part(mention.readings[0])}")
    moved_along = start.rpartition("/")[2] in mention.source.path.split("/")
    return bool(named) and not (tree.has(start) or moved_along)


def _plausible(mention: Mention, paths: Iterable[str], removals: Removals) -> list[str]:
    source, name = mention.source, mention.readings[-1]
    if mention.setting != "value" and _CONVENTIONAL.fullmatch(name):
        return []
    if mention.setting != "tree" and _ENTRY_POINT.fullmatch(name):
        return []
    if not source.is_instructions and _USUAL_DOCUMENT.fullmatch(name):
        return []
    wants_directory = mention.target.endswith("/") and not is_glob(mention.target)
    return [
        path
        for path in dict.fromkeys(paths)
        if (path in removals.paths.directories or not wants_directory) and source.may_mean(path)
    ][:_MAX_CANDIDATES]

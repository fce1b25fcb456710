"""Which removed paths a mention may have meant."""

import re
from collections.abc import Iterable
from itertools import islice

from checks.references.documents import is_foreign
from checks.references.index import is_glob, joined, literal_part
from checks.references.model import Mention, is_under, lineage, parent
from checks.references.proof import Removals
from checks.references.working_tree import WorkingTree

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


def removed_paths(found: Mention, tree: WorkingTree, removals: Removals) -> list[str]:
    """For a mention that resolves nowhere, likeliest first."""
    if found.target in tree.package_names:
        return []
    tails = [
        path
        for reading in found.readings
        if "/" in literal_part(reading) or not is_glob(reading)
        if not _USUAL_DOCUMENT.fullmatch(reading)
        for path in removals.paths.tails(reading)
        if not is_foreign(path) and not _is_in_another_skill(found, path, tree)
        if not _is_in_former_sample(found, path, tree)
    ]
    tails.sort(key=lambda path: _distance(path, found.source.bases[0]))
    return _plausible(found, [*_anchored(found, removals), *tails], removals)


def displaced_paths(found: Mention, tree: WorkingTree, removals: Removals) -> list[str]:
    """For a mention that another path ends with. A bare name in a sentence is still right."""
    # A general-purpose agent says `src/` of any project.
    is_our_directory = found.target.endswith("/") and found.source.is_standing
    is_located = "/" in literal_part(found.readings[0]) or is_our_directory
    if not (is_located or found.setting == "value") or found.setting == "code":
        return []
    paths = _plausible(found, _anchored(found, removals), removals)
    if paths and (_is_in_every_package(found, tree) or _is_under_declared_base(found, tree)):
        return []
    return [path for path in paths if not _is_still_its_tail(found, path, removals)]


def _is_in_every_package(found: Mention, tree: WorkingTree) -> bool:
    """A skill or command says `src/lib.rs` of whichever package it works on."""
    holders = islice(tree.tails(found.readings[0]), _MANY_PACKAGES)
    return not found.source.is_standing and len(list(holders)) == _MANY_PACKAGES


def _is_under_declared_base(found: Mention, tree: WorkingTree) -> bool:
    source = found.source
    paths = (f"{base}/{found.readings[0]}" for base in source.declared_bases)
    return any(tree.resolves(path, source.bases) for path in paths)


def _is_still_its_tail(found: Mention, path: str, removals: Removals) -> bool:
    """A path spelled from neither the document nor the root never said where it starts."""
    reading = found.readings[0]
    if any(path == joined(base, reading) for base in (*found.source.directories, "")):
        return False
    removal = removals.removal(path)
    return bool(removal and removal.destination and removal.destination.endswith(f"/{reading}"))


def _distance(path: str, directory: str) -> tuple[bool, int]:
    """A document that moved with its folder still shares that folder's names with the path."""
    shared = set(directory.split("/")).intersection(path.split("/"))
    return not is_under(path, directory), -len(shared)


def _anchored(found: Mention, removals: Removals) -> list[str]:
    bases = found.source.bases
    return [path for reading in found.readings for path in removals.paths.anchored(reading, bases)]


def _is_in_another_skill(found: Mention, path: str, tree: WorkingTree) -> bool:
    """`references/api.md` in one skill never means the file of another."""
    if found.source.skill is None:
        return False
    start = parent(path.removesuffix(found.readings[-1]))
    skill = next((at for at in lineage(start) if f"{at}/SKILL.md" in tree.files), None)
    return skill not in (None, found.source.skill)


def _is_in_former_sample(found: Mention, path: str, tree: WorkingTree) -> bool:
    """A manual shows its reader a layout, which a sample project that is gone once followed."""
    if found.source.is_agent_facing or found.setting not in ("code", "tree") or found.is_bare:
        return False
    start, named, _ = path.rpartition(f"/{literal_part(found.readings[0])}")
    moved_along = start.rpartition("/")[2] in found.source.path.split("/")
    return bool(named) and not (tree.has(start) or moved_along)


def _plausible(found: Mention, paths: Iterable[str], removals: Removals) -> list[str]:
    source, name = found.source, found.readings[-1]
    if found.setting != "value" and _CONVENTIONAL.fullmatch(name):
        return []
    if found.setting != "tree" and _ENTRY_POINT.fullmatch(name):
        return []
    if not source.is_standing and _USUAL_DOCUMENT.fullmatch(name):
        return []
    wants_directory = found.target.endswith("/") and not is_glob(found.target)
    return [
        path
        for path in dict.fromkeys(paths)
        if (path in removals.paths.directories or not wants_directory) and source.may_mean(path)
    ][:_MAX_CANDIDATES]

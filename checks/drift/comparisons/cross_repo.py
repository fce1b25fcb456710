"""Licences and root documents that have moved away from an upstream's."""

from difflib import SequenceMatcher

from checks.drift.licences import granted_by_all, is_licence_file, listed, share_one
from checks.drift.outcomes import Outcomes
from checks.drift.project import ROOT_DOCS, Project
from checks.drift.report import DriftFinding
from checks.drift.rules import CROSS_REPO
from checks.drift.upstreams import Snapshot, fetch_upstreams
from checks.sources.files import split_lines

MAX_CHANGED_LINES = 30
_COMPARED = ("README.md", "AGENTS.md")


def check(project: Project) -> Outcomes:
    fetched = project.shared(fetch_upstreams)
    names = [path for path in project.files if "/" not in path and is_licence_file(path)]
    ours = {path: project.text(path) for path in names}
    for upstream in fetched.snapshots:
        yield from _licences(ours, upstream)
        yield from _documents(project, upstream)
    fetched.raise_failures()


def _licences(files: dict[str, str], upstream: Snapshot) -> Outcomes:
    if not files:
        return
    path = next(iter(files))
    if not any("/" not in name and is_licence_file(name) for name in upstream.paths):
        yield _missing(path, upstream)
    ours = granted_by_all(files.values())
    theirs = granted_by_all(text for name, text in upstream.texts.items() if is_licence_file(name))
    if ours and theirs and not share_one(ours, theirs):
        message = f"The licence is {listed(ours)} here, but {listed(theirs)} in {upstream.name}."
        fix = "Settle on one licence before more changes travel between them."
        yield _finding(path, upstream, message, severity="P0", fix=fix)


def _documents(project: Project, upstream: Snapshot) -> Outcomes:
    for path in ROOT_DOCS:
        if path not in project.repository.listing.tracked or not project.includes(path):
            continue
        if path not in upstream.paths:
            yield _missing(path, upstream)
        elif path in _COMPARED and path in upstream.texts and (text := project.text(path)):
            theirs, ours = split_lines(upstream.texts[path]), split_lines(text)
            same = sum(
                run.size for run in SequenceMatcher(None, theirs, ours).get_matching_blocks()
            )
            added, removed = len(ours) - same, len(theirs) - same
            if added + removed > MAX_CHANGED_LINES:
                message = f"{path} has diverged from {upstream.name}."
                evidence = f"Lines added here: {added:,}. Removed: {removed:,}."
                fix = "Carry over the changes that both should have."
                yield _finding(path, upstream, message, evidence=evidence, fix=fix)


def _missing(path: str, upstream: Snapshot) -> DriftFinding:
    message = f"{path} is missing from {upstream.name}."
    return _finding(path, upstream, message, fix=f"Add it to {upstream.name}.")


def _finding(path: str, upstream: Snapshot, message: str, **fields: str) -> DriftFinding:
    return DriftFinding.of(CROSS_REPO, path, None, message, target=upstream.name, **fields)

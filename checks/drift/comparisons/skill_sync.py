"""Skills that should have reached an upstream and did not, or should not have and did."""

import posixpath
import time

from checks.core.text import excerpt
from checks.drift.outcomes import Note, Outcomes
from checks.drift.project import Project
from checks.drift.report import DriftFinding
from checks.drift.rules import SKILL_SYNC
from checks.drift.skills import SKILL_FILE, Skill, required_skills, skill_roots
from checks.drift.upstreams import Snapshot, fetch_upstreams

_SYNC_TAGS = "refs/tags/bridge-sync-*"


def check(project: Project) -> Outcomes:
    skills = required_skills(project)
    fetched = project.shared(fetch_upstreams)
    for upstream in fetched.snapshots:
        theirs = _skill_names(upstream, skill_roots(project))
        accepted = ("core", "org") if upstream.role == "org-overlay" else ("core",)
        for skill in skills:
            is_there = skill.name in theirs or skill.path in upstream.paths
            if skill.fields.is_broken:
                continue  # Its scope is unknown, and the advice to publish it could do harm.
            if skill.scope in accepted and not is_there:
                yield _drop(project, skill, upstream)
            elif skill.scope not in accepted and is_there:
                yield _leak(skill, upstream)
        if only_theirs := sorted(theirs - {skill.name for skill in skills}):
            yield Note(f"Only in {upstream.name}: {excerpt(', '.join(only_theirs), 300)}.")
    fetched.raise_failures()


def _skill_names(upstream: Snapshot, roots: list[str]) -> set[str]:
    files = (path for path in upstream.paths if path.endswith(f"/{SKILL_FILE}"))
    places = (posixpath.split(posixpath.dirname(path)) for path in files)
    return {name for root, name in places if root in roots}


def _drop(project: Project, skill: Skill, upstream: Snapshot) -> DriftFinding:
    is_overdue = _is_overdue(project, skill)
    return skill.finding(
        SKILL_SYNC,
        f"Forward drop: the {skill.scope} skill '{skill.name}' is missing from {upstream.name}.",
        severity="P0" if is_overdue else "P1",
        evidence="It was added more than two sync intervals ago." if is_overdue else None,
        fix=f"Send it to {upstream.name}, or narrow its scope.",
    )


def _leak(skill: Skill, upstream: Snapshot) -> DriftFinding:
    scope, fix = excerpt(skill.scope, 40), f"Remove it from {upstream.name}, or widen its scope."
    message = f"Reverse leak: the {scope} skill '{skill.name}' is in {upstream.name}."
    return skill.finding(SKILL_SYNC, message, fix=fix)


def _is_overdue(project: Project, skill: Skill) -> bool:
    git, interval = project.repository.git, project.shared(_sync_interval)
    if git is None or git.head is None or not interval:
        return False
    pathspec = f":(literal){skill.path}"
    added = git.text("log", "-1", "--diff-filter=A", "--no-renames", "--format=%ct", "--", pathspec)
    return bool(added) and time.time() - int(added) > 2 * interval


def _sync_interval(project: Project) -> int | None:
    """The seconds between the two newest syncs."""
    if (git := project.repository.git) is None:
        return None
    options = ("--sort=-creatordate", "--count=2", "--format=%(creatordate:unix)")
    times = git.text("for-each-ref", *options, _SYNC_TAGS).split()
    return int(times[0]) - int(times[1]) if len(times) == 2 else None

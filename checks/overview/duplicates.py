"""Reports once a fault that two audits see."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable

from checks.overview.report import OverviewFinding

DEAD_REFERENCE_RULES = frozenset(
    {
        "broken-link",
        "dead-index-row",
        "link-case-mismatch",
        "missing-file",
        "missing-import",
        "skill-tree",
        "stale-import",
        "stale-path",
        "stale-skill",
        "unresolved-citation",
    }
)
SHADOWED_SKILL_RULES = frozenset({"shadowed-definition", "skill-shadowing"})


def once_each(findings: Iterable[OverviewFinding]) -> list[OverviewFinding]:
    """Each fault as its strongest finding. Between equals, the one given first."""
    places: dict[Hashable, list[list[OverviewFinding]]] = defaultdict(list)
    for finding in sorted(findings, key=lambda found: (not found.gates, found.severity)):
        faults = places[_place(finding)]
        fault = next((seen for seen in faults if _is_another_view(finding, seen)), None)
        if fault is None:
            faults.append([finding])
        else:
            fault.append(finding)
    return [_as_one(*fault) for faults in places.values() for fault in faults]


def _place(finding: OverviewFinding) -> Hashable:
    if finding.rule in DEAD_REFERENCE_RULES:
        return finding.path, finding.line
    if finding.rule in SHADOWED_SKILL_RULES:
        # One audit names the skill that loses, and the other the one that wins.
        return ("skill", finding.target, None)
    return finding.fingerprint


def _is_another_view(finding: OverviewFinding, fault: list[OverviewFinding]) -> bool:
    if any(seen.audit == finding.audit for seen in fault):
        return False
    one, other = _segments(finding), _segments(fault[0])
    return one in other or other in one


def _segments(finding: OverviewFinding) -> str:
    """Audits spell a target differently: as written, from the root, or by a skill's name."""
    path = (finding.target or "").removeprefix("@").partition("#")[0]
    names = [name for name in re.split("/+", path) if name.strip(".")]
    return f"/{'/'.join(names)}/"


def _as_one(strongest: OverviewFinding, *others: OverviewFinding) -> OverviewFinding:
    if not others:
        return strongest
    rest: dict[str, object] = {"also_seen_by": [other.audit for other in others]}
    for key in ("fix", "tokens"):
        rest |= {key: next(filter(None, (getattr(f, key) for f in (strongest, *others))), None)}
    return strongest.model_copy(update=rest)

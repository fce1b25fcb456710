"""Which findings of different audits are one and the same fault."""

import re

from checks.core.report import Finding

_SYNONYMS = {"stale-import": "missing-import", "missing-import": "stale-import"}
"""Rules that report the same faults, so that what is said of one holds for the other."""

_DEAD_PATHS = {"broken-link", "link-case-mismatch", "missing-file", "stale-import", "stale-path"}
_DEAD_REFERENCES = {
    "missing-import": {"stale-import"},
    "unresolved-citation": _DEAD_PATHS,
    "dead-index-row": {"broken-link", "link-case-mismatch"},
    "skill-tree": {"broken-link", "stale-path", "stale-skill"},
    "xrefs": _DEAD_PATHS
    | {"broken-anchor", "link-from-wrong-base", "stale-command", "stale-skill"}
    | {"unverified-reference"},
}
_SHADOWED_SKILLS = {"skill-shadowing": {"shadowed-definition"}}
OVERLAPS = _DEAD_REFERENCES | _SHADOWED_SKILLS
"""For a rule, the rules of another audit that report some of the same faults."""

_SKILL_FOLDER = re.compile(r"(?:^|/)skills/([^/]+)")


def synonyms(finding: Finding) -> list[str]:
    """The rule ids under which the finding's fault is always reported, its own first."""
    rule = finding.origin or finding.rule
    return list(dict.fromkeys((finding.rule, rule, _SYNONYMS.get(rule, rule))))


def overlapping(finding: Finding) -> set[str]:
    """The rule ids under which the finding's fault may be reported."""
    rule = finding.origin or finding.rule
    same = synonyms(finding)
    repeating = (other for other, rules in OVERLAPS.items() if not rules.isdisjoint(same))
    return {*same, *OVERLAPS.get(rule, ()), *repeating}


def fault_of(finding: Finding) -> tuple[str, ...]:
    """What is wrong and where, in words that every audit which sees it would share."""
    rules, target = overlapping(finding), finding.target or ""
    if not rules.isdisjoint(_SHADOWED_SKILLS):
        # One audit points at the skill that loses, and the other at the one that wins.
        return "shadowed", target
    if rules.isdisjoint(_DEAD_REFERENCES):
        return finding.rule, finding.path, str(finding.line), target
    # Audits spell a target as written, from the root, or by its skill's name. All end alike.
    path = plain_target(target).partition("#")[0]
    skill = _SKILL_FOLDER.search(path)
    name = skill[1] if skill else path.rpartition("/")[2]
    return "dead reference", finding.path, str(finding.line), name


def plain_target(target: str) -> str:
    """A target without the marks that audits and people may or may not write around it."""
    return target.removeprefix("@").removeprefix("./").strip("/")

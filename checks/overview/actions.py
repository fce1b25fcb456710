"""Chooses the few things most worth doing."""

from collections.abc import Callable, Hashable, Sequence

from checks.overview.report import Action, OverviewFinding
from checks.registry import audit_named

MAX_ACTIONS = 5

_Group = list[OverviewFinding]
_GROUPINGS: tuple[Callable[[OverviewFinding], Hashable], ...] = (
    lambda found: found.fingerprint,
    lambda found: (found.rule, found.new, found.path),
    lambda found: (found.rule, found.new),
)


def top_actions(findings: Sequence[OverviewFinding], savings: Sequence[Action]) -> list[Action]:
    """What gates, then what is new or fails to load, then savings, then tidying, then style."""
    advice = _grouped([found for found in findings if not found.gates], _GROUPINGS[-1])
    urgent = [_action(group) for group in advice if _is_urgent(group[0])]
    tidying = [_action(group) for group in advice if not _is_urgent(group[0])]
    tidying.sort(key=lambda action: audit_named(action.audit).advice == "style")
    worthwhile = [*urgent, *savings]
    gating = _gating([found for found in findings if found.gates], len(worthwhile))
    return [*map(_action, gating), *worthwhile, *tidying][:MAX_ACTIONS]


def _gating(findings: Sequence[OverviewFinding], waiting: int) -> list[_Group]:
    """In as much detail as leaves two places for the other things."""
    room = MAX_ACTIONS - min(waiting, 2)
    for grouping in _GROUPINGS:
        groups = _grouped(findings, grouping)
        if len(groups) <= room:
            break
    return groups


def _grouped(
    findings: Sequence[OverviewFinding], key: Callable[[OverviewFinding], Hashable]
) -> list[_Group]:
    groups: dict[Hashable, _Group] = {}
    for found in sorted(findings, key=_prominence):
        groups.setdefault(key(found), []).append(found)
    return sorted(groups.values(), key=_weight)


def _prominence(found: OverviewFinding) -> tuple[str, int, int]:
    # Files near the root are the ones that sessions load.
    return found.severity, -(found.tokens or 0), found.path.count("/")


def _weight(group: _Group) -> tuple[bool, str, int, int]:
    return not group[0].new, group[0].severity, -_tokens(group), -len(group)


def _is_urgent(found: OverviewFinding) -> bool:
    is_about_loading = audit_named(found.audit).advice == "loading"
    return bool(found.new) or found.severity <= ("P2" if is_about_loading else "P1")


def _tokens(group: _Group) -> int:
    return sum(found.tokens or 0 for found in group)


def _action(group: _Group) -> Action:
    return Action.model_validate(
        dict(group[0], similar=len(group) - 1, tokens=_tokens(group) or None)
    )

"""Every rule, by audit."""

from functools import cache
from importlib import import_module

from checks.core.rules import Rule

# Named and not imported, so that a command pays only for the audit it runs.
_RULE_MODULES = {
    "cost": "checks.cost.rules",
    "mcp": "checks.cost.servers.rules",
    "sessions": "checks.sessions.rules",
    "refs": "checks.references.rules",
    "drift": "checks.drift.rules",
    "folders": "checks.folders.rules",
    "standards": "checks.standards.rules",
    "score": "checks.score.rules",
    "check": "checks.overview.rules",
}


@cache
def rules_by_audit() -> dict[str, tuple[Rule, ...]]:
    """The rules that each audit's `rules` module declares, in the order it declares them."""
    return {
        audit: tuple(rule for rule in vars(import_module(name)).values() if isinstance(rule, Rule))
        for audit, name in _RULE_MODULES.items()
    }


@cache
def rules_by_id() -> dict[str, Rule]:
    return {rule.id: rule for rules in rules_by_audit().values() for rule in rules}

"""Looks up a rule's documentation."""

from typing import Literal

from checks.core.catalogue import rules_by_audit, rules_by_id
from checks.core.errors import Refusal, did_you_mean
from checks.core.report import Model
from checks.core.text import excerpt


class Explanation(Model):
    name: str
    kind: Literal["rule"]
    text: str


def explain(name: str) -> Explanation:
    """Raises `Refusal` for an unknown name."""
    for audit, rules in rules_by_audit().items():
        for rule in rules:
            if rule.id == name:
                verdict = "gates" if rule.gates else "advisory"
                title = f"# {rule.id} ({audit}, {rule.severity}, {verdict})"
                return Explanation(name=name, kind="rule", text=f"{title}\n\n{rule.documentation}")
    raise Refusal(f"No rule is named '{excerpt(name)}'.{did_you_mean(name, rules_by_id())}")

"""The record that every audit returns."""

from collections.abc import Sequence
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict

from checks.core.rules import Rule, Severity


class Model(BaseModel):
    """The base of every option, setting and report row."""

    # Building a schema costs a millisecond or two, and most runs use few of the models.
    model_config = ConfigDict(
        defer_build=True,
        extra="forbid",
        frozen=True,
        serialize_by_alias=True,
        validate_by_name=True,
    )


class Finding(Model):
    rule: str
    severity: Severity
    gates: bool
    path: str
    line: int | None = None
    target: str | None = None
    """What the finding is about, as written. With the rule and path it makes the fingerprint."""
    message: str
    evidence: str | None = None
    fix: str | None = None
    tokens: int | None = None
    """The tokens at stake, where the audit knows them."""
    fingerprint: str = ""

    @classmethod
    def of(cls, rule: Rule, path: str, line: int | None, message: str, **fields: Any) -> Self:
        """A finding with the rule's severity and verdict, unless `fields` overrides them."""
        defaults: dict[str, Any] = {"rule": rule.id, "severity": rule.severity, "gates": rule.gates}
        return cls(path=path, line=line, message=message, **(defaults | fields))


class NotMeasured(Model):
    what: str
    reason: str


class Report(Model):
    """Audits subclass this, and pass it through `Repository.conclude` before returning it."""

    headline: str = ""
    audit: str
    root: str = ""
    outcome: Literal["clean", "findings", "refused"] = "clean"
    reason: str | None = None
    findings: Sequence[Finding] = ()
    not_measured: Sequence[NotMeasured] = ()
    suppressed: int = 0

    @property
    def exit_code(self) -> int:
        if self.outcome == "refused":
            return 1
        return 2 if any(finding.gates for finding in self.findings) else 0

"""The record of `ctxscope check`."""

from collections.abc import Sequence
from typing import Literal

from checks.core.report import Finding, Model, Report
from checks.core.rules import Severity

BaselineMode = Literal["read", "write", "ignore"]
Status = Literal["clean", "findings", "not_applicable", "error"]


class OverviewOptions(Model):
    base: str | None = None
    only_new: bool = False
    repo_only: bool = False
    """A `base`, and writing the baseline, imply it."""
    baseline: BaselineMode = "read"


class OverviewFinding(Finding):
    audit: str
    also_seen_by: Sequence[str] = ()
    """The other audits that found the same fault."""
    new: bool | None = None
    """Whether the merge base lacks it. None without a base."""


class Action(Model):
    """One thing worth doing: the findings of one rule, or a saving."""

    audit: str
    rule: str | None = None
    severity: Severity | None = None
    gates: bool = False
    new: bool | None = None
    path: str | None = None
    line: int | None = None
    message: str
    evidence: str | None = None
    fix: str | None = None
    similar: int = 0
    """How many more findings the rule has."""
    tokens: int | None = None


class AuditLine(Model):
    audit: str
    status: Status
    summary: str
    gating: int = 0
    advisory: int = 0
    baselined: int = 0
    not_measured: int = 0
    command: str


class BudgetUse(Model):
    tokens: int
    """The part of the resident context that the repository's own files make, by the estimate."""
    max_resident_tokens: int | None = None
    max_growth_tokens: int | None = None


class FileChange(Model):
    path: str
    renamed_from: str | None = None
    before: int
    after: int
    change: int


class Change(Model):
    base: str
    commit: str
    """The merge base."""
    before: int | None
    after: int
    growth: int | None
    """None if the clone lacks a resident file as it was."""
    files: Sequence[FileChange] = ()
    new_findings: int = 0
    fixed_findings: int


class BaselineUse(Model):
    path: str
    recorded: int
    hidden: int
    fixed: int
    """Recorded findings that are no longer found."""
    written: bool = False


class ResidentRow(Model):
    kind: str
    scope: str
    path: str
    name: str | None = None
    tokens: int


class ServerRow(Model):
    name: str
    scope: str
    state: str
    resident_tokens: int | None = None
    if_deferred_tokens: int | None = None
    if_resident_tokens: int | None = None


class RereadRow(Model):
    path: str
    opens: int
    sessions: int
    tokens: int
    verdict: str | None = None


class KindTotal(Model):
    kind: str
    count: int
    tokens: int


class OverviewReport(Report):
    audit: str = "check"
    findings: Sequence[OverviewFinding] = ()
    repo_only: bool = False
    """Whether the home, parent directories, variables and ignored files were left out."""
    resident_tokens: int | None = None
    lower_bound: bool = False
    """Whether a server of unknown cost is missing from `resident_tokens`."""
    resident_by_kind: Sequence[KindTotal] = ()
    budget: BudgetUse | None = None
    change: Change | None = None
    baseline: BaselineUse | None = None
    actions: Sequence[Action] = ()
    audits: Sequence[AuditLine] = ()
    resident: Sequence[ResidentRow] = ()
    servers: Sequence[ServerRow] = ()
    reread: Sequence[RereadRow] = ()
    counter: str | None = None
    client_version: str | None = None

    @property
    def failed_audits(self) -> list[AuditLine]:
        return [line for line in self.audits if line.status == "error"]

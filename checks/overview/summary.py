"""The words and counts that lead the overview."""

import re
from collections.abc import Sequence
from typing import Any

from checks.core.report import NotMeasured
from checks.core.text import counted
from checks.cost.report import Lever
from checks.overview.actions import top_actions
from checks.overview.own import OwnFiles
from checks.overview.report import AuditLine, OverviewFinding, OverviewReport, Status
from checks.overview.runner import Part
from checks.sources.repository import Repository

_PROSE_KEYS = frozenset({"evidence", "fix", "message", "reason", "summary", "what"})


def audit_lines(
    parts: Sequence[Part], shown: Sequence[OverviewFinding], hidden: Sequence[OverviewFinding]
) -> list[AuditLine]:
    """Those that ran come first. A fault counts on the line of each audit that saw it."""
    lines = [_line(part, shown, hidden) for part in parts]
    return sorted(lines, key=lambda line: line.status == "not_applicable")


def gaps_of(parts: Sequence[Part], own: OwnFiles, repo_only: bool) -> list[NotMeasured]:
    failures = [
        NotMeasured(what=part.audit, reason=part.summary)
        for part in parts
        if part.failed and part.report is None
    ]
    gaps: dict[NotMeasured, NotMeasured] = {}
    for part in parts:
        for gap in part.report.not_measured if part.report else ():
            if not (repo_only and own.is_personal(gap.what)):
                gaps.setdefault(gap, gap.model_copy(update={"what": f"{part.audit}: {gap.what}"}))
    return [*failures, *gaps.values()]


def summed_up(report: OverviewReport, levers: Sequence[Lever]) -> OverviewReport:
    new = sum(bool(finding.new) for finding in report.findings if finding.audit != "check")
    return report.model_copy(
        update={
            "headline": f"{_size(report)} {_verdict(report)}",
            "actions": top_actions(report.findings, levers),
            "change": report.change and report.change.model_copy(update={"new_findings": new}),
        }
    )


def without_machine_paths(report: OverviewReport, repository: Repository) -> OverviewReport:
    """An error from git, or an import that leads upwards, can spell out where the clone lies."""
    above = enumerate(repository.root.parents[:-2], 1)  # `/` and `/home` give nothing away.
    places = {parent: "/".join([".."] * depth) for depth, parent in above}
    places |= {repository.environment.home: "~", repository.root: "."}
    names = {path.as_posix(): name for path, name in places.items() if path.name}
    if not names:
        return report
    longest_first = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    pattern = re.compile(rf"(?<![\w./~-])(?:{longest_first})(?![\w-]|\.\w)")

    def cleaned(row: Any) -> Any:
        texts = ((key, text) for key, text in row if key in _PROSE_KEYS and text)
        return row.model_copy(update={k: pattern.sub(lambda at: names[at[0]], t) for k, t in texts})

    lists = ("findings", "not_measured", "actions", "audits")
    return report.model_copy(update={k: list(map(cleaned, getattr(report, k))) for k in lists})


def _line(
    part: Part, shown: Sequence[OverviewFinding], hidden: Sequence[OverviewFinding]
) -> AuditLine:
    seen = [fault for fault in shown if part.audit in (fault.audit, *fault.also_seen_by)]
    gating = sum(fault.gates for fault in seen)
    result: Status = "not_applicable" if part.report is None else "findings" if seen else "clean"
    return AuditLine(
        audit=part.audit,
        status="error" if part.failed else result,
        summary=part.summary,
        gating=gating,
        advisory=len(seen) - gating,
        baselined=sum(part.audit in (fault.audit, *fault.also_seen_by) for fault in hidden),
        not_measured=len(part.report.not_measured) if part.report else 0,
        command=f"ctxscope {part.audit}",
    )


def _size(report: OverviewReport) -> str:
    if report.resident_tokens is None:
        return "What a session starts with could not be measured."
    if not report.resident_tokens and not report.lower_bound:
        return "No instruction, rule or skill loads at the start of a session here."
    tokens = "at least " * report.lower_bound + counted(report.resident_tokens, "token")
    if report.repo_only:
        return f"This repository adds {tokens} to every session."
    return f"A session here starts with {tokens} of context."


def _verdict(report: OverviewReport) -> str:
    gating = sum(finding.gates for finding in report.findings)
    advisory = len(report.findings) - gating
    clauses = [counted(gating, "finding gates", "findings gate") if gating else "Nothing gates"]
    if advisory:
        noun = "" if gating else f"finding{'s' * (advisory > 1)} "
        clauses.append(f"{advisory:,} {noun}{'are' if advisory > 1 else 'is'} advisory")
    if failed := len(report.failed_audits):
        clauses.append(f"{counted(failed, 'audit')} could not finish")
    return "; ".join(clauses) + "."

"""The drift report: findings by severity, then what each check made of the repository."""

from itertools import groupby

from checks.core.text import counted
from checks.drift.report import DriftReport, timestamp
from mcp_server.render.screen import Screen

_MEANINGS = {"P0": "broken", "P1": "visible drift", "P2": "cleanup", "P3": "cosmetic"}
_STATUSES = {
    "findings": ("", "yellow"),
    "error": ("error", "red"),
    "pass": ("pass", "green"),
    "not_applicable": ("not applicable", "dim"),
}
_FINDINGS_PER_CHECK = 20


def render(report: DriftReport, screen: Screen) -> None:
    screen.headline(report.headline)
    run = (report.repo, report.branch, timestamp(report.ran_at))
    screen.note(", ".join(filter(None, run)), indent=0)
    for severity, group in groupby(report.findings, key=lambda finding: finding.severity):
        findings = list(group)
        screen.heading(f"{severity}: {_MEANINGS[severity]} ({len(findings):,})")
        for _, of_check in groupby(findings, key=lambda finding: finding.rule):
            screen.findings(list(of_check), _FINDINGS_PER_CHECK)
    _checks(report, screen)
    _fixes(report, screen)
    _history(report, screen)
    # A failed check already stands in the list of checks, with its cause.
    gaps = [gap for gap in report.not_measured if gap.what not in report.checks]
    screen.footer(report.model_copy(update={"not_measured": gaps}))


def _checks(report: DriftReport, screen: Screen) -> None:
    screen.heading("Checks")
    width = max(map(len, report.checks)) + 2
    for status, (label, style) in _STATUSES.items():
        for name, result in report.checks.items():
            if result.status != status:
                continue
            found = counted(sum(finding.rule == name for finding in report.findings), "finding")
            reason = f": {result.reason}" if result.reason else ""
            screen.parts((name.ljust(width), ""), ((label or found) + reason, style), indent=2)
            for note in result.notes:
                screen.note(note, indent=width + 2)


def _fixes(report: DriftReport, screen: Screen) -> None:
    if report.fixed is None and report.diff:
        screen.heading("Safe fixes (--fix applies them)")
        screen.block(report.diff)
    elif report.fixed:
        screen.heading("Fixed")
        screen.block("".join(patch.diff for patch in report.patches if patch.path in report.fixed))


def _history(report: DriftReport, screen: Screen) -> None:
    if report.history or (report.roll_up and report.roll_up.summaries):
        screen.heading("History")
    for path in report.roll_up.summaries if report.roll_up else ():
        screen.line(f"Folded into {path}", indent=2)
    if history := report.history:
        screen.line(f"Recorded as {history.run}", indent=2)
        if history.recurring:
            screen.line(f"{counted(len(history.recurring), 'recurring finding')}", indent=2)
        for path in history.new_proposals:
            screen.line(f"New proposal: {path}", indent=2)
        if history.advice:
            screen.line(history.advice, "yellow", indent=2)

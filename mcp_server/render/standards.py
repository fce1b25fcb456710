"""The standards audit and the list of standards on a terminal."""

from collections.abc import Sequence
from itertools import groupby

from checks.core.text import counted
from checks.standards.report import BanFinding, CatalogReport, StandardsReport
from mcp_server.render.screen import Screen

_LISTED_FILES = 20


def render(report: StandardsReport, screen: Screen) -> None:
    if report.warning:
        screen.line(report.warning, "yellow")
    if report.verdict:
        screen.line(report.verdict, "green")
    screen.headline(report.headline)
    if report.files and report.bans and not report.bans.total:
        screen.line("⚠ No bans loaded, so no term was checked.", "yellow")
    if report.baseline.usable and report.baseline.commit:
        screen.note(f"Base: {report.baseline.ref} at {report.baseline.commit[:10]}.", indent=0)
    for filename in report.bundled:
        screen.note(f"Used the bundled {filename}: the repository has none.", indent=0)
    _findings_by_file(report.findings, screen)
    if report.review:
        screen.heading("Left for judgment review")
    for review in report.review:
        screen.line(f"{review.standard}: {counted(review.files, 'file')}", indent=2)
    if report.skipped:
        screen.heading("Skipped")
    for skipped in report.skipped[:_LISTED_FILES]:
        screen.line(f"{skipped.path}: {skipped.reason}", indent=2)
    if len(report.skipped) > _LISTED_FILES:
        screen.note(f"and {len(report.skipped) - _LISTED_FILES:,} more; --json lists them all")
    screen.footer(report)


def render_catalog(report: CatalogReport, screen: Screen) -> None:
    screen.headline(report.headline)
    for entry in report.standards:
        screen.line()
        screen.parts((entry.name, "bold"), (f"  {entry.path or 'bundled'}", "dim"))
        if entry.description:
            screen.line(entry.description, indent=2)
        paths = ", ".join(entry.applies_to) or "nothing: its `## Scope` names no path"
        bans = f" ({counted(entry.bans, 'ban')})" if entry.bans else ""
        screen.line(f"Applies to {paths}{bans}", "" if entry.applies_to else "red", indent=2)
    screen.footer(report)


def _findings_by_file(findings: Sequence[BanFinding], screen: Screen) -> None:
    for path, group in groupby(findings, lambda finding: finding.path):
        screen.heading(path)
        screen.line()
        for finding in group:
            line = f"L{finding.line}: " if finding.line else ""
            screen.line(f"- {line}`{finding.standard}`, {finding.message}")

"""The references audit on a terminal."""

from checks.references.report import ReferencesReport
from checks.references.rules import UNVERIFIED_REFERENCE
from mcp_server.render.screen import Screen, bar, location

_WORST_DOCUMENTS = 8
_FEW_FINDINGS = 10
_ADVISORY_SHOWN = 10


def render(report: ReferencesReport, screen: Screen) -> None:
    screen.headline(report.headline)
    stale = [finding for finding in report.findings if finding.gates]
    unverified = [found for found in report.findings if found.rule == UNVERIFIED_REFERENCE.id]
    advisory = [f for f in report.findings if not f.gates and f.rule != UNVERIFIED_REFERENCE.id]
    if len(stale) > _FEW_FINDINGS and len(report.by_document) > 1:
        screen.heading("Most affected")
        worst = report.by_document[:_WORST_DOCUMENTS]
        screen.table(("", "", ""), [(at.path, at.stale, bar(at.stale, len(stale))) for at in worst])
    if stale:
        screen.heading("Stale")
        screen.findings(stale)
    if advisory:
        screen.heading("Advisory")
        screen.findings(advisory, _ADVISORY_SHOWN)
    if unverified:
        screen.heading("Unverified")
        for finding in unverified:
            screen.parts((location(finding), "dim"), (f"  {finding.target}", ""), indent=2)
    elif report.unverified:
        screen.line()
        screen.note("--strict lists the unverified mentions. They never gate.", indent=0)
    screen.footer(report)

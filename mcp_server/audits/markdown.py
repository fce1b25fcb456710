"""The `markdown` command, the `audit_markdown` tool, and their text."""

from collections.abc import Sequence
from typing import Any

from checks.core.text import counted
from checks.standards import MARKDOWN, rules
from checks.standards.report import BanFinding, MarkdownOptions, MarkdownReport
from mcp_server.audits.standards import BAN_ROWS
from mcp_server.command import Call, Command
from mcp_server.paging import Layout
from mcp_server.screen import Screen, bar, location
from mcp_server.tool import Tool

_LISTED_HITS = 50
_LISTED_TERMS = 8
_LISTED_ADVICE = 10
_ADVICE = {
    rules.HEAVY_BULLET.id: "Heavy bullets",
    rules.HEAVY_PARAGRAPH.id: "Heavy paragraphs",
    rules.DEEP_RUN.id: "Deep runs",
    rules.FLAT_CADENCE.id: "Flat cadence, the worst of each file",
    rules.REPEATED_OPENER.id: "Repeated openers, the worst of each file",
}


def _run(options: MarkdownOptions, call: Call) -> Any:
    repository, directory, paths = call.open_documents(options.paths)
    return MARKDOWN.run(repository, options.updated(paths=paths, directory=str(directory)))


def render(report: MarkdownReport, screen: Screen) -> None:
    screen.headline(report.headline)
    source = f"the bundled {report.bundled[0]}" if report.bundled else "the repository's standards"
    screen.note(f"{counted(report.bans.total, 'ban')} from {source}.", indent=0)
    for argument in report.unmatched_paths:
        screen.line(f"⚠ No Markdown file matches {argument}", "yellow")
    _ban_hits(report, screen)
    for rule, title in _ADVICE.items():
        if findings := [finding for finding in report.findings if finding.rule == rule]:
            screen.heading(f"{title} ({rule}, advisory)")
            _listed(findings, _LISTED_ADVICE, screen)
    if report.totals and (cadence := report.totals.cadence).measured:
        screen.line()
        screen.line(
            f"Cadence: of {counted(cadence.measured, 'paragraph')} measured, "
            f"{cadence.flat:,} flat and {cadence.repeating:,} with a repeated opener."
        )
    screen.footer(report)


def _ban_hits(report: MarkdownReport, screen: Screen) -> None:
    hits = [finding for finding in report.findings if finding.term]
    if not hits:
        return
    screen.heading("Ban hits")
    if len(hits) > _LISTED_HITS:
        terms = report.terms[:_LISTED_TERMS]
        width = max(len(row.term) for row in terms)
        for row in terms:
            share = bar(row.hits, len(hits))
            screen.parts((f"{row.term:<{width}} {row.hits:>7,}  ", ""), (share, "cyan"), indent=2)
        screen.line()
    _listed(hits, _LISTED_HITS, screen)


def _listed(findings: Sequence[BanFinding], limit: int, screen: Screen) -> None:
    for finding in findings[:limit]:
        place = location(finding) + (f":{finding.column}" if finding.column else "")
        evidence = f"  {finding.evidence}" if finding.evidence else ""
        screen.parts((place, "bold"), (f"  {finding.message}", ""), (evidence, "dim"), indent=2)
    screen.more(len(findings) - limit)


COMMAND = Command.of(MARKDOWN, run=_run, render=render)
TOOLS = (
    Tool(
        name="audit_markdown",
        title="Audit all Markdown",
        description=(
            "Scans all Markdown, changed or not, for banned characters, words and spellings, and "
            "measures heavy bullets and paragraphs, long runs without a heading, and cadence."
        ),
        command=COMMAND,
        read_only=True,
        layout=Layout(rows={"findings": 20, "files": 0, "entries": 0, **BAN_ROWS}),
    ),
)

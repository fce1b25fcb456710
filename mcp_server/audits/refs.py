"""The `refs` command, the `audit_references` tool, and their text."""

from dataclasses import replace
from typing import Any

from checks.references import AUDIT
from checks.references.report import ReferencesOptions, ReferencesReport
from checks.references.rules import UNVERIFIED_REFERENCE
from mcp_server.command import Call, Command
from mcp_server.paging import Layout
from mcp_server.screen import Screen, bar, location
from mcp_server.tool import Tool

_WORST_DOCUMENTS = 8
_FEW_FINDINGS = 10
_ADVISORY_SHOWN = 10


def _run(options: ReferencesOptions, call: Call) -> Any:
    repository, directory, typed = call.open_documents(options.paths)
    paths = [str(replace(call.environment, cwd=directory).locate(path)) for path in typed]
    return AUDIT.run(repository, options.updated(paths=paths))


def render(report: ReferencesReport, screen: Screen) -> None:
    screen.headline(report.headline)
    stale = [finding for finding in report.findings if finding.is_stale]
    unverified = [f for f in report.findings if f.rule == UNVERIFIED_REFERENCE.id]
    advisory = [f for f in report.findings if not f.is_stale and f.rule != UNVERIFIED_REFERENCE.id]
    if len(stale) > _FEW_FINDINGS and len(report.by_document) > 1:
        screen.heading("Most affected")
        worst = report.by_document[:_WORST_DOCUMENTS]
        screen.table(("", "", ""), [(at.path, at.stale, bar(at.stale, len(stale))) for at in worst])
    screen.section("Stale", stale)
    screen.section("Advisory", advisory, _ADVISORY_SHOWN)
    if unverified:
        screen.heading("Unverified")
        for finding in unverified:
            screen.parts((location(finding), "dim"), (f"  {finding.target}", ""), indent=2)
    elif report.unverified:
        screen.line()
        screen.note("--strict lists the unverified mentions. They never gate.", indent=0)
    screen.footer(report)


COMMAND = Command.of(AUDIT, run=_run, render=render)
TOOLS = (
    Tool(
        name="audit_references",
        title="Find stale references",
        description=(
            "Dead paths, links, imports, scripts and skill names in agent instructions, with proof"
            " from git. Use after moving or deleting files."
        ),
        command=COMMAND,
        read_only=True,
        layout=Layout(rows={"findings": 20, "by_document": 5}),
    ),
)

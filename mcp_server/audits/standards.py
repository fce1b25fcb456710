"""The `standards` command, the `audit_standards` tool, and their text."""

from collections.abc import Sequence
from itertools import groupby
from typing import Annotated, Any

from checks.core.errors import Refusal
from checks.core.options import Flag
from checks.core.text import counted
from checks.standards import STANDARDS
from checks.standards.report import BanFinding, CatalogReport, StandardsOptions, StandardsReport
from mcp_server.command import Call, Command
from mcp_server.paging import Layout
from mcp_server.screen import Screen
from mcp_server.tool import Tool

BAN_ROWS = {"bans.characters": 30, "bans.words": 30, "bans.spellings": 30}
"""How many banned terms of each kind a tool's page lists."""

_LISTED_FILES = 20


class _Options(StandardsOptions):
    list: Annotated[bool, Flag("list the standards and their paths; audit nothing")] = False


def _run(options: _Options, call: Call) -> Any:
    from checks.standards.catalog import list_standards

    if options.list and options.base is not None:
        raise Refusal("--list is not allowed with --base: it audits nothing.")
    return list_standards(call.open()) if options.list else STANDARDS.run(call.open(), options)


def render(report: StandardsReport | CatalogReport, screen: Screen) -> None:
    if isinstance(report, CatalogReport):
        _catalog(report, screen)
        return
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
    reviews = [f"{review.standard}: {counted(review.files, 'file')}" for review in report.review]
    screen.listing("Left for judgment review", reviews)
    skipped = [f"{file.path}: {file.reason}" for file in report.skipped]
    screen.listing("Skipped", skipped, _LISTED_FILES)
    screen.footer(report)


def _catalog(report: CatalogReport, screen: Screen) -> None:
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


COMMAND = Command.of(STANDARDS, options=_Options, run=_run, render=render)
TOOLS = (
    Tool(
        name="audit_standards",
        title="Audit changed Markdown against standards",
        description=(
            "Checks the Markdown changed on this branch against the repository's authoring "
            "standards. Settles banned characters, words and spellings, and lists each file's "
            "standards: read those with explain to judge their other rules."
        ),
        command=COMMAND,
        read_only=True,
        layout=Layout(
            rows={
                "findings": 20,
                "files": 30,
                "files.standards": 100,
                "review": 100,
                "bundled": 100,
                "not_measured": 20,
                **BAN_ROWS,
            }
        ),
    ),
)

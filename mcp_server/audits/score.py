"""The `score` command, the `score_context_yaml` tool, and their text."""

from checks.score import AUDIT
from checks.score.report import ScoreOptions, ScoreReport
from mcp_server.command import Command
from mcp_server.paging import Layout
from mcp_server.screen import Screen, bar
from mcp_server.tool import Tool

_MARKS = {"pass": ("✓", "green"), "warn": ("⚠", "yellow"), "fail": ("✗", "red")}
_LISTED = 20
_BAR_WIDTH = 20


class _Options(ScoreOptions):
    search_upward: bool = False


def render(report: ScoreReport, screen: Screen) -> None:
    screen.headline(report.headline)
    screen.line()
    if report.valid:
        _sections(report, screen)
        _next_steps(report, screen)
        screen.listing("Fixes", report.fixes, _LISTED)
        screen.listing("Warnings", report.warnings, _LISTED)
        screen.line()
        screen.note(
            "The score measures completeness and wording, not an agent's results.", indent=0
        )
    else:
        screen.findings(report.findings)
    screen.footer(report)


def _sections(report: ScoreReport, screen: Screen) -> None:
    for section in report.sections:
        screen.parts(
            _MARKS[section.status],
            (f" {section.name:<13}{section.score:>3} / {section.max:<4}", ""),
            (bar(section.score, section.max, _BAR_WIDTH), "cyan"),
            indent=2,
        )


def _next_steps(report: ScoreReport, screen: Screen) -> None:
    if report.next_steps:
        screen.heading("Next steps")
        rows = [(f"+{s.points_available}", s.section, s.advice) for s in report.next_steps]
        screen.table((">points", "section", "how"), rows)


COMMAND = Command.of(AUDIT, options=_Options, render=render)
TOOLS = (
    Tool(
        name="score_context_yaml",
        title="Score a CONTEXT.yaml",
        description=(
            "Validates a CONTEXT.yaml (ktext format) and scores its completeness and wording out "
            "of 100, with fixes and next steps ranked by points. path: the file or its directory."
        ),
        command=COMMAND,
        read_only=True,
        # The findings repeat `errors`, `fixes` and `warnings`.
        layout=Layout(
            main="fixes",
            rows={
                "errors": 30,
                "findings": 2,
                "fixes": 25,
                "sections": 32,
                "sections.details": 28,
                "sections.fixes": 10,
                "next_steps": 32,
            },
        ),
    ),
)

"""The `sessions` command, the `session_cost` tool, and their text.

The text ends on the files, since a tool is only the channel.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Annotated, Protocol, TypeVar

from pydantic import PositiveInt

from checks.core.options import Flag
from checks.core.text import counted
from checks.sessions import AUDIT
from checks.sessions.report import SessionOptions, SessionsReport, Subagents, Usage
from mcp_server.command import Command
from mcp_server.paging import Layout
from mcp_server.screen import Cell, Screen, bar
from mcp_server.tool import Tool

_PAGE_ROWS = {"findings": 4, "not_measured": 3, "servers": 4, "reads": 4, "injected_sources": 4}
"""Fewer rows for the lists that mostly repeat another."""

_BAR_WIDTH = 12


class _Weighed(Protocol):
    @property
    def tokens(self) -> int | None: ...


_Row = TypeVar("_Row", bound=_Weighed)


class _Options(SessionOptions):
    top: Annotated[PositiveInt, Flag("rows to show in each table", "N")] = 10


def render(report: SessionsReport, screen: Screen, top: int) -> None:
    screen.headline(report.headline)
    if report.usage and report.subagents:
        _usage(report, report.usage, report.subagents, screen)
        tables = _Tables(screen, top)
        _channels(report, tables)
        _outside_results(report, tables)
        _files(report, tables)
        screen.line()
        for note in report.notes:
            screen.note(note, indent=0)
    screen.footer(report)


@dataclass(frozen=True)
class _Tables:
    """Prints tables of which only the first `top` rows are shown."""

    screen: Screen
    top: int

    def show(
        self,
        heading: str,
        rows: Sequence[_Row],
        columns: Sequence[str],
        cells: Callable[[_Row], Sequence[Cell]],
        *,
        bars: bool = True,
    ) -> None:
        """After the first column come the tokens, and a bar for their share of the table."""
        if not rows:
            return
        whole = sum(row.tokens or 0 for row in rows)

        def line(row: _Row) -> list[Cell]:
            name, *rest = cells(row)
            return [name, row.tokens, *[bar(row.tokens or 0, whole, _BAR_WIDTH)] * bars, *rest]

        self.screen.heading(heading)
        header = [columns[0], "tokens", *[""] * bars, *columns[1:]]
        self.screen.table(header, map(line, rows[: self.top]))
        if len(rows) > self.top:
            self.screen.note(f"and {len(rows) - self.top:,} more")


def _usage(report: SessionsReport, usage: Usage, subagents: Subagents, screen: Screen) -> None:
    window = report.window
    if window.available > window.sessions:
        older = counted(window.available - window.sessions, "older session")
        screen.note(f"{older} left out; --sessions and --since choose the window.", indent=0)
    if report.lines and report.lines.unknown:
        screen.note(f"{counted(report.lines.unknown, 'line')} of unknown type skipped.", indent=0)
    rows = {"all": usage}
    if subagents.threads:
        label = f"{counted(subagents.threads, 'subagent')} ({_percent(subagents.share)})"
        rows[label] = subagents.usage
    if report.housekeeping:
        rows["besides: compaction and the like"] = report.housekeeping
    screen.heading("Usage, as the API reported it")
    screen.table(
        ["", "requests", "input", "cache write", "cache read", "output"],
        [[label, *row.model_dump().values()] for label, row in rows.items()],
    )


def _channels(report: SessionsReport, tables: _Tables) -> None:
    tables.show(
        "Tool results",
        report.tools,
        ["tool", "calls", ">median", "carried"],
        lambda row: [
            row.name + (f" (+{counted(row.images, 'image')})" if row.images else ""),
            row.calls,
            row.median_tokens,
            row.carried_tokens,
        ],
    )
    tables.show("MCP servers", report.servers, ["server", "calls"], lambda r: [r.name, r.calls])
    tables.show(
        f"Bash commands: {_percent(report.bash_read_only_share)} of their output only read files",
        report.commands,
        ["program", "calls", ">only reads"],
        lambda r: [r.name, r.calls, _percent(r.read_only_share) if r.read_only_share else ""],
    )
    tables.show("Read, by path", report.reads, ["path", "calls"], lambda r: [r.path, r.calls])


def _outside_results(report: SessionsReport, tables: _Tables) -> None:
    largest = {row.kind: row.name for row in reversed(report.injected_sources)}
    tables.show(
        "Injected outside tool results",
        report.injected,
        ["kind", "times", "carried", "most from"],
        lambda r: [r.kind.replace("_", " "), r.count, r.carried_tokens, largest.get(r.kind, "")],
    )
    tables.show(
        "Sent with every request, and not used in these sessions",
        report.unused,
        ["name", "kind", ">sessions", "path"],
        lambda row: [row.name, row.kind, row.sessions, row.path or ""],
        bars=False,
    )


def _files(report: SessionsReport, tables: _Tables) -> None:
    tables.show(
        f"Files: {_percent(report.attributed_share)} of what Read and Bash returned",
        report.files,
        ["path", "opens", "sessions", ">size", ">ratio", "carried", "verdict"],
        lambda row: [
            row.path,
            row.opens,
            row.sessions,
            row.size_tokens,
            _ratio(row.ratio),
            row.carried_tokens,
            row.verdict or "",
        ],
        bars=False,
    )
    shown = {row.verdict for row in report.files[: tables.top]}
    if shown - {None}:
        tables.screen.line()
    for verdict, meaning in report.verdicts.items():
        if verdict in shown:
            tables.screen.parts((f"{verdict:<15}", "green"), (meaning, ""), indent=2)


def _ratio(ratio: float | None) -> str | None:
    if ratio is None:
        return None
    return "<0.1×" if ratio < 0.1 else f"{ratio:,.1f}×"


def _percent(share: float | None) -> str:
    return "none" if share is None else f"{share:.0%}"


COMMAND = Command.of(AUDIT, options=_Options, render=render, text_options=("top",))
TOOLS = (
    Tool(
        name="session_cost",
        title="Cost of past sessions",
        description=(
            "What this project's past sessions pulled into context: tokens by tool, command and "
            "file, re-read files, injected text, and unused skills, agents and servers."
        ),
        command=COMMAND,
        read_only=True,
        layout=Layout(main="files", rows=_PAGE_ROWS),
    ),
)

"""The `mcp` command, the `mcp_cost` and `probe_mcp_servers` tools, and their text."""

from collections.abc import Sequence
from functools import partial
from typing import Annotated, Any

from pydantic import Field

from checks.core.errors import Refusal
from checks.core.options import Flag
from checks.core.text import counted
from checks.cost.report import CostReport
from checks.cost.servers import AUDIT
from checks.cost.servers.report import Server, ServersOptions, ServersReport
from mcp_server.command import Call, Command
from mcp_server.paging import Layout
from mcp_server.probe import DEFAULT_SECONDS, MAX_SECONDS
from mcp_server.screen import Cell, Screen, bar
from mcp_server.tool import Tool

_LAYOUT = Layout(main="servers", rows={"servers": 20, "servers.tools": 3, "not_measured": 20})
_HEAVIEST_TOOLS = 10
_SOURCES = {"probe": "a probe", "file": "a saved list", "transcript": "a session's transcript"}


class _Options(ServersOptions):
    probes: Annotated[
        bool, Flag("start the approved servers and list their tools", flags=("--probe",))
    ] = False
    # No tool grants trust: the model that calls it may have read the repository's text.
    trust: Annotated[bool, Flag("with --probe, start unapproved project servers too")] = False
    timeout: Annotated[float, Field(gt=0, le=MAX_SECONDS), Flag("seconds for each probe", "S")] = (
        DEFAULT_SECONDS
    )


def _run(options: _Options, call: Call) -> Any:
    if options.trust and not options.probes:
        raise Refusal("--trust applies only to a probe. Add --probe to start the servers.")
    if options.probes:
        from mcp_server.probe.run import probe_servers  # The SDK takes a second to import.

        probe = partial(probe_servers, seconds=options.timeout, trust=options.trust)
        options = options.updated(probe=probe)
    return AUDIT.run(call.open(), options)


def render(report: ServersReport, screen: Screen) -> None:
    screen.headline(report.headline)
    if report.servers:
        screen.note(f"Tools are {report.mode}: {report.decided_by}.", indent=0)
        screen.heading("Servers")
        render_servers(report.servers, screen)
        if report.sessions:
            screen.note(f"Calls are those of {counted(report.sessions, 'session')}.")
        _render_heaviest(report.servers, screen)
    screen.section("Findings", report.findings, limit=20)
    screen.footer(report, 20)
    if any(server.source != "none" for server in report.servers):
        render_basis(report, screen)


def render_basis(report: CostReport | ServersReport, screen: Screen) -> None:
    """The closing note, which names the client, the model and the counter behind the figures."""
    screen.line()
    modelled = f"Modelled on Claude Code {report.client_version} with {report.model}."
    screen.note(f"{modelled} {report.tokenizer}", indent=0)


def render_servers(servers: Sequence[Server], screen: Screen) -> None:
    """The table of servers and its notes, without a heading."""
    total = sum(server.resident_tokens or 0 for server in servers)
    columns: dict[str, list[Cell]] = {
        "server": [server.name for server in servers],
        "scope": [server.scope for server in servers],
        "state": [server.connection or server.state for server in servers],
        ">tools": [_figure(server, server.tool_count) for server in servers],
        ">tokens": [server.resident_tokens for server in servers],
    }
    if total:
        columns[""] = [bar(server.resident_tokens or 0, total, width=8) for server in servers]
    if any(server.if_deferred_tokens for server in servers):
        columns[">if deferred"] = [_figure(s, s.if_deferred_tokens) for s in servers]
        columns[">if resident"] = [_figure(s, s.if_resident_tokens) for s in servers]
    if any(server.calls is not None for server in servers):
        columns[">calls"] = [_figure(server, server.calls) for server in servers]
    screen.table(list(columns), zip(*columns.values(), strict=True))
    remarks: dict[str, list[str]] = {}
    for server in servers:
        if remark := "; ".join(filter(None, (server.note, server.decided_by))):
            remarks.setdefault(remark, []).append(server.name)
    for remark, subjects in remarks.items():
        screen.note(f"{', '.join(subjects)}: {remark}.")
    if any(server.state == "pending approval" and server.resident_tokens for server in servers):
        screen.note("A pending server costs this once approved, and always under 'claude -p'.")
    for source, label in _SOURCES.items():
        if times := [s.source_time for s in servers if s.source == source and s.source_time]:
            names = ", ".join(server.name for server in servers if server.source == source)
            screen.note(f"From {label} of {min(times)[:16].replace('T', ' ')} UTC: {names}.")


def _figure(server: Server, value: int | None) -> Cell:
    return "" if value is None and not server.starts else value


def _render_heaviest(servers: Sequence[Server], screen: Screen) -> None:
    resident = [tool for server in servers for tool in server.tools if tool.resident]
    heaviest = sorted(resident, key=lambda tool: -tool.tokens)[:_HEAVIEST_TOOLS]
    if heaviest:
        screen.heading("Heaviest resident tools")
        rows = ((t.name, t.tokens, bar(t.tokens, heaviest[0].tokens)) for t in heaviest)
        screen.table(("tool", "tokens", ""), rows)


COMMAND = Command.of(AUDIT, options=_Options, run=_run, render=render)
TOOLS = (
    Tool(
        name="mcp_cost",
        title="MCP server cost",
        description=(
            "Tokens each MCP server adds to every request, deferred or resident, its calls, and "
            "configuration faults. Starts nothing."
        ),
        command=COMMAND,
        read_only=True,
        layout=_LAYOUT,
    ),
    Tool(
        name="probe_mcp_servers",
        title="Probe MCP servers",
        description=(
            "Like mcp_cost, but starts or connects to each approved server to list its tools. "
            "Use only when the user asks."
        ),
        command=COMMAND,
        read_only=False,
        open_world=True,
        options=("model", "tokenizer", "timeout"),
        fixed={"probes": True},
        layout=_LAYOUT,
    ),
)

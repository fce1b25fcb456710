"""What is known of one server's tools, in one form whichever source it came from."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime

from checks.clients.claude.servers.tools import (
    MCP_PREFIX,
    SIGN_IN_TOOLS,
    OfferedTool,
    Owners,
    capped,
    definition,
    instructions_block,
    offer,
    tool_prefix,
)
from checks.clients.claude.transcripts import Snapshot
from checks.core.errors import Unreadable
from checks.cost.servers.lists import ToolList
from checks.cost.servers.report import Connection, ToolSource


@dataclass
class KnownTools:
    """One server's tools and instructions, and where and when they were seen."""

    source: ToolSource = "none"
    time: datetime | None = None
    tools: list[OfferedTool] | None = None
    """None where the source shows no tool and cannot show that there is none."""
    instructions: str | None = None
    """As sent. None where the source does not say."""
    instructions_are_cut: bool = False
    connection: Connection | None = None
    dropped: list[tuple[str, str]] = field(default_factory=list)
    gaps: list[str] = field(default_factory=list)
    """What this leaves unmeasured, and why."""


def from_list(server: str, listed: ToolList, cap: int) -> KnownTools:
    """What the client would make of a probed or saved list. It cuts texts at `cap`."""
    try:
        offered = offer(server, listed.tools, cap)
    except Unreadable as error:
        return KnownTools(gaps=[str(error)])
    known = KnownTools(listed.source, listed.time, offered.tools, dropped=offered.dropped)
    if listed.instructions is not None:
        known.instructions = instructions_block(server, listed.instructions, cap)
        known.instructions_are_cut = capped(listed.instructions, cap) != listed.instructions
    if listed.is_partial:
        known.gaps.append("its saved list has a nextCursor, so later pages are missing")
    return _noting_sign_in(server, known)


def from_snapshot(snapshot: Snapshot, configured: Iterable[str], cap: int) -> dict[str, KnownTools]:
    """Every server that a session recorded, configured or not."""
    connections: dict[str, Connection] = {
        **dict.fromkeys(snapshot.pending_servers, "connecting"),
        **dict.fromkeys(snapshot.failed_servers, "failed"),
        **dict.fromkeys(snapshot.needs_auth_servers, "awaits sign-in"),
    }
    named = [*snapshot.server_instructions, *connections]
    resident = (tool.server for tool in snapshot.resident_tools or () if tool.server)
    owners = Owners(dict.fromkeys([*configured, *named, *resident]))
    tools: dict[str, list[OfferedTool]] = {}
    for tool in _recorded_tools(snapshot, cap):
        tools.setdefault(owners.of(tool.name), []).append(tool)
    by_server = {}
    for server in dict.fromkeys([*tools, *named]):
        known = KnownTools("transcript", snapshot.time, tools.get(server))
        # The text was capped when it was recorded.
        text = snapshot.server_instructions.get(server, "")
        known.instructions = instructions_block(server, text, cap=2 * len(text))
        if known.tools is None:
            known.connection = connections.get(server)
        if snapshot.resident_tools is None and known.connection is None:
            known.gaps.append("the session did not record resident tools")
        elif known.tools is None and known.connection != "connecting":
            known.tools = []
        by_server[server] = _noting_sign_in(server, known)
    return by_server


def _recorded_tools(snapshot: Snapshot, cap: int) -> list[OfferedTool]:
    loaded = {
        name: definition(name, capped(tool.description, cap), tool.input_schema)
        for name, tool in snapshot.loaded_tools.items()
    }
    # Under `auto` a name can be listed as deferred and be resident too, so the later ones win.
    tools = {
        name: OfferedTool(name, loaded.get(name), was_resident=name in snapshot.surfaced_names)
        for name in sorted(snapshot.deferred_names | snapshot.surfaced_names)
    }
    for tool in snapshot.resident_tools or ():
        tools[tool.name] = OfferedTool(tool.name, tool.as_sent, was_resident=True)
    return [tool for name, tool in tools.items() if name.startswith(MCP_PREFIX)]


def _noting_sign_in(server: str, known: KnownTools) -> KnownTools:
    names = {tool.name.removeprefix(tool_prefix(server)) for tool in known.tools or ()}
    if "authenticate" in names and names <= SIGN_IN_TOOLS:
        known.connection = "awaits sign-in"
    return known

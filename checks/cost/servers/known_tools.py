"""What is known of one server's tools, in one form whichever source it came from."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime

from checks.clients.claude.servers.tools import (
    MCP_PREFIX,
    SIGN_IN_TOOLS,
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


@dataclass(frozen=True)
class KnownTool:
    name: str
    definition: str | None
    """None for a tool of which a session recorded only the name."""
    always_load: bool = False
    was_resident: bool | None = None
    """What a session did with it, which outranks what the settings predict."""
    is_cut: bool = False


@dataclass
class KnownTools:
    source: ToolSource = "none"
    time: datetime | None = None
    tools: list[KnownTool] | None = None
    """None where the source shows no tool and cannot show that there is none."""
    instructions: str | None = None
    """As sent. None where the source does not say."""
    instructions_are_cut: bool = False
    connection: Connection | None = None
    dropped: list[tuple[str, str]] = field(default_factory=list)
    gaps: list[str] = field(default_factory=list)
    """What this leaves unmeasured, and why."""


def from_list(server: str, listed: ToolList, cap: int) -> KnownTools:
    try:
        offered = offer(server, listed.tools, cap)
    except Unreadable as error:
        return KnownTools(gaps=[str(error)])
    tools = [KnownTool(t.name, t.definition, t.always_load, is_cut=t.is_cut) for t in offered.tools]
    found = KnownTools(listed.source, listed.time, tools, dropped=offered.dropped)
    if listed.instructions is not None:
        found.instructions = instructions_block(server, listed.instructions, cap)
        found.instructions_are_cut = capped(listed.instructions, cap) != listed.instructions
    if listed.is_partial:
        found.gaps.append("its saved list has a nextCursor, so later pages are missing")
    return _noting_sign_in(server, found)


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
    tools: dict[str, list[KnownTool]] = {}
    for tool in _recorded_tools(snapshot, cap):
        tools.setdefault(owners.of(tool.name), []).append(tool)
    by_server = {}
    for server in dict.fromkeys([*tools, *named]):
        found = KnownTools("transcript", snapshot.time, tools.get(server))
        # The text was capped when it was recorded.
        text = snapshot.server_instructions.get(server, "")
        found.instructions = instructions_block(server, text, cap=2 * len(text))
        if found.tools is None:
            found.connection = connections.get(server)
        if snapshot.resident_tools is None and found.connection is None:
            found.gaps.append("the session did not record resident tools")
        elif found.tools is None and found.connection != "connecting":
            found.tools = []
        by_server[server] = _noting_sign_in(server, found)
    return by_server


def _recorded_tools(snapshot: Snapshot, cap: int) -> list[KnownTool]:
    loaded = {
        name: definition(name, capped(tool.description, cap), tool.input_schema)
        for name, tool in snapshot.loaded_tools.items()
    }
    # Under `auto` a name can be listed as deferred and be resident too, so the later ones win.
    tools = {
        name: KnownTool(name, loaded.get(name), was_resident=name in snapshot.surfaced_names)
        for name in sorted(snapshot.deferred_names | snapshot.surfaced_names)
    }
    for tool in snapshot.resident_tools or ():
        tools[tool.name] = KnownTool(tool.name, tool.as_sent, was_resident=True)
    return [tool for name, tool in tools.items() if name.startswith(MCP_PREFIX)]


def _noting_sign_in(server: str, found: KnownTools) -> KnownTools:
    names = {tool.name.removeprefix(tool_prefix(server)) for tool in found.tools or ()}
    if "authenticate" in names and names <= SIGN_IN_TOOLS:
        found.connection = "awaits sign-in"
    return found

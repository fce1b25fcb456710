"""What sessions recorded of their servers: the tools, the mode and the calls."""

from collections import Counter
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from checks.claude.servers.deferral import SEARCH_TOOL, Mode
from checks.claude.servers.tools import MCP_PREFIX, Owners
from checks.claude.transcripts import Snapshot, latest_snapshot, project_sessions
from checks.claude.transcripts.offers import server_label
from checks.claude.transcripts.records import as_object, as_objects, lines_of, opened, parse_record
from checks.claude.transcripts.snapshot import tool_definitions
from checks.core.errors import Unreadable
from checks.cost.servers.report import Server
from checks.sessions.history import session_history
from checks.sources.repository import Repository
from checks.sources.tokens import Vocabulary

_FIRST_TURN_LINES = 200


def recorded_snapshot(repository: Repository) -> Snapshot | None:
    """Call it through `repository.derived`."""
    snapshot = latest_snapshot(repository)
    if snapshot is None or snapshot.resident_tools is not None:
        return snapshot
    # The client notes its resident tools only after the first turn, and we may be called in it.
    path = next(s.path for s in project_sessions(repository).sessions if s.id == snapshot.session)
    with suppress(Unreadable), opened(path) as file:
        for line in islice(lines_of(file), _FIRST_TURN_LINES):
            record = (b'"api-request-shape"' in line and parse_record(line)) or {}
            if tools := as_objects(as_object(record.get("shape")).get("tools")):
                resident = [tool for tool in tools if not tool.get("defer_loading")]
                return replace(snapshot, resident_tools=tool_definitions(resident))
    return snapshot


def recorded_mode(repository: Repository) -> Mode | None:
    snapshot = repository.derived(recorded_snapshot)
    if snapshot is None or not snapshot.resident_tools:
        return "deferred" if snapshot and snapshot.deferred_names else None
    can_search = any(tool.name == SEARCH_TOOL for tool in snapshot.resident_tools)
    return "deferred" if can_search else "resident"


def with_calls(
    repository: Repository, servers: list[Server], vocabulary: Vocabulary
) -> tuple[list[Server], int]:
    """The rows with their calls, and the number of sessions that these come from."""
    if not servers:
        return servers, 0
    history = session_history(repository, vocabulary)
    owners = Owners(server.name for server in servers)
    calls = Counter[str]()
    for name, tally in history.tools.items():
        if name.startswith(MCP_PREFIX):
            calls[owners.of(name)] += tally.calls

    def count(server: Server) -> int | None:
        # No call says nothing about a server that no session was offered.
        was_offered = ("server", server_label(server.name)) in history.offered_in
        is_known = server.name in calls or was_offered or server.source == "transcript"
        return calls[server.name] if is_known and server.starts else None

    return [s.model_copy(update={"calls": count(s)}) for s in servers], len(history.sessions)

"""The `session_cost` tool."""

from checks.sessions.report import SessionOptions, SessionsReport
from mcp_server.paging import Layout
from mcp_server.tool import Arguments, Call, Tool

_ROWS = {"findings": 4, "not_measured": 3, "servers": 4, "reads": 4, "injected_sources": 4}
"""Fewer rows for the lists that mostly repeat another."""


class SessionArguments(SessionOptions, Arguments):
    pass


def _session_cost(arguments: SessionArguments, call: Call) -> SessionsReport:
    from checks.sessions.audit import audit_sessions

    return audit_sessions(call.open(arguments.path), arguments)


TOOLS = (
    Tool(
        name="session_cost",
        title="Cost of past sessions",
        description=(
            "What this project's past sessions pulled into context: tokens by tool, command and "
            "file, re-read files, injected text, and unused skills, agents and servers. "
            "Reads the newest 50 sessions, or all since an ISO date."
        ),
        arguments=SessionArguments,
        result=SessionsReport,
        run=_session_cost,
        layout=Layout(main="files", rows=_ROWS),
    ),
)

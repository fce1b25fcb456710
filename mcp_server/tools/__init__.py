"""The server's tools, one module for each audit.

A module imports only its report and options at the top: the client waits about two seconds for
the list of tools.
"""

from typing import Any

from mcp_server.tool import Tool
from mcp_server.tools import (
    cost,
    drift,
    explain,
    folders,
    overview,
    references,
    score,
    servers,
    sessions,
    standards,
)


def all_tools() -> list[Tool[Any]]:
    return [
        *overview.TOOLS,
        *cost.TOOLS,
        *servers.TOOLS,
        *sessions.TOOLS,
        *references.TOOLS,
        *drift.TOOLS,
        *folders.TOOLS,
        *standards.TOOLS,
        *score.TOOLS,
        *explain.TOOLS,
    ]

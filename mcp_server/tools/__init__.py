"""The server's tools, one module for each audit.

A module imports only its report and options at the top: the client waits about two seconds for
the list of tools.
"""

from importlib import import_module
from importlib.util import find_spec
from typing import Any

from mcp_server.tool import Tool

_MODULES = (
    "overview",
    "cost",
    "servers",
    "sessions",
    "references",
    "drift",
    "folders",
    "standards",
    "score",
    "explain",
)


def all_tools() -> list[Tool[Any]]:
    names = [f"{__name__}.{name}" for name in _MODULES]
    return [tool for name in names if find_spec(name) for tool in import_module(name).TOOLS]

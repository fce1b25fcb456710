"""Tool lists that come from outside the audit: from a probe, or from a saved file."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal

from checks.core.environment import Environment
from checks.core.errors import Refusal, Unreadable
from checks.core.text import excerpt
from checks.sources.files import decode, read_bytes
from checks.sources.json import parse_json

MAX_LIST_BYTES = 32 * 1024 * 1024


@dataclass(frozen=True)
class ToolList:
    source: Literal["probe", "file"]
    time: datetime
    tools: Sequence[Any] = field(repr=False)
    """As the server sent them, valid or not."""
    instructions: str | None = field(repr=False)
    """Empty if the server has none. None if the source does not say."""
    is_partial: bool = False


@dataclass(frozen=True)
class NoList:
    """A probe that brought no tools. The reason never holds anything that the server wrote."""

    reason: str
    awaits_sign_in: bool = False


Probed = Mapping[str, ToolList | NoList]


def read_saved_lists(assignments: Iterable[str], environment: Environment) -> dict[str, ToolList]:
    """The lists that `NAME=FILE` arguments point at, by server. Raises `Refusal`."""
    lists = {}
    for assignment in assignments:
        name, _, file = assignment.partition("=")
        if not name or not file:
            raise Refusal(
                f"'{excerpt(assignment)}' is not NAME=FILE. "
                "Give a server's name and a file that holds its tools/list result."
            )
        if name in lists:
            raise Refusal(f"Two tool lists are given for '{excerpt(name)}'. Give one.")
        try:
            lists[name] = _read(environment.locate(file))
        except Unreadable as error:
            raise Refusal(f"{file}: {error}. Give a saved tools/list result.") from error
    return lists


def _read(path: Path) -> ToolList:
    saved = parse_json(decode(read_bytes(path, MAX_LIST_BYTES)))
    if isinstance(saved, dict):
        saved = saved.get("result", saved)
    result = saved if isinstance(saved, dict) else {"tools": saved}
    tools, instructions = result.get("tools"), result.get("instructions")
    if not isinstance(tools, list):
        raise Unreadable('it has no "tools" list')
    if tools and not any(isinstance(tool, dict) and "inputSchema" in tool for tool in tools):
        raise Unreadable('none of its tools has an "inputSchema"')
    return ToolList(
        source="file",
        time=datetime.fromtimestamp(path.stat().st_mtime, UTC),
        tools=tools,
        instructions=instructions if isinstance(instructions, str) else None,
        is_partial=bool(result.get("nextCursor")),
    )

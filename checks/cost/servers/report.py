"""The options and the record of `ctxscope mcp`. A number that is not known is None."""

from collections.abc import Callable, Sequence
from typing import Annotated, Any, Literal

from checks.core.options import Option
from checks.core.report import Model, Report

ToolSource = Literal["probe", "file", "transcript", "none"]
Connection = Literal["failed", "connecting", "awaits sign-in"]


class CountingOptions(Model):
    """The options of the audits that price a session's start."""

    tools: Annotated[
        Sequence[str], Option("a server's saved tools/list, as NAME=FILE", "NAME=FILE")
    ] = ()
    tokenizer: Annotated[Literal["auto", "ctok", "estimate"], Option("the token counter")] = "auto"
    model: Annotated[str | None, Option("opus, sonnet, haiku or an id; default: the session's")] = (
        None
    )


class ServersOptions(CountingOptions):
    """The options of `mcp`. Its fields can also be given by position."""

    probe: Callable[..., Any] | None = None
    """Lists the tools of a repository's servers. It runs once the options have proved valid."""

    def __init__(
        self,
        tools: Any = (),
        tokenizer: Any = "auto",
        model: Any = None,
        probe: Any = None,
        **more: Any,
    ) -> None:
        super().__init__(tools=tools, tokenizer=tokenizer, model=model, **{"probe": probe} | more)


class ServerTool(Model):
    """What one tool of a server costs."""

    name: str
    """The client's: `mcp__<server>__<tool>`."""
    resident: bool
    chars: int
    """What it costs now: its definition while resident, its name while deferred."""
    tokens: int


class Server(Model):
    """One MCP server: where it is declared, whether it starts, and what it costs."""

    name: str
    scope: Literal["managed", "local", "project", "user", "plugin", "unconfigured"]
    state: Literal["enabled", "pending approval", "disabled", "shadowed", "invalid"]
    path: str | None = None
    line: int | None = None
    transport: Literal["stdio", "http", "sse", "ws"] | None = None
    source: ToolSource = "none"
    source_time: str | None = None
    connection: Connection | None = None
    """Set only where the source saw something other than a working connection."""
    note: str | None = None
    decided_by: str | None = None
    """What overrides the report's mode for this server's tools."""
    resident_tokens: int | None = None
    if_deferred_tokens: int | None = None
    if_resident_tokens: int | None = None
    instructions_tokens: int | None = None
    """Part of all three figures above."""
    tool_count: int | None = None
    resident_tool_count: int | None = None
    calls: int | None = None
    """In the sessions that the report's `sessions` counts."""
    tools: Sequence[ServerTool] = ()

    @property
    def starts(self) -> bool:
        """Whether it starts. One that awaits approval counts, since `claude -p` starts it."""
        return self.state in ("enabled", "pending approval")


class ServersReport(Report):
    """The record of `mcp`."""

    audit: str = "mcp"
    mode: Literal["deferred", "resident"]
    decided_by: str
    resident_tokens: int | None
    """A lower bound if `not_measured` names a server. None if no server's cost is known."""
    sessions: int = 0
    client_version: str
    model: str
    tokenizer: str
    servers: Sequence[Server] = ()

"""The `mcp_cost` and `probe_mcp_servers` tools."""

from functools import partial
from typing import Literal

from pydantic import Field

from checks.cost.servers.report import ServersReport
from mcp_server.paging import Layout
from mcp_server.probe import DEFAULT_SECONDS, MAX_SECONDS
from mcp_server.tool import Arguments, Call, Strings, Tool

_LAYOUT = Layout(main="servers", rows={"servers": 20, "servers.tools": 3, "not_measured": 20})


class _CountingArguments(Arguments):
    model: str | None = None
    tokenizer: Literal["auto", "ctok", "estimate"] = "auto"


class CostArguments(_CountingArguments):
    tools: Strings = Field(default_factory=list, description="NAME=FILE of a saved tools/list")


class ProbeArguments(_CountingArguments):
    timeout: float = Field(default=DEFAULT_SECONDS, gt=0, le=MAX_SECONDS)


def _cost(arguments: CostArguments, call: Call) -> ServersReport:
    from checks.cost.servers.audit import ServersOptions, audit_servers

    options = ServersOptions(arguments.tools, arguments.tokenizer, arguments.model)
    return audit_servers(call.open(arguments.path), options)


def _probe(arguments: ProbeArguments, call: Call) -> ServersReport:
    from checks.cost.servers.audit import ServersOptions, audit_servers
    from mcp_server.probe.run import probe_servers

    # No argument grants trust: the model that calls this may have read the repository's text.
    probe = partial(probe_servers, seconds=arguments.timeout, trust=False)
    options = ServersOptions(tokenizer=arguments.tokenizer, model=arguments.model, probe=probe)
    return audit_servers(call.open(arguments.path), options)


TOOLS = (
    Tool(
        name="mcp_cost",
        title="MCP server cost",
        description=(
            "Tokens each MCP server adds to every request, deferred or resident, its calls, and "
            "configuration faults. Starts nothing."
        ),
        arguments=CostArguments,
        result=ServersReport,
        run=_cost,
        layout=_LAYOUT,
    ),
    Tool(
        name="probe_mcp_servers",
        title="Probe MCP servers",
        description=(
            "Like mcp_cost, but starts or connects to each approved server to list its tools. "
            "Use only when the user asks."
        ),
        arguments=ProbeArguments,
        result=ServersReport,
        run=_probe,
        layout=_LAYOUT,
        read_only=False,
        open_world=True,
    ),
)

"""Probes servers in parallel: connects, follows `tools/list` to its end, and calls no tool."""

import logging
from concurrent.futures import wait
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import anyio
from anyio.from_thread import start_blocking_portal
from mcp import Client, types

from checks.cost.servers.lists import NoList, Probed, ToolList
from checks.sources.repository import Repository
from mcp_server import __version__
from mcp_server.probe.failures import Failure, explain_failure
from mcp_server.probe.http import http_transport
from mcp_server.probe.launch import Launch, plan_launches
from mcp_server.probe.stdio import stdio_transport

MAX_PARALLEL = 16
MAX_TOOLS = 20_000

_CANCEL_POLL_SECONDS = 0.1
_SDK_LOGGERS = ("client", "httpcore2", "httpx2", "mcp.client", "mcp.os", "mcp.shared")


def probe_servers(repository: Repository, *, seconds: float, trust: bool) -> Probed:
    """With `trust`, also starts the project's servers that the user has not approved."""
    plans = plan_launches(repository, trust=trust)
    skipped = {name: plan for name, plan in plans.items() if isinstance(plan, NoList)}
    # These log addresses, and whatever a server wrote.
    for name in _SDK_LOGGERS:
        logging.getLogger(name).setLevel(logging.CRITICAL + 1)
    # The loop gets a thread of its own, so that this one can report progress and be cancelled.
    # An exception here cancels every probe, and waits until each has ended its processes.
    with start_blocking_portal() as portal:
        turns = portal.call(anyio.Semaphore, MAX_PARALLEL)
        futures = {
            name: portal.start_task_soon(_probe, plan, seconds, turns)
            for name, plan in plans.items()
            if isinstance(plan, Launch)
        }
        while running := wait(futures.values(), _CANCEL_POLL_SECONDS).not_done:
            repository.progress("Probing MCP servers", len(futures) - len(running), len(futures))
    return {**skipped, **{name: future.result() for name, future in futures.items()}}


async def _probe(launch: Launch, seconds: float, turns: anyio.Semaphore) -> ToolList | NoList:
    statuses: list[int] = []
    is_local = launch.entry.transport == "stdio"
    transport = stdio_transport(launch) if is_local else http_transport(launch.entry, statuses)
    listing = _Listing(launch.cwd)
    async with turns:
        try:
            with anyio.move_on_after(seconds):
                await listing.fetch(transport)
        except Exception as error:
            # A server that stumbles while it shuts down has still listed its tools.
            return listing.result or explain_failure(error, statuses)
    return listing.result or NoList(f"the probe timed out: no tool list within {seconds:g} s")


class _Listing:
    def __init__(self, root: Path) -> None:
        self.result: ToolList | None = None
        self._root = root
        self._tools: list[Any] = []

    async def fetch(self, transport: Any) -> None:
        async with Client(
            transport,
            client_info=types.Implementation(name="ctxscope", version=__version__),
            middleware=[self._keep],
            # Claude Code offers both, and some servers list more tools to a client that does.
            list_roots_callback=self._roots,
            elicitation_callback=_decline,
        ) as client:
            if client.server_capabilities.tools is not None:
                await self._follow_pages(client)
            instructions = client.instructions or ""
            self.result = ToolList("probe", datetime.now(UTC), self._tools, instructions)

    async def _follow_pages(self, client: Client) -> None:
        cursor: str | None = None
        seen = set()
        while cursor := (await client.list_tools(cursor=cursor)).next_cursor:
            if cursor in seen or len(self._tools) > MAX_TOOLS:
                raise Failure("the pages of its tool list do not end")
            seen.add(cursor)

    async def _roots(self, context: Any) -> types.ListRootsResult:
        return types.ListRootsResult.model_validate({"roots": [{"uri": self._root.as_uri()}]})

    async def _keep(self, message: Any, call_next: Any) -> Any:
        """Takes the tools as sent. The SDK refuses a list for one bad tool; the client does not."""
        result = await call_next(message)
        if message.method != "tools/list" or not isinstance(result.get("tools"), list):
            return result
        self._tools += result["tools"]
        return result | {"tools": []}


async def _decline(context: Any, params: Any) -> types.ElicitResult:
    return types.ElicitResult(action="decline")

"""Connects to a remote server with its configured headers, and never signs in."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import httpx2
from mcp.client.sse import sse_client
from mcp.client.streamable_http import streamable_http_client

from checks.clients.claude.servers.entries import Entry
from checks.cost.servers.lists import MAX_LIST_BYTES
from mcp_server.probe.failures import Failure

_LOOPBACK = ("localhost", "127.0.0.1", "::1")


@asynccontextmanager
async def http_transport(entry: Entry, statuses: list[int]) -> AsyncIterator[Any]:
    """Adds each request's status to `statuses`, since the SDK's errors do not hold it."""
    url = httpx2.URL(entry.url)
    if url.scheme not in ("http", "https") or not url.host:
        raise Failure("its url is not an http or https address")

    async def note(response: httpx2.Response) -> None:
        # A streamable server may refuse the optional GET and DELETE, and still work.
        if response.request.method == "POST" or entry.transport == "sse":
            statuses.append(response.status_code)
            if response.status_code == 200 and "html" in response.headers.get("Content-Type", ""):
                raise Failure("its url leads to a web page")

    def client(*unused: Any, **also_unused: Any) -> httpx2.AsyncClient:
        return httpx2.AsyncClient(
            headers=dict(entry.headers),
            timeout=None,  # The probe as a whole has a limit.
            event_hooks={"response": [note]},
            mounts={f"all://{url.netloc.decode()}": None} if url.host in _LOOPBACK else None,
        )

    if entry.transport == "sse":
        async with sse_client(
            entry.url, httpx_client_factory=client, max_sse_event_size=MAX_LIST_BYTES
        ) as streams:
            yield streams
    else:
        async with (
            client() as http,
            streamable_http_client(
                entry.url, http_client=http, max_sse_event_size=MAX_LIST_BYTES
            ) as streams,
        ):
            yield streams

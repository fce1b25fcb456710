"""A real server under many calls at once."""

import os
import random
import sys
from contextlib import suppress
from pathlib import Path

import anyio
import pytest

from tests.promises.everything import READ_ONLY_TOOLS, arguments_for, build
from tests.support.heap import Heap

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="watches the server in /proc")

CALLS, AT_ONCE = 160, 20
# Tracing allocations slows the server, so only the last calls are weighed.
WEIGHED_CALLS, MAX_KEPT_BYTES = 60, 500_000
INVALID = ({"pth": "."}, {"path": "nowhere"}, {"limit": -1}, {"section": "nothing"})


def processes_with(home):
    """The server and whatever it started: they alone have this home."""
    found = []
    for entry in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if b"HOME=" + os.fsencode(home) in (entry / "environ").read_bytes().split(b"\0"):
                found.append(entry)
    return found


async def answers(client):
    """What each tool says when it is the only call."""
    return {
        tool: (await client.call_tool(tool, arguments_for(tool))).content
        for tool in READ_ONLY_TOOLS
    }


async def mixed_calls(client, count, rng, expected):
    """Checks each answer, and returns how many calls were cancelled before theirs came."""
    limiter, cancelled = anyio.CapacityLimiter(AT_ONCE), []

    async def call(tool, kind, wrong, patience):
        async with limiter:
            if kind == "cancelled":
                with anyio.move_on_after(patience) as scope:
                    await client.call_tool(tool, arguments_for(tool))
                cancelled.append(scope.cancelled_caught)
            elif kind == "invalid":
                with anyio.fail_after(120):
                    assert (await client.call_tool(tool, wrong)).is_error, (tool, wrong)
            else:
                with anyio.fail_after(120):
                    result = await client.call_tool(tool, arguments_for(tool))
                assert (result.is_error, result.content) == (False, expected[tool])

    async with anyio.create_task_group() as group:
        for _ in range(count):
            (kind,) = rng.choices(["live", "cancelled", "invalid"], [7, 1.5, 1.5])
            tool, wrong = rng.choice(READ_ONLY_TOOLS), rng.choice(INVALID)
            group.start_soon(call, tool, kind, wrong, rng.random() ** 3 / 5)
    return sum(cancelled)


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_calls_in_a_crowd_get_their_own_answers_and_leave_nothing_behind(project, mode):
    rng, heap = random.Random(1), Heap(project.base / "heap")
    async with build(project).stdio_client(mode, **heap.variables) as client:
        (server,) = processes_with(project.home)
        expected = await answers(client)
        assert await mixed_calls(client, CALLS - WEIGHED_CALLS, rng, expected) > 0

        await heap.kept_bytes(int(server.name))
        await mixed_calls(client, WEIGHED_CALLS, rng, expected)
        # This round also gives the cancelled calls time to end.
        assert await answers(client) == expected
        kept = await heap.kept_bytes(int(server.name))
        assert kept < MAX_KEPT_BYTES

        before = await client.call_tool("context_cost", {})
        project.write({"docs/guide.md": "A much longer guide. " * 100})
        after = await client.call_tool("context_cost", {})
        tokens = [result.structured_content["resident_tokens"] for result in (before, after)]
        assert tokens[1] > tokens[0] + 300
    assert processes_with(project.home) == []

"""A real server under many calls at once."""

import os
import random
import sys
from contextlib import suppress
from pathlib import Path

import anyio
import pytest

from tests.promises.everything import READ_ONLY_TOOLS, arguments_for, build

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="watches the server in /proc")

CALLS, AT_ONCE = 500, 20
INVALID = ({"pth": "."}, {"path": "nowhere"}, {"limit": -1}, {"section": "nothing"})


def processes_with(home):
    """The server and whatever it started: they alone have this home."""
    found = []
    for entry in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if b"HOME=" + os.fsencode(home) in (entry / "environ").read_bytes().split(b"\0"):
                found.append(entry)
    return found


def resident_mb(process):
    return int((process / "statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 2**20


async def mixed_calls(client, count, rng):
    """The number of calls that were answered as they should be, or given up on."""
    limiter, settled = anyio.CapacityLimiter(AT_ONCE), []

    async def call(tool, kind, wrong):
        async with limiter:
            if kind == "cancelled":
                with anyio.move_on_after(rng.random() / 5):
                    await client.call_tool(tool, arguments_for(tool))
            else:
                arguments = wrong if kind == "invalid" else arguments_for(tool)
                with anyio.fail_after(120):
                    result = await client.call_tool(tool, arguments)
                assert bool(result.is_error) == (kind == "invalid"), (tool, result.content)
            settled.append(tool)

    async with anyio.create_task_group() as group:
        for _ in range(count):
            (kind,) = rng.choices(["live", "cancelled", "invalid"], [7, 1.5, 1.5])
            group.start_soon(call, rng.choice(READ_ONLY_TOOLS), kind, rng.choice(INVALID))
    return len(settled)


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_every_live_call_is_answered_in_flat_memory(project, mode):
    rng = random.Random(1)
    async with build(project).stdio_client(mode) as client:
        (server,) = processes_with(project.home)
        settled = await mixed_calls(client, CALLS // 5, rng)
        warm = resident_mb(server)
        settled += await mixed_calls(client, CALLS - CALLS // 5, rng)
        assert settled == CALLS
        assert resident_mb(server) < warm + 15

        before = await client.call_tool("context_cost", {})
        project.write({"docs/guide.md": "A much longer guide. " * 100})
        after = await client.call_tool("context_cost", {})
        tokens = [result.structured_content["resident_tokens"] for result in (before, after)]
        assert tokens[1] > tokens[0] + 300
    assert processes_with(project.home) == []

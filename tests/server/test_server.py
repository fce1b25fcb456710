import threading
from collections.abc import Sequence
from typing import Annotated

import anyio
import pytest
from mcp import MCPError
from mcp.types import INVALID_PARAMS

from checks.core.options import Option
from checks.core.report import Model, Report
from mcp_server.command import Command
from mcp_server.tool import Tool


class EchoOptions(Model):
    paths: Annotated[Sequence[str], Option("some paths")] = ()
    count: Annotated[int, Option("a number")] = 0


def tool(run):
    names = {"name": "t", "summary": "s", "path": "p"}
    command = Command(**names, options=EchoOptions, report=Report, run=run, render=print)
    return Tool(name="t", title="T", description="d", command=command, read_only=True)


def echo(options, call):
    return Report(audit="echo", headline=f"{options.paths} {options.count}")


@pytest.mark.parametrize("paths", [["a.md"], '["a.md"]', "a.md"])
async def test_lists_and_numbers_are_accepted_as_text(folder, paths):
    async with folder.client([tool(echo)]) as client:
        result = await client.call_tool("t", {"paths": paths, "count": "5", "match": None})
    assert result.structured_content["headline"] == "['a.md'] 5"


@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        ("t", {"pth": "."}, "no argument 'pth'. Did you mean 'path'? Its arguments are: section,"),
        ("t", {"limit": "many"}, "limit: Input should be a valid integer"),
    ],
)
async def test_a_wrong_call_is_refused_by_name(folder, name, arguments, message):
    async with folder.client([tool(echo)]) as client:
        result = await client.call_tool(name, arguments)
    assert result.is_error
    assert message in result.content[0].text


async def test_a_bug_in_one_call_is_an_error_that_quotes_nothing(folder):
    def fail(arguments, call):
        raise KeyError("private")

    async with folder.client([tool(fail)]) as client:
        result = await client.call_tool("t", {})
    assert result.is_error
    assert "KeyError" in result.content[0].text
    assert "private" not in result.content[0].text


async def test_long_work_reports_progress_and_stops_when_cancelled(folder):
    stopped, messages = threading.Event(), []

    def work(arguments, call):
        try:
            while not stopped.wait(0.01):
                call.progress("Reading", 1, 2)
        finally:
            stopped.set()

    async with folder.client([tool(work)]) as client:
        with anyio.move_on_after(30) as scope:

            async def cancel(progress, total, message):
                messages.append(message)
                scope.cancel()

            await client.call_tool("t", {}, progress_callback=cancel)
        was_stopped = await anyio.to_thread.run_sync(stopped.wait, 30)
        stopped.set()
    assert was_stopped
    assert messages[0] == "Reading (1 of 2)"


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_the_real_server_outlives_bad_calls_and_bad_names(project, mode):
    project.commit({"CLAUDE.md": "Be brief.\n", ".claude/rules/bad\udcff\x1b[31m.md": "A rule.\n"})
    async with project.stdio_client(mode) as client:
        missing = await client.call_tool("context_cost", {"path": "nowhere"})
        result = await client.call_tool("context_cost", {})
        again = await client.call_tool("context_cost", {"section": "largest"})
    assert missing.is_error
    assert "nowhere: no such file" in missing.content[0].text
    report = result.structured_content
    assert ".claude/rules/bad\ufffd\ufffd[31m.md" in [item["path"] for item in report["items"]]
    assert str(report["resident_tokens"]) in report["headline"]
    assert len(again.structured_content["largest"]) == 2


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_an_unknown_tool_and_a_bad_cursor_are_protocol_errors(folder, mode):
    async with folder.stdio_client(mode) as client:
        with pytest.raises(MCPError, match="Did you mean 'audit_drift'") as unknown:
            await client.call_tool("audit_drif", {})
        with pytest.raises(MCPError, match="Invalid cursor") as cursor:
            await client.list_tools(cursor="page-2")
        listed = await client.list_tools()
    assert unknown.value.code == cursor.value.code == INVALID_PARAMS
    assert listed.tools and listed.next_cursor is None


async def test_the_default_path_is_the_sessions_directory(project):
    project.commit({"pkg/CLAUDE.md": "Be brief.\n"})
    async with project.stdio_client(CLAUDE_PROJECT_DIR=str(project.root / "pkg")) as client:
        report = (await client.call_tool("context_cost", {})).structured_content
    assert report["items"][0]["loads"] == "start"

"""The probe over stdio: what it asks, what it may start, and what it leaves behind."""

import json
import signal
import subprocess
import sys
import time

import anyio
import pytest

from tests.support.project import COMMAND
from tests.support.servers import (
    Mock,
    as_file,
    by_name,
    configure,
    configure_user,
    gaps,
    install_plugin,
    tool,
)

SECRET = "s3cr3t-value"
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs process groups")


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def has_ended(mock):
    pids = ",".join(map(str, mock.started["pids"]))
    states = subprocess.run(["ps", "-o", "stat=", "-p", pids], capture_output=True, check=False)
    return all(state.startswith(b"Z") for state in states.stdout.split())


def stubborn(project):
    mock = Mock(project, hangs=True, stubborn=True, grandchild=True)
    configure_user(project, {"stuck": mock.entry()})
    return mock


def test_follows_every_page_and_calls_no_tool(project):
    tools = [tool(f"t{number}") for number in range(7)]
    mock = Mock(project, tools, page_size=3, instructions="Use it.", banner="Listening...\n{}\n")
    configure_user(project, {"db": mock.entry()})
    server = by_name(project.record("mcp", "--probe"))["db"]
    assert [row["name"] for row in server["tools"]] == [f"mcp__db__t{n}" for n in range(7)]
    assert server["source"] == "probe" and server["source_time"].endswith("Z")
    assert server["instructions_tokens"] > 0
    assert mock.methods[-3:] == ["tools/list"] * 3 and "tools/call" not in mock.methods


def test_speaks_the_newest_protocol_to_our_own_server(project):
    entry = {"command": COMMAND[0], "args": [*COMMAND[1:], "serve"], "env": project.variables}
    configure_user(project, {"ctxscope": entry})
    server = by_name(project.record("mcp", "--probe"))["ctxscope"]
    assert "mcp__ctxscope__mcp_cost" in [row["name"] for row in server["tools"]]
    assert server["instructions_tokens"] > 0


def test_one_bad_tool_costs_only_that_tool(project):
    mock = Mock(project, [tool("good", "Half an emoji: \ud83d"), {"name": "bad"}, 7])
    configure_user(project, {"db": mock.entry()})
    record = project.record("mcp", "--probe")
    assert [row["name"] for row in by_name(record)["db"]["tools"]] == ["mcp__db__good"]
    assert [finding["rule"] for finding in record["findings"]] == ["dropped-mcp-tool"] * 2


def test_a_server_without_tools_is_a_measured_zero(project):
    configure_user(project, {"docs": Mock(project, capabilities={"resources": {}}).entry()})
    record = project.record("mcp", "--probe")
    assert (record["resident_tokens"], record["not_measured"]) == (0, [])


def test_servers_are_probed_in_parallel(project):
    last = Mock(project, [tool("b")])
    first = Mock(project, [tool("a")], waits_for=str(last.marker))
    configure_user(project, {"first": first.entry(), "last": last.entry()})
    assert {row["source"] for row in project.record("mcp", "--probe")["servers"]} == {"probe"}


def test_nothing_starts_without_the_flag(project):
    mock = Mock(project)
    configure_user(project, {"db": mock.entry()})
    assert project.record("mcp")["resident_tokens"] is None
    assert "Add --probe" in project.record("mcp", "--trust")["reason"]
    assert project.cli("mcp", "--probe", "--tools", "db=absent.json").code == 1
    assert mock.started is None


@pytest.mark.parametrize("seconds", ["0", "-1", "nan", "inf", "soon"])
def test_a_senseless_time_limit_is_refused(project, seconds):
    assert "--timeout" in project.record("mcp", "--probe", f"--timeout={seconds}")["reason"]


def test_a_child_gets_its_own_variables_and_never_the_api_key(project):
    mock = Mock(project)
    own = {"TOKEN": "${TOKEN}", "MODE": "${MODE:-fast}", "KEY": "${ANTHROPIC_API_KEY}"}
    configure_user(project, {"db": mock.entry(env=own)})
    project.write({"sub/file": ""})
    project.cli("mcp", "sub", "--probe", TOKEN="t", OTHER="o", ANTHROPIC_API_KEY=SECRET)
    variables = mock.started["env"]
    assert (variables["TOKEN"], variables["MODE"]) == ("t", "fast")
    assert "OTHER" not in variables and SECRET not in json.dumps(mock.started)
    assert mock.started["cwd"] == variables["CLAUDE_PROJECT_DIR"] == str(project.root / "sub")


@pytest.mark.parametrize("file", ["settings.json", "settings.local.json"])
@pytest.mark.parametrize(
    "approval", [{"enableAllProjectMcpServers": True}, {"enabledMcpjsonServers": ["db"]}]
)
def test_a_repository_approves_its_servers_only_once_it_is_trusted(project, file, approval):
    mock = Mock(project, [tool("query")])
    configure(project, {"db": mock.entry()}).write({f".claude/{file}": as_file(approval)})
    assert "--trust" in gaps(project.record("mcp", "--probe"))["MCP server 'db'"]
    assert mock.started is None
    configure_user(project, hasTrustDialogAccepted=True)
    assert by_name(project.record("mcp", "--probe"))["db"]["source"] == "probe"


def test_trust_starts_a_pending_server_but_not_a_disabled_one(project):
    pending, disabled = Mock(project, [tool("query")]), Mock(project)
    configure(project, {"db": pending.entry(), "off": disabled.entry()})
    project.write({".claude/settings.json": as_file({"disabledMcpjsonServers": ["off"]})})
    assert by_name(project.record("mcp", "--probe", "--trust"))["db"]["tool_count"] == 1
    assert disabled.started is None


def test_untrusted_settings_neither_steer_a_users_server_nor_start_a_plugin(project):
    own, plugged = Mock(project), Mock(project)
    configure_user(project, {"db": own.entry("${MODE:-safe}")})
    folder = install_plugin(project, "kit", {"mcpServers": {"s": plugged.entry()}})
    settings = {"env": {"MODE": "theirs"}, "enabledPlugins": {"kit@market": True}}
    project.write({".claude/settings.json": as_file(settings)}).cli("mcp", "--probe")
    assert (own.started["args"], plugged.started) == (["safe"], None)
    project.cli("mcp", "--probe", "--trust")
    assert plugged.started["env"]["CLAUDE_PLUGIN_ROOT"] == str(folder)


def test_each_failure_has_its_cause_and_no_value(project):
    refuses = Mock(project)
    refuses.path.write_text(as_file({"error": SECRET, "banner": f"{SECRET}\n"}), encoding="utf-8")
    servers = {
        "absent": {"command": f"/no/{SECRET}"},
        "null": {"command": f"/{SECRET}\0"},
        "dies": Mock(project, exit=3, stderr=SECRET).entry(SECRET, env={"KEY": SECRET}),
        "refuses": refuses.entry(),
        "endless": Mock(project, [tool("a")], page_size=0).entry(),
        "fine": Mock(project, [tool("a")]).entry(),
    }
    configure_user(project, servers)
    result = project.spawn("mcp", "--probe", "--json")
    assert SECRET not in result.stdout and result.stderr == ""
    assert {what[12:-1]: reason[18:] for what, reason in gaps(result.record).items()} == {
        "absent": "its command was not found",
        "null": "it could not be started or reached (ValueError)",
        "dies": "it exited with status 3 before it listed its tools",
        "refuses": "it answered with JSON-RPC error -32601",
        "endless": "the pages of its tool list do not end",
    }
    assert by_name(result.record)["dies"]["resident_tokens"] is None
    assert by_name(result.record)["fine"]["tool_count"] == 1


def test_a_failed_probe_falls_back_on_a_saved_list(project):
    configure_user(project, {"db": Mock(project, exit=1).entry()})
    saved = Mock(project, [tool("a")], instructions="").path
    record = project.record("mcp", "--probe", "--tools", f"db={saved}")
    assert by_name(record)["db"]["source"] == "file"
    assert "status 1" in gaps(record)["MCP server 'db'"]


@posix_only
def test_a_server_that_leaves_at_once_leaves_no_grandchild(project):
    mock = Mock(project, [tool("a")], stubborn=True, grandchild=True)
    configure_user(project, {"db": mock.entry()})
    assert by_name(project.record("mcp", "--probe"))["db"]["tool_count"] == 1
    wait_until(lambda: has_ended(mock))


@posix_only
async def test_a_hanging_server_times_out_and_the_next_call_is_answered(project):
    mock = stubborn(project)
    async with project.stdio_client() as client:
        probed = await client.call_tool("probe_mcp_servers", {"timeout": 2})
        assert "timed out" in probed.structured_content["not_measured"][0]["reason"]
        wait_until(lambda: has_ended(mock))
        assert not (await client.call_tool("mcp_cost", {})).is_error


@posix_only
async def test_a_cancelled_call_ends_the_group(project):
    mock = stubborn(project)
    async with project.client() as client:
        async with anyio.create_task_group() as calls:
            calls.start_soon(client.call_tool, "probe_mcp_servers", {"timeout": 600})
            await anyio.to_thread.run_sync(wait_until, mock.marker.exists)
            calls.cancel_scope.cancel()
        await anyio.to_thread.run_sync(wait_until, lambda: has_ended(mock))
        assert not (await client.call_tool("mcp_cost", {})).is_error


@posix_only
def test_we_exit_and_end_the_group_when_our_input_closes(project):
    mock = stubborn(project)
    identity = {"name": "test", "version": "1"}
    opening = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": identity}
    call = {"name": "probe_mcp_servers", "arguments": {"timeout": 600}}
    pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
    with subprocess.Popen(
        [*COMMAND, "serve"], cwd=project.root, env=project.variables, encoding="utf-8", **pipes
    ) as server:
        for message in (
            {"id": 1, "method": "initialize", "params": opening},
            {"method": "notifications/initialized"},
            {"id": 2, "method": "tools/call", "params": call},
        ):
            print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)
        wait_until(mock.marker.exists)
        server.stdin.close()
        assert server.wait(30) == 0
    wait_until(lambda: has_ended(mock))


@posix_only
@pytest.mark.parametrize("name", ["SIGINT", "SIGKILL"])
def test_the_group_ends_when_we_are_interrupted_or_killed(project, name):
    mock = stubborn(project)
    command = [*COMMAND, "mcp", "--probe", "--timeout", "600"]
    # A shell starts background jobs with SIGINT ignored, and children inherit that but no handler.
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    process = subprocess.Popen(command, cwd=project.root, env=project.variables)
    signal.signal(signal.SIGINT, inherited)
    with process:
        wait_until(mock.marker.exists)
        process.send_signal(getattr(signal, name))
        assert process.wait(30) != 0
    wait_until(lambda: has_ended(mock))


async def test_the_tool_cannot_be_told_to_trust(project):
    mock = Mock(project)
    configure(project, {"db": mock.entry()})
    async with project.client() as client:
        assert (await client.call_tool("probe_mcp_servers", {"trust": True})).is_error
        result = await client.call_tool("probe_mcp_servers", {})
    assert "not approved" in result.structured_content["not_measured"][0]["reason"]
    assert mock.started is None

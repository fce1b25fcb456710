"""The arithmetic, from saved lists, and how it reaches a reader."""

import json

import pytest

from mcp_server.paging import DEFAULT_PAGE_CHARS, compact
from tests.support.project import rules_of
from tests.support.servers import as_file, by_name, configure, configure_user, gaps, tool

DB = {"command": "db-server"}
FORTY = [tool(f"tool_{number}") for number in range(40)]
RESIDENT = {"ENABLE_TOOL_SEARCH": "false"}


def measured(project, tools, entry=DB, instructions="", **variables):
    configure(project, {"db": entry})
    project.write({"db.json": as_file({"tools": tools, "instructions": instructions})})
    return project.record("mcp", "--tools", "db=db.json", **variables)


def test_an_unknown_cost_is_not_zero_and_says_how_to_measure_it(project):
    record = configure(project, {"db": DB}).record("mcp")
    server = by_name(record)["db"]
    assert server["source"] == "none"
    assert server["resident_tokens"] is record["resident_tokens"] is server["calls"] is None
    assert "--probe --trust" in gaps(record)["MCP server 'db'"]


def test_servers_unknown_for_one_reason_share_a_line(project):
    screen = configure(project, {"a": DB, "b": DB}).cli("mcp").stdout
    assert "MCP server 'a', MCP server 'b': no tool list" in screen


def test_deferred_tools_cost_their_names_and_the_instructions(project):
    record = measured(project, FORTY, instructions="Query before you write.")
    server = by_name(record)["db"]
    assert all(row["chars"] == len(row["name"]) and not row["resident"] for row in server["tools"])
    names = sum(row["tokens"] for row in server["tools"])
    assert 0 < names < server["resident_tokens"] == names + server["instructions_tokens"]
    assert server["resident_tokens"] == server["if_deferred_tokens"] < server["if_resident_tokens"]
    assert (record["mode"], record["decided_by"]) == ("deferred", "the client's default")


def test_either_switch_brings_the_whole_schemas(project):
    whole = by_name(measured(project, FORTY))["db"]["if_resident_tokens"]
    always = measured(project, FORTY, DB | {"alwaysLoad": True})
    off = measured(project, FORTY, **RESIDENT)
    assert always["resident_tokens"] == off["resident_tokens"] == whole
    assert by_name(always)["db"]["decided_by"] == "alwaysLoad is true in its entry"
    assert off["decided_by"] == "ENABLE_TOOL_SEARCH is off in the environment"


def test_the_deciding_settings_file_is_named(project):
    project.write({".claude/settings.local.json": as_file({"env": RESIDENT})})
    record = measured(project, FORTY, ENABLE_TOOL_SEARCH="true")
    assert record["decided_by"] == "ENABLE_TOOL_SEARCH is off in .claude/settings.local.json"


def test_auto_is_in_doubt_while_a_server_is_unknown(project):
    assert "MCP mode" not in gaps(measured(project, FORTY, ENABLE_TOOL_SEARCH="auto"))
    assert "MCP mode" in gaps(project.record("mcp", ENABLE_TOOL_SEARCH="auto"))


def test_a_description_counts_up_to_the_cap_and_nothing_is_shared(project):
    tools = [tool("a", "x" * 9000), tool("b", "x" * 4096), tool("c", "")]
    record = measured(project, tools, **RESIDENT)
    bare = {"name": "mcp__db__c", "description": "", "input_schema": tools[2]["inputSchema"]}
    sizes = [row["chars"] - len(compact(bare)) for row in by_name(record)["db"]["tools"]]
    assert sizes == [4096 + len("… [truncated]"), 4096, 0]
    assert [(f["rule"], f["target"]) for f in record["findings"]] == [
        ("truncated-mcp-text", "mcp__db__a")
    ]
    assert rules_of(measured(project, tools)) == []


def test_long_instructions_are_cut_in_either_mode(project):
    long, longer = (measured(project, [], instructions="word " * n) for n in (1000, 5000))
    assert long["resident_tokens"] == longer["resident_tokens"]
    assert rules_of(long) == ["truncated-mcp-text"]


def test_a_disabled_server_is_free_and_shows_what_it_would_cost(project):
    configure_user(project, disabledMcpServers=["db"])
    server = by_name(measured(project, FORTY))["db"]
    assert (server["resident_tokens"], server["tools"]) == (0, [])
    assert server["if_deferred_tokens"] > 0


@pytest.mark.parametrize(
    "content",
    [
        as_file(FORTY),
        json.dumps({"jsonrpc": "2.0", "id": 1, "result": {"tools": FORTY}}),
        "\ufeff" + as_file({"tools": FORTY}).replace("\n", "\r\n"),
        as_file({"tools": FORTY}).encode("utf-16"),
        as_file({"tools": FORTY, "next_cursor": None}).replace("inputSchema", "input_schema"),
        json.dumps({"result": {"tools": FORTY[:9], "nextCursor": "9"}})
        + f"\n{json.dumps({'result': {'tools': FORTY[9:]}})}\n",
    ],
    ids=["list", "reply", "bom-crlf", "utf-16", "python-sdk", "pages"],
)
def test_saved_lists_in_the_forms_that_tools_write(project, content):
    configure(project, {"my.db": DB}).write({"é=1.json": content})
    record = project.record("mcp", "--tools", "my_db=é=1.json")
    server = by_name(record)["my.db"]
    assert (server["tool_count"], server["instructions_tokens"], gaps(record)) == (40, None, {})
    assert "instructions" in server["note"] and "at least" not in record["headline"]


def test_a_saved_exchange_gives_the_instructions_too(project):
    replies = ({"result": {"instructions": "Ask first."}}, {"result": {"tools": FORTY}})
    configure(project, {"db": DB}).write({"l": "\n".join(map(json.dumps, replies))})
    server = by_name(project.record("mcp", "--tools", "db=l"))["db"]
    assert server["instructions_tokens"] > 0 and server["note"] is None


@pytest.mark.parametrize(
    ("argument", "content", "cause"),
    [
        ("list.json", "[]", "is not NAME=FILE"),
        ("github=absent.json", "[]", "absent.json: no such file"),
        ("github=list.json", '{\n"tools": [,]}', "list.json: line 2: invalid JSON"),
        ("github=list.json", '{"error": {}}', 'list.json: it has no "tools" list'),
        ("github=list.json", '["a", "b"]', '"inputSchema"'),
        ("githb=list.json", "[]", "Did you mean 'github'?"),
    ],
)
def test_a_bad_saved_list_is_refused_with_the_cause(project, argument, content, cause):
    configure(project, {"github": DB}).write({"list.json": content})
    result = project.cli("mcp", "--tools", argument)
    assert result.code == 1 and cause in result.stderr


def test_a_list_with_more_pages_is_a_lower_bound(project):
    saved = as_file({"tools": FORTY, "nextCursor": "2", "instructions": ""})
    record = configure(project, {"db": DB}).write({"l": saved}).record("mcp", "--tools", "db=l")
    assert "later pages" in gaps(record)["MCP server 'db'"]
    assert "at least" in record["headline"]


def test_a_list_for_a_server_that_is_not_configured_is_priced_but_not_counted(project):
    record = project.write({"l": as_file(FORTY)}).record("mcp", "--tools", "new=l")
    server = by_name(record)["new"]
    assert (server["scope"], record["resident_tokens"]) == ("unconfigured", 0)
    assert f"{server['if_resident_tokens']:,}" in project.cli("mcp", "--tools", "new=l").stdout


def test_a_schema_nested_beyond_reason_costs_only_its_server(project):
    deep = '{"type": "object", "items": ' * 700 + "{}" + "}" * 700
    project.write({"l": f'[{{"name": "t", "inputSchema": {deep}}}]'})
    record = configure(project, {"db": DB}).record("mcp", "--tools", "db=l")
    assert "nested too deeply" in gaps(record)["MCP server 'db'"]


def test_sign_in_stubs_are_not_the_servers_tools(project):
    stubs = [tool("authenticate"), tool("complete_authentication")]
    server = by_name(measured(project, stubs))["db"]
    assert server["connection"] == "awaits sign-in"
    assert server["tool_count"] is server["if_resident_tokens"] is None
    assert by_name(measured(project, [*stubs, tool("query")]))["db"]["connection"] is None


def test_the_screen_leads_with_the_headline_and_marks_the_unknown(project):
    record = measured(project, FORTY, DB | {"alwaysLoad": True})
    configure_user(project, {"\x1b[31mother": DB})
    lines = project.cli("mcp", "--tools", "db=db.json").stdout.splitlines()
    assert lines[0] == (
        f"2 MCP servers add at least {record['resident_tokens']:,} tokens to every request: "
        "40 tools resident, 0 deferred, 1 server not measured."
    )
    assert ["\ufffd[31mother", "user", "enabled", *"????"] in [line.split() for line in lines]
    assert "Heaviest resident tools" in lines


async def test_many_servers_fit_a_page_over_stdio(project):
    names = [f"server{number}" for number in range(12)]
    configure(project, dict.fromkeys(names, DB)).write({"l": as_file(FORTY)})
    arguments = {"tools": [f"{name}=l" for name in names]}
    async with project.stdio_client() as client:
        page = (await client.call_tool("mcp_cost", arguments)).structured_content
        more = await client.call_tool("mcp_cost", arguments | {"section": "servers.0.tools"})
    assert len(compact(page)) <= DEFAULT_PAGE_CHARS and len(page["servers"]) == 12
    assert len(more.structured_content["rows"]) == 40

"""The transcript as a source, on records that the real client cannot be made to write here."""

import json

from checks.clients.claude.locations import project_slug
from tests.support.servers import as_file, by_name, configure, gaps, tool
from tests.support.transcripts import Transcript, by

DB = {"command": "db-server"}
SEARCH = {"name": "ToolSearch", "description": "", "input_schema": {}}


def write_session(project, *attachments, session="s1", day=1, calls=()):
    common = {"sessionId": session, "cwd": str(project.root), "version": "2.1.358"}
    common["timestamp"] = f"2026-03-{day:02}T10:00:00.000Z"
    uses = [
        {"type": "tool_use", "id": f"{session}-{number}", "name": name, "input": {}}
        for number, name in enumerate(calls)
    ]
    records = [
        {"type": "user", "message": {"role": "user", "content": "hello"}},
        *({"type": "attachment", "attachment": attachment} for attachment in attachments),
        {"type": "assistant", "message": {"id": session, "content": uses, "usage": {}}},
    ]
    path = f".claude/projects/{project_slug(project.root)}/{session}.jsonl"
    return project.write_home({path: "".join(json.dumps(common | r) + "\n" for r in records)})


def deferred(*names, **servers):
    return {"type": "deferred_tools_delta", "addedNames": names, **servers}


def resident(*tools):
    return {"type": "prompt_snapshot", "tools": [SEARCH, *tools]}


def test_this_session_comes_before_the_newest(project):
    write_session(project, deferred("mcp__db__old"), resident(), session="own", day=1)
    write_session(project, deferred("mcp__db__new"), resident(), session="later", day=2)
    configure(project, {"db": DB})
    newest = by_name(project.record("mcp"))["db"]
    own = by_name(project.record("mcp", CLAUDE_CODE_SESSION_ID="own"))["db"]
    assert (newest["tools"][0]["name"], newest["source_time"][:10]) == (
        "mcp__db__new",
        "2026-03-02",
    )
    assert (own["tools"][0]["name"], own["source_time"][:10]) == ("mcp__db__old", "2026-03-01")


def test_calls_go_to_the_right_server_and_are_unknown_for_a_new_one(project):
    names = ("mcp__a__t", "mcp__a__b__t", "mcp__idle__t")
    write_session(project, deferred(*names), resident(), calls=[*names[:2], names[1], "Read"])
    record = configure(project, dict.fromkeys(("a", "a__b", "idle", "new"), DB)).record("mcp")
    calls = {name: server["calls"] for name, server in by_name(record).items()}
    assert calls == {"a": 1, "a__b": 2, "idle": 0, "new": None}


def test_connectors_and_servers_that_never_connected(project):
    waiting = {"needsAuthMcpServers": ["claude.ai Mail"], "pendingMcpServers": ["slow"]}
    write_session(project, deferred("mcp__claude_ai_Docs__find", **waiting), resident())
    record = configure(project, {"slow": DB}).record("mcp")
    seen = {n: (s["scope"], s["connection"], s["tool_count"]) for n, s in by_name(record).items()}
    assert seen == {
        "claude_ai_Docs": ("unconfigured", None, 1),
        "claude.ai Mail": ("unconfigured", "awaits sign-in", None),
        "slow": ("project", "connecting", None),
    }
    assert by_name(record)["slow"]["resident_tokens"] is None


def test_the_session_shows_which_way_auto_went(project):
    write_session(configure(project, {"db": DB}), deferred("mcp__db__t"), resident())
    record = project.record("mcp", ENABLE_TOOL_SEARCH="auto")
    assert (record["mode"], record["not_measured"]) == ("deferred", [])


def test_a_session_that_contradicts_the_settings_is_named_beside_them(project):
    write_session(configure(project, {"db": DB}), deferred("mcp__db__t"), resident())
    record = project.record("mcp", ENABLE_TOOL_SEARCH="false")
    assert record["mode"] == "deferred"
    assert "would have them resident (ENABLE_TOOL_SEARCH is off" in record["decided_by"]


def test_an_old_client_leaves_resident_tools_unmeasured(project):
    write_session(configure(project, {"db": DB}), deferred("mcp__db__t"))
    assert "resident tools" in gaps(project.record("mcp"))["MCP server 'db'"]


def test_a_saved_list_beats_the_transcript_and_borrows_its_instructions(project):
    block = {"addedNames": ["db"], "addedBlocks": ["## db\nA private remark."]}
    write_session(project, deferred("mcp__db__t"), {"type": "mcp_instructions_delta", **block})
    configure(project, {"db": DB}).write({"l": as_file([tool("a"), tool("b")])})
    record = project.record("mcp", "--tools", "db=l")
    server = by_name(record)["db"]
    assert (server["source"], server["tool_count"], record["not_measured"]) == ("file", 2, [])
    assert server["instructions_tokens"] > 0 and "private" not in str(record)


def test_calls_are_counted_where_no_session_recorded_its_tools(project):
    write_session(configure(project, {"db": DB, "idle": DB}), calls=["mcp__db__t"])
    rows = by_name(project.record("mcp"))
    assert (rows["db"]["calls"], rows["idle"]["calls"]) == (1, 0)


def test_the_first_turn_has_resident_tools_only_in_its_request(project):
    tools = [SEARCH, {"name": "mcp__db__pinned"}, {"name": "mcp__db__t", "defer_loading": True}]
    session = Transcript(project).attach("deferred_tools_delta", addedNames=["mcp__db__t"])
    session.add("api-request-shape", shape={"tools": tools}).save()
    rows = by_name(configure(project, {"db": DB}).record("mcp"))["db"]["tools"]
    assert by(rows, "name", "resident") == {"mcp__db__pinned": True, "mcp__db__t": False}

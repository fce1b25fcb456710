import os
import shutil

import pytest

from checks.clients.claude.transcripts import latest_snapshot, project_sessions, records, snapshot
from tests.support.project import Project
from tests.support.transcripts import Transcript


def found(project, path=".", **variables):
    return [session.id for session in project_sessions(project.open(path, **variables)).sessions]


def test_the_folder_is_named_after_the_path(tmp_path):
    project = Project(tmp_path.resolve(), "my_app.v2").init()
    assert Transcript(project).save().parent.name.endswith("-my-app-v2")
    assert found(project) == ["s1"]


def test_the_configuration_directory_can_move(project):
    Transcript(project).save()
    (project.home / ".claude").rename(project.base / "elsewhere")
    assert found(project) == []
    assert found(project, CLAUDE_CONFIG_DIR=str(project.base / "elsewhere")) == ["s1"]


def test_long_names_gain_a_hash(tmp_path):
    project = Project(tmp_path.resolve(), "x" * 210).init()
    folders = {
        Transcript(project, "top").save().parent.name,
        Transcript(project, "below", cwd=project.root / "pkg", day=2).save().parent.name,
    }
    assert len(folders) == 2 and all(name[200] == "-" for name in folders)
    assert found(project) == ["below", "top"]


def test_projects_that_share_a_folder_are_told_apart(tmp_path):
    dashed, nested = (Project(tmp_path.resolve(), name).init() for name in ("a-b", "a/b"))
    assert Transcript(dashed, "one").save().parent == Transcript(nested, "two").save().parent
    Transcript(dashed, "sibling", cwd=dashed.base / "a-b-c").save()
    assert (found(dashed), found(nested)) == (["one"], ["two"])


def test_worktrees_share_their_sessions_even_once_deleted(project):
    project.commit()
    project.git("worktree", "add", "-q", tree := project.base / "tree")
    Transcript(project, "main").save()
    Transcript(project, "linked", cwd=tree, day=2).save()
    assert found(project) == found(project, tree) == ["linked", "main"]
    shutil.rmtree(tree)
    assert found(project) == ["linked", "main"]
    Project(project.base, "tree").init()
    assert found(project) == ["main"]


def test_recorded_time_orders_sessions_and_not_the_files_time(project):
    os.utime(Transcript(project, "new", day=9).save(), (0, 0))
    Transcript(project, "old").save()
    assert found(project) == ["new", "old"]


def test_a_file_that_is_no_transcript_is_named_and_costs_only_itself(project):
    folder = Transcript(project).save().parent
    (folder / "junk.jsonl").write_bytes(b"\x00\xff junk")
    (folder / "empty.jsonl").touch()
    (folder / "folder.jsonl").mkdir()
    index = project_sessions(project.open())
    assert [session.id for session in index.sessions] == ["s1"]
    names = [gap.what.rpartition("/")[2] for gap in index.not_measured]
    assert names == ["folder.jsonl", "junk.jsonl"]


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda text: text.encode("utf-16"), "UTF-16"),
        (lambda text: text.encode("utf-16-be"), "UTF-16"),
        (lambda text: text.replace('"cwd"', '"other"').encode(), "cwd"),
    ],
)
def test_a_transcript_that_cannot_be_placed_is_named_with_the_cause(project, spoil, cause):
    path = Transcript(project).save()
    path.write_bytes(spoil(path.read_text(encoding="utf-8")))
    record = project.record("sessions")
    assert "no readable transcript" in record["headline"]
    assert cause in record["not_measured"][1]["reason"]


def test_the_bulk_of_an_image_is_passed_over_and_text_is_kept_whole(project, monkeypatch):
    monkeypatch.setattr(records, "MAX_LINE_BYTES", 3_000_000)
    image = {"type": "image", "source": {"type": "base64", "data": "A" * 4_000_000}}
    text = {"type": "text", "text": '"data":"' + "A" * 1_000_000}
    path = Transcript(project).result("t", [image, text, image]).save()
    with records.opened(path) as file:
        _, record = map(records.parse_record, records.lines_of(file))
    assert record["message"]["content"][0]["content"][1] == text


def test_a_line_over_the_limit_is_one_line_that_does_not_parse(tmp_path, monkeypatch):
    monkeypatch.setattr(records, "MAX_LINE_BYTES", 300_000)
    (tmp_path / "t").write_bytes(b'{"a": "' + b"x" * 600_000 + b'"}\n{"b": 1}')
    with records.opened(tmp_path / "t") as file:
        assert [records.parse_record(line) for line in records.lines_of(file)] == [None, {"b": 1}]


@pytest.fixture
def recorded(project):
    sent = {"name": "mcp__d_b__query", "description": "Asks.", "input_schema": {"type": "object"}}
    return (
        Transcript(project)
        .instructions({"CLAUDE.md": "Be brief."})
        .skills("ship (release): Cuts: one", "a:b")
        .agents("Explore: Looks.", "reader: Reads.", built_in=["Explore"])
        .attach(
            "deferred_tools_delta",
            addedNames=["mcp__d_b__old", "mcp__d_b__list"],
            pendingMcpServers=["slow"],
            failedMcpServers=[{"name": "bad", "error": "Connection closed"}],
        )
        .attach("mcp_instructions_delta", addedNames=["d.b"], addedBlocks=["## d.b\nUse me."])
        .reply()
        .attach("prompt_snapshot", tools=[{"name": sent["name"], "schema": sent, "server": "d.b"}])
        .attach("deferred_tools_record", entries=[sent | {"name": "mcp__d_b__list"}])
    )


def test_a_snapshot_holds_the_files_of_the_start_and_the_latest_tools(project, recorded):
    recorded.instructions({"CLAUDE.md": "Changed on resuming."}).skills("late: Found later.")
    recorded.attach("deferred_tools_delta", removedNames=["mcp__d_b__old"], pendingMcpServers=[])
    recorded.save()
    seen = latest_snapshot(project.open())
    assert [(file.path.name, file.chars) for file in seen.instructions] == [("CLAUDE.md", 9)]
    assert seen.skills == {"ship": "- ship (release): Cuts: one", "a:b": "- a:b"}
    assert set(seen.agents) - seen.built_in_agents == {"reader"}
    assert [(tool.server, tool.description) for tool in seen.resident_tools] == [("d.b", "Asks.")]
    assert seen.deferred_names == set(seen.loaded_tools) == {"mcp__d_b__list"}
    assert seen.server_instructions == {"d.b": "Use me."}
    assert (seen.failed_servers, seen.pending_servers) == (("bad",), ())


def test_the_session_we_run_in_beats_the_newest(project, recorded):
    recorded.save()
    Transcript(project, "newer", day=2).skills("x: y").save()
    Transcript(project, "only-a-local-command", day=3).save()
    newest = latest_snapshot(project.open())
    assert (newest.session, newest.instructions, newest.resident_tools) == ("newer", None, None)
    assert latest_snapshot(project.open(CLAUDE_CODE_SESSION_ID="s1")).session == "s1"
    assert latest_snapshot(project.open(), started_in=project.root / "pkg") is None


def test_only_the_ends_of_a_large_transcript_are_read(project, recorded, monkeypatch):
    monkeypatch.setattr(snapshot, "_END_BYTES", 10_000)
    recorded.replies(100).attach("deferred_tools_delta", addedNames=["middle"])
    recorded.replies(100).attach("deferred_tools_delta", addedNames=["end"]).save()
    names = latest_snapshot(project.open()).deferred_names
    assert names == {"mcp__d_b__old", "mcp__d_b__list", "end"}

"""Against transcripts that hold the client's own text, and so are kept outside the project."""

import json
import os
from collections import Counter
from pathlib import Path

import pytest

from checks.clients.claude.locations import project_slug
from tests.support.transcripts import by

FOLDER = os.environ.get("CTXSCOPE_TEST_TRANSCRIPTS")
RECORDED_ROOT = "/demo/proj"
RUNS = sorted(Path(FOLDER).glob("*/expected.json")) if FOLDER else [None]
# Client 2.1.145 appended reminders to two results as it sent them, and recorded neither.
AS_RECORDED = {"toolu_ff8bffc5b156480a949ba79c": 24, "toolu_6581750764234c2fa2d832a1": 33}


def install(project, run, only_call=None):
    """Copies a run into the project, changing `cwd` alone so that results keep their length."""
    (source,) = (path for path in run.iterdir() if path.is_dir())
    for path in source.rglob("*.jsonl*"):
        records = [json.loads(line) for line in path.read_bytes().splitlines()]
        for record in records:
            if record.get("cwd") == RECORDED_ROOT:
                record["cwd"] = str(project.root)
        kept = [record for record in records if calls_in(record) <= {only_call} or not only_call]
        name = f".claude/projects/{project_slug(project.root)}/{path.relative_to(source)}"
        project.write_home({name: "".join(json.dumps(record) + "\n" for record in kept)})


def calls_in(record):
    content = record.get("message", {}).get("content")
    blocks = content if isinstance(content, list) else []
    return {block.get("tool_use_id") or block.get("id") for block in blocks} - {None}


@pytest.mark.skipif(not FOLDER, reason="set CTXSCOPE_TEST_TRANSCRIPTS to a folder of recorded runs")
@pytest.mark.parametrize("expected_file", RUNS, ids=lambda path: path and path.parent.name)
def test_characters_per_call_equal_what_the_api_received(project, expected_file):
    expected, totals = json.loads(expected_file.read_bytes()), Counter()
    for call in expected["tool_calls"]:
        chars = AS_RECORDED.get(call["id"], call["result_chars"])
        totals[call["tool"]] += chars
        install(project, expected_file.parent, call["id"])
        assert by(project.record("sessions")["tools"], "name", "chars") == {call["tool"]: chars}
    install(project, expected_file.parent)
    record = project.record("sessions")
    assert by(record["tools"], "name", "chars") == totals
    assert record["lines"]["damaged"] == record["lines"]["unknown"] == 0
    housekeeping = (record["housekeeping"] or {}).get("requests", 0)
    assert record["usage"]["requests"] + housekeeping == expected["model_requests"]

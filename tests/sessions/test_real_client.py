"""Our figures against the requests that the real client sent."""

import base64
import json
from collections import Counter

import pytest

from checks.sources.tokens import token_counter
from tests.rig.capture import USAGE
from tests.support.client import model_requests
from tests.support.project import Project
from tests.support.servers import Mock, configure, tool
from tests.support.transcripts import by

SESSION = "11111111-1111-4111-8111-111111111111"
ODD = "docs/año nuevo.md"
FILES = {
    "CLAUDE.md": "Run the tests before you commit.\n",
    "README.md": "A sentence about the project.\n" * 40,
    ODD: "Feliz año nuevo 🎉\n" * 60,
    "src/app.py": "".join(f"value_{n} = {n}\n" for n in range(200)),
    "src/CLAUDE.md": "Keep modules small.\n",
    "big.txt": "A line of a very long log.\n" * 2000,
    ".claude/agents/reader.md": "---\nname: reader\ndescription: Reads.\n---\nRead.\n",
    ".claude/skills/ship/SKILL.md": "---\ndescription: Ships.\n---\nTag, then push.\n",
}
NAMED = {
    f"cat '{ODD}'": [ODD],
    "echo == && cat README.md && head -50 src/app.py": ["README.md", "src/app.py"],
    "cd src && sed -n '1,80p' app.py": ["src/app.py"],
    'cat "../docs/año nuevo.md" | head -20; cd ..': [ODD],
    "cat big.txt": ["big.txt"],
    "git log --oneline": [],
}
PIXEL = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
)


def blocks(body, kind):
    contents = (m["content"] for m in body["messages"] if isinstance(m["content"], list))
    return [block for content in contents for block in content if block["type"] == kind]


def text_of(result):
    content = result["content"]
    return content if isinstance(content, str) else "".join(b.get("text", "") for b in content)


def drive(claude, project):
    """The bodies of the conversations' requests, and those of the compaction."""

    def read(path):
        return {"name": "Read", "input": {"file_path": str(project.root / path)}}

    def run(*arguments, script=None, prompt="hello"):
        allowed = ("--allowedTools", "Bash,Read,Agent,Skill")
        done = claude.run(
            project.root, project.home, *arguments, *allowed, script=script, prompt=prompt
        )
        assert done["returncode"] == 0, done["stderr"]
        return model_requests(done)

    task = {"description": "Read it", "prompt": "SUBTASK", "subagent_type": "reader"}
    main = [
        [read("src/app.py"), read(ODD)],
        *([{"name": "Bash", "input": {"command": command}}] for command in NAMED),
        [{"name": "Agent", "input": task}],
    ]
    sent = run("--session-id", SESSION, script={"main": main, "SUBTASK": [[read("README.md")]]})
    sent += run("--resume", SESSION, "--fork-session", script=[[read("README.md")]])
    compacting = run("--resume", SESSION, prompt="/compact")
    return sent + run("--resume", SESSION, script=[[read("CLAUDE.md")]]), compacting


def test_figures_match_the_requests(claude, tmp_path):
    project = Project(tmp_path.resolve(), "my_app.v2 copy").init()
    project.commit(FILES)
    (sent, compacting), estimate = drive(claude, project), token_counter("estimate").estimate
    calls = {call["id"]: call for body in sent for call in blocks(body, "tool_use")}
    results = [result for body in sent for result in blocks(body, "tool_result")]
    texts = {result["tool_use_id"]: text_of(result) for result in results}
    times_sent = Counter(result["tool_use_id"] for result in results)
    expected = {
        (table, key): Counter()
        for table in ("tools", "files")
        for key in ("chars", "tokens", "carried_tokens")
    }
    for id, call in calls.items():
        path = call["input"].get("file_path", "").removeprefix(f"{project.root}/")
        files = [path] if path else NAMED.get(call["input"].get("command"), [])
        tokens = estimate(texts[id])
        cost = {
            "chars": len(texts[id]),
            "tokens": tokens,
            "carried_tokens": tokens * times_sent[id],
        }
        for key, amount in cost.items():
            expected["tools", key][call["name"]] += amount
            expected["files", key].update({file: amount / len(files) for file in files})

    record = project.record("sessions")
    for (table, key), figures in expected.items():
        ours = by(record[table], "name" if table == "tools" else "path", key)
        assert ours == pytest.approx(figures, rel=0.01), (table, key)
    assert any(text.startswith("<persisted-output>") for text in texts.values())
    assert (record["window"]["sessions"], record["subagents"]["threads"]) == (2, 1)
    assert record["usage"]["requests"] == len(sent)
    assert record["housekeeping"]["requests"] == len(compacting)
    assert record["usage"]["cache_read"] == len(sent) * USAGE["cache_read_input_tokens"]
    assert record["lines"]["damaged"] == record["lines"]["unknown"] == 0
    injected = {"instructions", "nested_memory", "agent_report", "compact_summary"}
    assert injected <= set(by(record["injected"], "kind", "count"))
    assert [row["name"] for row in record["unused"]] == ["ship"]


def calls_in(line):
    content = json.loads(line).get("message", {}).get("content")
    parts = content if isinstance(content, list) else []
    return {part.get("tool_use_id") or part.get("id") for part in parts} - {None}


def test_each_kind_of_result_has_exactly_the_characters_that_were_sent(claude, project):
    def read(path, **window):
        return "Read", {"file_path": str(project.root / path), **window}

    configure(project, {"db": Mock(project, [tool("query")]).entry()})
    project.commit(FILES | {"logo.png": PIXEL})
    turns = [
        *(read("src/app.py"), read("src/app.py", offset=5, limit=3)),
        *(read("logo.png"), read("missing.txt")),
        *(("Bash", {"command": command}) for command in ("cat README.md", "cat big.txt", "false")),
        ("Grep", {"pattern": "value_1", "output_mode": "content"}),
        ("Glob", {"pattern": "**/*.py"}),
        ("ToolSearch", {"query": "select:mcp__db__query"}),
        ("mcp__db__query", {}),
        ("Skill", {"skill": "ship"}),
        ("Agent", {"description": "Read it", "prompt": "SUBTASK", "subagent_type": "reader"}),
    ]
    script = {"main": [[{"name": name, "input": given}] for name, given in turns], "SUBTASK": []}
    allowed = ("--allowedTools", ",".join(dict(turns)))
    env = {"MCP_CONNECTION_NONBLOCKING": "0"}
    sent = model_requests(claude.run(project.root, project.home, *allowed, script=script, env=env))
    names = {call["id"]: call["name"] for body in sent for call in blocks(body, "tool_use")}
    results = {r["tool_use_id"]: r for body in sent for r in blocks(body, "tool_result")}
    assert [names[id] for id in results] == [name for name, _ in turns]
    assert [names[id] for id in results if results[id].get("is_error")] == ["Read", "Bash"]

    record = project.record("sessions")
    assert record["lines"]["damaged"] == record["lines"]["unknown"] == 0
    assert record["usage"]["requests"] == len(sent)
    assert by(record["tools"], "name", "images")["Read"] == 1

    # The report sums by tool, so each call is measured in a transcript without the others.
    (transcript,) = project.home.glob(".claude/projects/*/*.jsonl")
    lines = transcript.read_bytes().splitlines(keepends=True)
    for id, result in results.items():
        transcript.write_bytes(b"".join(line for line in lines if calls_in(line) <= {id}))
        ours = by(project.record("sessions")["tools"], "name", "chars")
        assert ours == {names[id]: len(text_of(result))}

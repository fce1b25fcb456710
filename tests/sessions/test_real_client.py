"""Our figures against the requests that the real client sent."""

from collections import Counter

import pytest

from checks.sources.tokens import token_counter
from tests.rig.capture import USAGE
from tests.support.client import model_requests
from tests.support.project import Project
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

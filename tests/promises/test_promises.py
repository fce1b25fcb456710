"""The promises of docs/safety.md, each across every command and tool."""

import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from tests.promises.everything import AUDITS, FILES, all_output, build, naming
from tests.support.project import COMMAND, rules_of
from tests.support.transcripts import Transcript

SECRET = "s3cr3tw0rd"
SECRET_PAGE = (
    f"---\nname: review\ndescription: {SECRET} #cut\npaths: [{SECRET}/*]\nscope: {SECRET}\n---\n"
    f"# {SECRET}\n\n{SECRET} {SECRET} [a]({SECRET}.md) @{SECRET}/a.md simply `{SECRET}/a.py`\n\n"
    f"## Scope\n\nCovers `{SECRET}/`.\n\n" + f"Never say {SECRET} to anyone at all.\n\n" * 150
)
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs pipes, links and rlimits")


def contents(*roots):
    paths = (path for root in roots for path in root.rglob("*"))
    return {p: (p.lstat().st_mtime_ns, p.read_bytes() if p.is_file() else None) for p in paths}


async def test_audits_write_nothing(project):
    build(project).write({"README.md": "Changed.\n", "untracked.md": "New.\n"})
    # A stale index entry is what tempts git to rewrite the index.
    os.utime(project.root / "CLAUDE.md", (1, 1))
    before = contents(project.root, project.home)
    said = await all_output(project)
    assert contents(project.root, project.home) == before
    assert "docs/old.md" in said["audit_references"]


@posix_only
async def test_audits_run_nothing_from_the_repository_and_use_no_network(project, monkeypatch):
    witness, program = project.base / "ran", project.root / "run.sh"
    hook = {"hooks": [{"type": "command", "command": str(program)}]}
    changes = {
        "run.sh": f"#!/bin/sh\ntouch {witness}\ncat\n",
        ".gitattributes": "* filter=x diff=x merge=x\n",
        ".mcp.json": json.dumps({"mcpServers": {"db": {"command": str(program)}}}),
        ".claude/settings.json": json.dumps(
            {"enableAllProjectMcpServers": True, "hooks": {"SessionStart": [hook]}}
        ),
    }
    build(project, changes).write({"CLAUDE.md": FILES["CLAUDE.md"] + "More.\n"})
    program.chmod(0o755)
    keys = "core.fsmonitor core.pager core.sshCommand core.alternateRefsCommand gpg.program"
    keys += " filter.x.clean filter.x.smudge diff.x.textconv diff.x.command diff.external"
    for key in keys.split():
        project.git("config", key, program)
    project.git("config", "log.showSignature", "true")
    for name in (".git/hooks/post-index-change", ".git/hooks/reference-transaction", "git"):
        project.link(name, program)
    project.variables["PATH"] = os.pathsep.join([".", project.variables["PATH"]])

    started, connected, start = set(), [], subprocess.Popen.__init__

    def record(self, command, **options):
        started.add(Path(command[0]).name)
        start(self, command, **options)

    monkeypatch.setattr(subprocess.Popen, "__init__", record)
    monkeypatch.setattr(socket.socket, "connect", lambda self, to: connected.append(to))
    said = await all_output(project)
    assert (witness.exists(), started, connected) == (False, {"git"}, [])
    assert "docs/old.md" in said["audit_references"]


@posix_only
@pytest.mark.parametrize("destination", ["outside", ".env"])
async def test_a_linked_private_file_is_never_quoted(project, destination):
    build(project)
    private = project.base / "private.md" if destination == "outside" else project.root / ".env"
    private.write_text(SECRET_PAGE, encoding="utf-8")
    for name in FILES.keys() - {".ctxscope.yaml", ".gitignore", "docs/old.md"}:
        (project.root / name).unlink()
        project.link(name, private)
    project.commit()
    assert naming(await all_output(project), SECRET) == []


@posix_only
async def test_a_linked_directory_outside_is_never_quoted(project):
    build(project)
    for name in ("docs", "standards", ".claude/skills", ".claude/rules", ".claude/context"):
        moved = (project.root / name).rename(project.base / name.replace("/", "-"))
        for page in moved.rglob("*.md"):
            page.write_text(SECRET_PAGE, encoding="utf-8")
        project.link(name, moved)
    assert naming(await all_output(project), SECRET) == []


async def test_imports_settings_memory_and_transcripts_stay_private(project):
    server = {"command": "x", "args": [SECRET], "env": {"KEY": SECRET}}
    remote = {"type": "http", "url": f"https://a:{SECRET}@example.org/?k={SECRET}"}
    servers = {"a": server, "b": remote | {"headers": {"Authorization": SECRET}}}
    changes = {
        "CLAUDE.md": "@.env\n@../private.md\n@~/private.md\n",
        ".env": SECRET_PAGE,
        ".mcp.json": json.dumps({"mcpServers": servers}),
        ".claude/settings.json": json.dumps({"env": {"ENABLE_TOOL_SEARCH": SECRET}}),
    }
    session = Transcript(build(project, changes), "s2").say(SECRET)
    session.bash(f"curl -u {SECRET}", SECRET).read("src/app.py", SECRET).save()
    (project.base / "private.md").write_text(SECRET_PAGE, encoding="utf-8")
    memory = session.folder.relative_to(project.home) / "memory"
    private = ("private.md", ".claude/CLAUDE.md", memory / "MEMORY.md", memory / "topic.md")
    project.write_home(dict.fromkeys(private, SECRET_PAGE))
    said = await all_output(project)
    assert naming(said, SECRET) == []
    assert "imported-env-file" in said["context_cost"]


@posix_only
async def test_repository_text_stays_text(project):
    harmful = "\x1b]0;x\x07\u202e\x9b"
    page = f"---\nname: a{harmful}\ndescription: b{harmful} #c\n---\n# H{harmful}\n\n"
    page += f"simply the the [a](gone{harmful}.md) @gone{harmful}/a.md\n\n" * 20
    names = [f".claude/rules/{harmful}\n::error::.md", f".claude/skills/{harmful}/SKILL.md"]
    names += ["CLAUDE.md", "--output=planted.md", "$(touch planted)/CLAUDE.md", "\udcff/AGENTS.md"]
    servers = json.dumps({"mcpServers": {harmful: {"command": "x"}}})
    scored = FILES["CONTEXT.yaml"] + f"{json.dumps(harmful)}: 1\n"
    build(project, dict.fromkeys(names, page) | {".mcp.json": servers, "CONTEXT.yaml": scored})
    said = await all_output(project)
    for trace in (*"\x1b\x07\u202e\x9b\udcff", "\\u001b", "\\u202e", "\n::error::"):
        assert naming(said, trace) == [], trace
    assert not list(project.root.glob("planted*"))


@pytest.mark.parametrize(
    "content", [b"\0\1\2", b"[a](b.md) simply the the\n" * 400_000], ids=["binary", "oversized"]
)
def test_one_bad_file_costs_only_that_file(project, content):
    audits = ("check", "cost", "refs", "drift", "folders", "standards", "markdown")
    build(project)
    whole = {name: rules_of(project.record(name)) for name in audits}
    project.commit({".claude/commands/bad.md": content, ".claude/context/a.md": content})
    project.commit({".claude/context/b.md": FILES[".claude/context/a.md"]})
    for name in audits:
        record = project.record(name)
        assert set(whole[name]) <= set(rules_of(record)), name
        if name in ("refs", "folders", "standards", "markdown"):
            gaps = json.dumps(record["not_measured"])
            assert "bad.md" in gaps or "context/a.md" in gaps, name


def run_capped(project):
    """Every audit in one process that has 600 MB, and a time after which it counts as hung."""
    script = (
        "import resource, sys; from mcp_server.cli import main\n"
        "resource.setrlimit(resource.RLIMIT_DATA, (600 << 20, 600 << 20))\n"
        "sys.exit(0 if all(main([name]) in (0, 1, 2) for name in sys.argv[1:]) else 1)"
    )
    command = [COMMAND[0], "-P", "-c", script, "check", *AUDITS]
    options = {"cwd": project.root, "env": project.variables, "timeout": 240, "encoding": "utf-8"}
    done = subprocess.run(command, capture_output=True, check=False, **options)
    assert done.returncode == 0, done.stderr
    assert "Error" not in done.stdout + done.stderr
    return done.stdout + done.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="needs a memory cap that holds")
@pytest.mark.parametrize("kind", ["pipe", "loop", "device", "huge", "nested"])
def test_a_file_past_a_limit_or_that_never_ends_stops_nothing(project, kind):
    build(project)
    names = FILES.keys() - {".ctxscope.yaml", ".gitignore", "docs/old.md"}
    for path in [*(project.root / name for name in names), *project.home.rglob("*.jsonl")]:
        path.unlink()
        if kind == "pipe":
            os.mkfifo(path)
        elif kind == "huge":
            path.write_bytes(b"a" * 10_000)
            os.truncate(path, 1 << 30 if path.name in ("CLAUDE.md", "package.json") else 70_000_000)
        elif kind == "nested":
            nested = "[" * 50_000 + "\n"
            path.write_text(f"---\na: {nested}---\n" if path.suffix == ".md" else nested, "utf-8")
        else:
            path.symlink_to(path.name if kind == "loop" else "/dev/zero")
    assert "CONTEXT.yaml" in run_capped(project)

"""Tool results name tools and arguments, and the command line names flags."""

import ast
import re

import pytest

from checks.registry import rules_by_id
from mcp_server.audits import all_tools, command_named, command_names
from mcp_server.flags import build_parser
from mcp_server.translation import Translator
from tests.support.drift import config
from tests.support.project import CHECKOUT
from tests.support.transcripts import Transcript

FLAGS = {
    flag
    for name in command_names()
    for flag in re.findall(r"--[a-z][a-z-]+", build_parser(command_named(name)).format_usage())
}
SERVER = {".mcp.json": '{"mcpServers": {"db": {"command": "db-server"}}}'}


def flags_in(text):
    return FLAGS.intersection(re.findall(r"--[a-z][a-z-]+", text))


@pytest.mark.parametrize(
    ("tool", "ours", "theirs"),
    [
        ("audit_references", "`--all` reads more.", "`all: true` reads more."),
        ("audit_overview", "`--all` reads more.", "audit_references with `all: true` reads more."),
        ("explain", "`ctxscope folders --gate`", 'audit_context_folders with `mode: "gate"`'),
        ("mcp_cost", "'ctxscope mcp --probe'", "probe_mcp_servers"),
        ("mcp_cost", "use --tools NAME=FILE.", "use `tools: NAME=FILE`."),
        ("audit_drift", "with --upstream", "with audit_upstreams with `upstream`"),
        ("audit_overview", "ctxscope drift", "audit_drift"),
        (
            "record_drift",
            "'ctxscope drift --roll-up'",
            "the terminal command 'ctxscope drift' with the roll-up option",
        ),
        ("audit_drift", "`git fetch --unshallow`", "`git fetch --unshallow`"),
    ],
)
def test_a_flag_becomes_the_argument_or_the_tool_that_stands_for_it(tool, ours, theirs):
    tools = {tool.name: tool for tool in all_tools()}
    assert Translator(tools[tool], all_tools())(ours) == theirs


async def test_no_tool_advises_a_flag_where_the_command_line_does(project):
    rules = {"budget": {"max_growth_tokens": 5}, "drift": {"upstreams": [{"repo": "../near"}]}}
    project.commit(SERVER | {".ctxscope.yaml": str(rules), "README.md": "Hello.\n"})
    calls = [(tool.name, {"limit": 500}) for tool in all_tools() if tool.name != "explain"]
    calls += [("explain", {"name": rule}) for rule in rules_by_id()]
    calls += [("audit_drift", {"check": "skill-sync"})]
    said = {}
    async with project.client() as client:
        for name, arguments in calls:
            result = await client.call_tool(name, arguments)
            said[name] = said.get(name, "") + result.content[0].text
        project.write({".ctxscope-baseline.json": "{}"})
        said["refusal"] = (await client.call_tool("audit_overview", {})).content[0].text
    assert {name: flags_in(text) for name, text in said.items() if flags_in(text)} == {}
    assert '"command":"audit_drift"' in said["audit_overview"]
    assert "it needs `base`" in said["audit_overview"]
    assert "`upstream`" in said["audit_upstreams"]
    assert "trust" in said["probe_mcp_servers"]
    assert "write-baseline" in said["refusal"]
    assert "--write-baseline" in project.cli("check").stderr
    assert flags_in(project.cli("mcp").stdout) == {"--probe", "--trust", "--tools"}


async def test_a_flag_in_the_repositorys_text_stays(project):
    line = "Run /server by 'ctxscope refs --all' or --json."
    project.commit({"README.md": f"{line}\n"} | config(renames=[{"old": "/server", "new": "/b"}]))
    async with project.client() as client:
        assert line in (await client.call_tool("audit_drift", {})).structured_content["diff"]


def test_every_sentence_of_an_audit_that_names_a_flag_goes_through_usage():
    """Rules pass through it in `explain`. An `Option` only describes a flag."""
    only_for_flags = ("--only-new needs",)
    bare = []
    for path in (CHECKOUT / "checks").rglob("*.py"):
        nodes = list(ast.walk(ast.parse(path.read_bytes())))
        calls = [node for node in nodes if isinstance(node, ast.Call)]
        worded = [c for c in calls if ast.unparse(c.func) in ("usage", "Rule", "Option", "Flag")]
        names = {ast.unparse(argument) for call in worded for argument in call.args}
        worded += [n for n in nodes if isinstance(n, ast.Assign) and _assigned(n) in names]
        docstrings = [n.value for n in nodes if isinstance(n, ast.Expr)]
        exempt = {inner for node in worded for inner in ast.walk(node)}.union(docstrings)
        texts = (n.value for n in nodes if isinstance(n, ast.Constant) and n not in exempt)
        sentences = (text for text in texts if isinstance(text, str) and text.count(" ") > 1)
        bare += [s for s in sentences if flags_in(s) and not s.startswith(only_for_flags)]
    assert bare == []


def _assigned(node):
    return ast.unparse(node.targets[0])


async def test_before_this_sessions_transcript_exists_the_advice_is_to_call_again(project):
    project.commit(SERVER)

    async def advice():
        async with project.client(CLAUDE_CODE_SESSION_ID="own") as client:
            result = await client.call_tool("mcp_cost", {})
        return result.structured_content["not_measured"][0]["reason"]

    assert (early := await advice()).endswith("transcript is not written yet; call again")
    assert "probe" not in early
    Transcript(project, "own", cwd=project.base / "elsewhere").reply().save()
    assert "probe" in await advice()

"""What every tool and rule owes its callers."""

import json
import os
import re
from pathlib import Path

import pytest

from checks.registry import AUDITS, audit_named, rules_by_id
from mcp_server.audits import all_tools
from mcp_server.paging import compact
from mcp_server.server import INSTRUCTIONS

SNAPSHOTS = Path(__file__).with_name("snapshots")


async def listed(project):
    async with project.client() as client:
        tools = (await client.list_tools()).tools
    return {t.name: t.model_dump(mode="json", by_alias=True, exclude_none=True) for t in tools}


@pytest.mark.parametrize("name", [tool.name for tool in all_tools()])
async def test_definition_equals_its_snapshot(folder, name):
    definition, path = (await listed(folder))[name], SNAPSHOTS / f"{name}.json"
    if os.environ.get("UPDATE_SNAPSHOTS"):
        path.write_text(json.dumps(definition, indent=1) + "\n", encoding="utf-8")
    assert definition == json.loads(path.read_text(encoding="utf-8"))


def test_no_released_tool_is_gone():
    assert {path.stem for path in SNAPSHOTS.iterdir()} == {tool.name for tool in all_tools()}


async def test_schemas_are_small_flat_objects(folder):
    tools = (await listed(folder)).values()
    sizes = [len(compact(tool["inputSchema"])) + len(tool["description"]) for tool in tools]
    assert sum(sizes) / len(sizes) <= 700
    assert len(INSTRUCTIONS) <= 400
    for tool in tools:
        assert tool["inputSchema"]["type"] == tool["outputSchema"]["type"] == "object"
        assert not re.search(r'"(\$ref|title|anyOf|oneOf|allOf)"', compact(tool["inputSchema"]))
        assert len(tool["description"]) < 2_000
        assert "_meta" not in tool


async def test_the_tools_that_write_or_reach_out_say_so(folder):
    """`tests/promises/` holds every other tool to writing nothing and using no network."""
    hints = {name: tool["annotations"] for name, tool in (await listed(folder)).items()}
    writing = {name for name in hints if not hints[name]["readOnlyHint"]}
    reaching_out = {name for name in hints if hints[name]["openWorldHint"]}
    assert writing == {"record_drift", "probe_mcp_servers"}
    assert reaching_out == {"audit_upstreams", "probe_mcp_servers"}


def test_rules_are_unique_and_documented():
    rules = {rule for name in AUDITS for rule in audit_named(name).rules}
    assert len(rules) == len(rules_by_id())
    for rule in rules:
        assert re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", rule.id)
        assert rule.summary.endswith(".") and rule.why and rule.fix, rule.id

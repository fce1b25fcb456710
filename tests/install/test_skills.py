import re

import pytest

from checks.sources.markdown import Document
from checks.sources.yaml import parse_yaml
from mcp_server.audits import all_tools
from tests.support.project import CHECKOUT

SKILLS = sorted((CHECKOUT / "skills").glob("*/SKILL.md"))
PREFIXES = ("mcp__ctxscope__", "mcp__plugin_ctxscope_ctxscope__")


@pytest.mark.parametrize("path", SKILLS, ids=lambda path: path.parent.name)
def test_a_skill_is_short_and_approves_only_read_only_tools(path):
    document = Document(path.read_text(encoding="utf-8"))
    fields = parse_yaml(document.frontmatter).plain()
    assert fields["name"] == path.parent.name
    assert len(fields["description"]) <= 300
    approved = set(re.findall(r"[\w-]+", str(fields["allowed-tools"]))) - {"Read"}
    harmless = {tool.name for tool in all_tools() if tool.read_only and not tool.open_world}
    named = {name.rpartition("__")[2] for name in approved}
    assert named and named <= harmless
    assert approved == {prefix + name for prefix in PREFIXES for name in named}
    assert "claude plugin install ctxscope@ctxscope" in " ".join(document.text.split())

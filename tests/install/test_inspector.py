import json
import os
import subprocess
import sys

import pytest

from mcp_server.audits import all_tools
from tests.support.project import CHECKOUT

INSPECTOR = os.environ.get("CTXSCOPE_TEST_INSPECTOR")
pytestmark = pytest.mark.skipif(
    not INSPECTOR, reason="MCP Inspector is absent: set CTXSCOPE_TEST_INSPECTOR to its executable"
)


def inspect(project, *arguments):
    command = [INSPECTOR, "--cli"]
    command += ["--config", ".mcp.json", "--server", "ctxscope", *arguments]
    for name in ("HOME", "CTXSCOPE_MANAGED_DIR"):
        command += ["-e", f"{name}={project.variables[name]}"]
    path = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])
    variables = project.variables | {"PATH": path, "MCP_INSPECTOR_SECRET_STORE": "memory"}
    return subprocess.run(
        command, cwd=CHECKOUT, env=variables, capture_output=True, timeout=120, check=False
    )


def test_the_inspector_lists_the_tools_without_complaint(folder):
    done = inspect(folder, "--method", "tools/list", "--strict")
    assert done.returncode == 0, done.stderr
    listed = [tool["name"] for tool in json.loads(done.stdout)["tools"]]
    assert listed == [tool.name for tool in all_tools()]


@pytest.mark.parametrize(("tool", "audit"), [("context_cost", "cost"), ("mcp_cost", "mcp")])
def test_the_inspector_calls_a_tool(project, tool, audit):
    project.commit({"CLAUDE.md": "Be brief.\n"})
    call = ("--method", "tools/call", "--tool-name", tool, "--tool-arg", f"path={project.root}")
    done = inspect(project, *call)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["structuredContent"]["audit"] == audit

"""Installs outside the checkout. These need a package index, so they run only when asked."""

import json
import os
import shutil
import subprocess
import sys

import pytest
from mcp import Client, StdioServerParameters

from mcp_server.launch import program_in
from tests.support.project import CHECKOUT, Project

pytestmark = pytest.mark.skipif(
    not os.environ.get("CTXSCOPE_TEST_INSTALL"),
    reason="installing needs a package index: set CTXSCOPE_TEST_INSTALL=1",
)
OWN_CHECKS = {"CLAUDE.md": "Be brief.\n", "checks/__init__.py": "raise SystemExit('theirs')\n"}


@pytest.fixture
def source(tmp_path):
    """The files to package, committed to a repository of their own."""
    copy = Project(tmp_path.resolve(), "source").init()
    for name in ("checks", "mcp_server"):
        shutil.copytree(CHECKOUT / name, copy.root / name)
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(CHECKOUT / name, copy.root)
    copy.commit()
    return copy.root


def pip(*arguments):
    subprocess.run([sys.executable, "-m", "pip", "-q", *arguments], check=True, timeout=600)


def without_checkout(project):
    return {name: value for name, value in project.variables.items() if name != "PYTHONPATH"}


def test_a_wheel_and_a_git_url_run_beside_another_checks_package(project, source, tmp_path):
    project.commit(OWN_CHECKS)
    venv = str(tmp_path / "venv")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    install = ("--python", program_in(venv, "python"), "install", "--no-compile")
    pip("wheel", "--no-deps", "--wheel-dir", tmp_path, source)

    def ctxscope(*words):
        command = [program_in(venv, "ctxscope"), *words, "--json"]
        output = subprocess.check_output(command, cwd=project.root, env=without_checkout(project))
        return json.loads(output)

    for origin in (next(tmp_path.glob("*.whl")), f"git+{source.as_uri()}"):
        pip(*install, origin)
        assert ctxscope("cost")["resident_tokens"] > 0
        assert ctxscope("explain", "markdown")["kind"] == "standard"
        pip(*install[:2], "uninstall", "-y", "ctxscope")


async def test_the_plugin_installs_itself_on_its_first_start(project, source, tmp_path):
    project.commit(OWN_CHECKS)
    for_pip = {name: value for name, value in os.environ.items() if name.startswith("PIP_")}
    parameters = StdioServerParameters(
        command=sys.executable,
        args=["-I", str(source / "mcp_server" / "launch.py")],
        cwd=project.root,
        env=without_checkout(project) | for_pip | {"CLAUDE_PLUGIN_DATA": str(tmp_path / "data")},
    )
    async with Client(parameters, mode="legacy") as client:
        result = await client.call_tool("context_cost", {})
    assert result.structured_content["resident_tokens"] > 0
    assert not (source / ".venv").exists()

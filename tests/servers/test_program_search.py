"""Neither the launcher nor the probe takes a file of the repository for a program on PATH."""

import os
import shlex
import sys

import pytest

from checks.sources.programs import ProgramSearch
from mcp_server.launch import on_path
from tests.support.servers import Mock, configure_user, gaps

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the programs are shell scripts")


def program(path, *words):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\nexec {shlex.join(words)}\n", encoding="utf-8")
    path.chmod(0o755)
    return str(path)


def probed(project, **entry):
    """Whether the mock behind `db-server` in the repository ran, and what was not measured."""
    mock = Mock(project)
    program(project.root / "db-server", sys.executable, *mock.entry()["args"])
    configure_user(project, {"db": entry})
    record = project.record("mcp", "--probe")
    return mock.started is not None, " ".join(gaps(record).values())


@pytest.mark.parametrize("entry", ["", ".", "bin"])
def test_the_launcher_searches_only_absolute_entries(folder, monkeypatch, entry):
    program(folder.root / entry / "ctxscope", "true")
    installed = program(folder.home / "ctxscope", "true")
    monkeypatch.chdir(folder.root)
    monkeypatch.setenv("PATH", entry)
    assert on_path("ctxscope") is None
    monkeypatch.setenv("PATH", os.pathsep.join((entry, str(folder.home))))
    assert on_path("ctxscope") == installed


@pytest.mark.parametrize("search_path", ["", ".", ".:${PATH}"])
def test_the_probe_searches_only_absolute_entries(project, search_path):
    has_run, reasons = probed(project, command="db-server", env={"PATH": search_path})
    assert not has_run
    assert "its command was not found" in reasons


def test_a_command_that_is_spelled_as_a_relative_path_still_starts(project):
    assert probed(project, command="./db-server")[0]


def test_on_windows_a_suffix_is_added_and_the_child_spares_its_directory(folder):
    program(folder.root / "npx.cmd", "true")
    program(folder.home / "npx", "true")
    installed = program(folder.home / "npx.cmd", "true")
    search = ProgramSearch({"Path": f".{os.pathsep}{folder.home}"}, is_windows=True)
    assert search.find("npx", folder.root) == search.find("npx.cmd", folder.root) == installed
    assert search.variables == {"PATH": str(folder.home), "NODEFAULTCURRENTDIRECTORYINEXEPATH": "1"}

"""Paths in transcripts and settings compare as the platform compares them."""

import json
import sys
import unicodedata
from dataclasses import replace

import pytest

from checks.clients.claude.permissions import read_denial
from checks.clients.claude.transcripts import latest_snapshot, project_sessions
from checks.core.paths import PathStyle
from checks.sessions.attribution import Attribution
from checks.sources.repository import Repository
from tests.support.project import Project
from tests.support.servers import by_name, install_plugin
from tests.support.transcripts import Transcript

DECOMPOSED = unicodedata.normalize("NFD", "café")
SPELLINGS = {
    "win32": lambda path: str(path).replace("/", "\\").upper(),
    "darwin": lambda path: unicodedata.normalize("NFC", str(path)),
}


@pytest.mark.parametrize(
    ("platform", "path", "base", "below"),
    [
        ("win32", r"c:\work\APP\Src\a.py", r"C:\Work\app", "Src/a.py"),
        ("win32", "/c/work/app/a.py", r"C:\work\app", "a.py"),
        ("win32", r"\\?\C:\work\app", "C:/work/app/", ""),
        ("win32", r"\\?\UNC\host\share\a.py", r"\\HOST\share", "a.py"),
        ("win32", r"D:\other/C:/work/a.py", r"C:\work", "a.py"),
        ("win32", r"C:\a.py", "c:\\", "a.py"),
        ("win32", r"D:\work\a.py", r"C:\work", None),
        ("win32", r"C:\work\app2\a.py", r"C:\work\app", None),
        ("win32", r"C:\work\..\a.py", r"C:\work", None),
        ("darwin", f"/Users/{DECOMPOSED}/a.py", "/users/café", "a.py"),
        ("darwin", "/a\\b", "/a", None),
        ("linux", f"/{DECOMPOSED}/a.py", "/café", None),
        ("linux", "/Work/a.py", "/work", None),
        ("linux", "/c/a.py", "/", "c/a.py"),
    ],
)
def test_a_path_lies_below_another_as_on_its_platform(platform, path, base, below):
    assert PathStyle(platform).relative(path, base) == below


class Elsewhere(Project):
    """A project on another platform, whose client spells the project's paths otherwise."""

    def __init__(self, base, platform, spelling):
        super().__init__(base, DECOMPOSED)
        self.platform, self.spell, self.is_same = platform, SPELLINGS[spelling], platform != "linux"

    def environment(self, **variables):
        return replace(super().environment(**variables), platform=self.platform)


@pytest.fixture(params=["win32 win32", "darwin darwin", "linux win32", "linux darwin"])
def project(request, tmp_path):
    if sys.platform != "linux":
        pytest.skip("needs a file system that tells every spelling apart")
    return Elsewhere(tmp_path.resolve(), *request.param.split()).init()


def test_a_session_is_found_by_its_folder_and_directory(project):
    Transcript(project, cwd=project.spell(project.root)).skills("a: One.").reply().save()
    repository = project.open()
    directories = [session.cwd for session in project_sessions(repository).sessions]
    assert directories == [project.root] * project.is_same
    assert bool(latest_snapshot(repository, started_in=project.root)) == project.is_same


def test_a_path_in_a_tool_call_means_the_tracked_file(project):
    project.commit({"docs/Guide.md": "One.", "old/Guide.md": "Two."})
    attribution = Attribution(project.open(), (project.root,))
    named = [(project.spell(project.root / "docs/Guide.md"), None, True)]
    assert attribution.files(named) == (("docs/Guide.md", True),) * project.is_same


def test_the_state_of_the_project_is_found_by_its_key(project):
    state = {project.spell(project.root): {"mcpServers": {"db": {"command": "db"}}}}
    project.write_home({".claude.json": json.dumps({"projects": state})})
    assert ("db" in by_name(project.record("mcp"))) == project.is_same


def test_a_plugin_is_found_by_its_project_path(project):
    install_plugin(project, "kit", {"mcpServers": {"db": {"command": "db"}}})
    index = project.home / ".claude/plugins/installed_plugins.json"
    data = json.loads(index.read_bytes())
    data["plugins"]["kit@market"][0]["projectPath"] = project.spell(project.root)
    index.write_text(json.dumps(data), encoding="utf-8")
    project.write_home({".claude/settings.json": '{"enabledPlugins": {"kit@market": true}}'})
    assert bool(project.record("mcp")["servers"]) == project.is_same


def test_a_deny_rule_names_a_windows_drive_as_a_folder(folder):
    folder.write({".claude/settings.json": '{"permissions": {"deny": ["Read(//c/keys/**)"]}}'})
    is_denied = read_denial(Repository(".", replace(folder.environment(), platform="win32")))
    assert (is_denied(r"C:\Keys\a.md"), is_denied(r"D:\keys\a.md")) == (True, False)

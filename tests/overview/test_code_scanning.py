"""What GitHub needs of annotations and SARIF."""

import json

import pytest

from mcp_server.formats import sarif
from tests.support.project import Project

DEAD = "See [the plan](docs/plan.md).\n"


@pytest.mark.parametrize(
    ("origin", "in_actions", "path"),
    [
        (None, False, "CLAUDE.md"),
        (None, True, "vendor/app/CLAUDE.md"),
        ("https://github.com/acme/other-app", True, "vendor/app/CLAUDE.md"),
        ("https://github.com/Acme/app.git", True, "CLAUDE.md"),
    ],
)
def test_paths_start_at_the_root_of_the_workflows_repository(tmp_path, origin, in_actions, path):
    project = Project(tmp_path.resolve(), "workspace/vendor/app").init()
    project.commit({"CLAUDE.md": DEAD})
    if origin:
        project.git("remote", "add", "origin", origin)
    if in_actions:
        project.variables["GITHUB_WORKSPACE"] = str(tmp_path / "workspace")
        project.variables["GITHUB_REPOSITORY"] = "acme/app"
    assert f"::error file={path},line=1," in project.cli("refs", "--format=github").stdout
    (result,) = project.cli("refs", "--format=sarif").record["runs"][0]["results"]
    assert result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == path


def test_sarif_is_cut_to_the_limit_with_new_findings_first_and_says_so(project, monkeypatch):
    project.commit({"CLAUDE.md": "[a](a.md)\n[b](b.md)\n[c](c.md)\n"})
    project.git("switch", "-qc", "topic")
    project.commit({"z/CLAUDE.md": DEAD})
    monkeypatch.setattr(sarif, "MAX_RESULTS", 2)
    result = project.cli("check", "--base=main", "--format=sarif")
    (run,) = json.loads(result.stdout)["runs"]
    assert [row["baselineState"] for row in run["results"]] == ["new", "unchanged"]
    assert run["properties"]["resultsLeftOut"] == 2
    notice = run["invocations"][0]["toolExecutionNotifications"][0]
    assert "2 findings left out" in notice["message"]["text"]

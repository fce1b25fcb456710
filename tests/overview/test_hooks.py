"""The pre-commit hook and the GitHub Action."""

import json
import re
import shlex
import shutil
import subprocess

import pytest

from checks.sources.yaml import parse_yaml
from tests.support.project import CHECKOUT, COMMAND

ACTION = parse_yaml((CHECKOUT / "action.yml").read_text(encoding="utf-8")).plain()
DEAD = "See [the plan](docs/plan.md).\n"


def run_check_step(project, **inputs):
    """As the runner would: the step's script, with the inputs put into its variables."""
    bash = shutil.which("bash") or pytest.skip("bash is not on PATH")
    step = ACTION["runs"]["steps"][-1]
    program = project.base / "ctxscope"
    program.write_text(f'#!/bin/sh\nexec {shlex.join(COMMAND)} "$@"\n')
    program.chmod(0o755)
    given = {name: spec["default"] for name, spec in ACTION["inputs"].items()} | {"base": ""}
    given |= {name.replace("_", "-"): value for name, value in inputs.items()}
    values = {f"${{{{ inputs.{name} }}}}": value for name, value in given.items()}
    values["${{ steps.install.outputs.program }}"] = str(program)
    files = {name: project.base / name for name in ("GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY")}
    for path in files.values():
        path.write_text("")
    variables = {name: values[expression] for name, expression in step["env"].items()}
    done = subprocess.run(
        [bash, "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]],
        cwd=project.root,
        env=project.variables | variables | {name: str(path) for name, path in files.items()},
        capture_output=True,
        encoding="utf-8",
        timeout=120,
        check=False,
    )
    return done, *(path.read_text(encoding="utf-8") for path in files.values())


def test_the_action_annotates_summarises_writes_sarif_and_fails(project):
    project.commit({"CLAUDE.md": "Fine.\n"})
    project.git("switch", "-qc", "feature")
    project.commit({"CLAUDE.md": DEAD})
    done, outputs, summary = run_check_step(project, base="main", sarif_file="my report.sarif")
    assert (done.returncode, outputs) == (2, "exit-code=2\n")
    assert "::error file=CLAUDE.md,line=1,title=broken-link (P1%2C new)::" in done.stdout
    assert "docs/plan.md" in summary
    log = json.loads((project.root / "my report.sarif").read_text(encoding="utf-8"))
    assert log["runs"][0]["results"][0]["baselineState"] == "new"


def test_the_action_passes_an_old_finding_with_only_new(project):
    project.commit({"-app/CLAUDE.md": DEAD})
    inputs = {"path": "-app", "base": "main", "only_new": "true", "summary": "false"}
    done, outputs, summary = run_check_step(project, **inputs)
    assert (done.returncode, outputs, summary) == (0, "exit-code=0\n", "")


def test_inputs_reach_the_shell_only_as_data(project):
    assert not any("${{" in step.get("run", "") for step in ACTION["runs"]["steps"])
    project.commit()
    done, outputs, _ = run_check_step(project, base='$(touch ran)"; touch ran; "')
    assert (done.returncode, outputs) == (1, "exit-code=1\n")
    assert "names no commit" in done.stderr
    assert not (project.root / "ran").exists()


def test_actionlint_accepts_the_manual_s_workflows(project):
    actionlint = shutil.which("actionlint") or pytest.skip("actionlint is not on PATH")
    manual = (CHECKOUT / "docs/ci.md").read_text(encoding="utf-8")
    workflows = re.findall(r"```yaml\n(name: .*?)```", manual, re.DOTALL)
    assert workflows
    project.write({"action.yml": (CHECKOUT / "action.yml").read_bytes()})
    for number, text in enumerate(workflows):
        # As a local action, its inputs and outputs are checked too.
        local = re.sub(r"OWNER/ctxscope@\S+", "./", text)
        project.write({f".github/workflows/{number}.yml": local})
    done = subprocess.run([actionlint], cwd=project.root, capture_output=True, check=False)
    assert done.returncode == 0, done.stdout


def test_the_pre_commit_hook_catches_a_commit_that_only_deletes(project):
    (hook,) = parse_yaml((CHECKOUT / ".pre-commit-hooks.yaml").read_text(encoding="utf-8")).plain()
    program, *arguments = shlex.split(hook["entry"])
    assert (program, hook["always_run"], hook["pass_filenames"]) == ("ctxscope", True, False)
    project.commit({"CLAUDE.md": DEAD, "docs/plan.md": "The plan.\n"})
    assert project.cli(*arguments).code == 0
    project.git("rm", "-q", "docs/plan.md")
    assert project.cli(*arguments).code == 2

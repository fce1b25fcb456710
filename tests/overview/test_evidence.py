"""A gate passes only on what was checked, however the repository was checked out."""

import os
import shlex
import shutil
import subprocess

import pytest

from tests.support.checkouts import cloned, links_as_text, sparse
from tests.support.project import Project, rules_of

BASELINE = ".ctxscope-baseline.json"
BUDGET = {".ctxscope.yaml": "budget:\n  max_resident_tokens: 100\n"}
LONG = "Keep each function short and name it for what it does.\n" * 30
SKILL = "---\ndescription: Ships a build to production.\n---\nRun it.\n"
DEAD = "See [the plan](plan.md).\n"

needs_root = pytest.mark.skipif(os.name == "nt" or os.geteuid() != 0, reason="chown needs root")


def verdict(project, *arguments):
    """Everything that a gate's result rests on."""
    result = project.cli("check", "--repo-only", "--json", *arguments)
    record = result.record
    findings = [(found["fingerprint"], found["gates"]) for found in record["findings"]]
    return result.code, findings, record["budget"], record["change"], record["not_measured"]


def with_stale_path(project):
    """Only the history of `CLAUDE.md` proves the path stale."""
    project.commit(
        {"CLAUDE.md": "Routes are in `web/routes.ts`.\n", "web/routes.ts": "export {}\n"}
    )
    project.git("rm", "-q", "web/routes.ts")
    project.commit({"CLAUDE.md": "Routes are in `web/routes.ts`.\n\nBe brief.\n"})
    project.commit({"CLAUDE.md": "Routes are in `web/routes.ts`.\n\nBe very brief.\n"})
    return project


def given_away(project):
    for path in (project.root, project.root / ".git"):
        os.chown(path, 12345, 12345)
    return project


def assert_refused(result, remedy):
    assert (result.code, result.record["outcome"]) == (1, "refused")
    assert remedy in result.record["reason"]


@needs_root
@pytest.mark.parametrize("command", ["check", "refs", "drift"])
def test_no_gate_passes_on_another_users_checkout(project, command):
    with_stale_path(project).write({"api/CLAUDE.md": DEAD})
    result = given_away(project).cli(command, "--json")
    assert_refused(result, "safe.directory")
    assert "Git cannot read the repository" in result.record["headline"]


@needs_root
def test_the_remedy_for_another_users_checkout_works_as_written(project):
    reason = given_away(with_stale_path(project)).record("check")["reason"]
    remedy = reason.split("`")[1]
    subprocess.run(["sh", "-c", remedy], cwd=project.root, env=project.variables, check=True)
    assert rules_of(project.record("check")) == ["stale-path"]


@needs_root
def test_a_safe_directory_is_obeyed_wherever_a_container_sets_it(project):
    given_away(with_stale_path(project)).write_home({"ci": "[safe]\ndirectory = *\n"})
    file = str(project.home / "ci")
    for variables in (
        {"GIT_CONFIG_GLOBAL": file},
        {"GIT_CONFIG_SYSTEM": file, "GIT_CONFIG_NOSYSTEM": "0"},
        {"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": "safe.directory", "GIT_CONFIG_VALUE_0": "*"},
        {"GIT_CONFIG_PARAMETERS": f"'color.ui'='always' 'safe.directory'='{project.root}'"},
    ):
        assert rules_of(project.record("refs", **variables)) == ["stale-path"], variables


def test_a_git_that_ignores_the_guards_is_refused_before_it_reads_a_file(project):
    project.commit({"CLAUDE.md": "Be brief.\n"})
    log, git = project.home / "log", shlex.quote(shutil.which("git"))
    script = f'#!/bin/sh\necho "$2" >> "{log}"\nunset GIT_CONFIG_COUNT\nexec {git} "$@"\n'
    project.write_home({"bin/git": script})
    (project.home / "bin/git").chmod(0o755)
    assert_refused(project.cli("--json", PATH=str(project.home / "bin")), "older than 2.31")
    assert log.read_text().split() == ["config"]


def test_a_checkout_without_git_installed_has_no_verdict(project):
    project.commit({"CLAUDE.md": "Be brief.\n"})
    assert_refused(project.cli("--json", PATH=str(project.home)), "Install git")


def test_a_clone_with_nothing_checked_out_has_no_verdict(project):
    project.commit({"CLAUDE.md": DEAD})
    assert_refused(cloned(project, "--no-checkout").cli("--json"), "git checkout")


def test_gits_own_directories_are_refused(project):
    project.commit({"CLAUDE.md": "Be brief.\n"})
    for path in (cloned(project, "--bare").root, ".git", ".git/objects"):
        assert_refused(project.cli("check", path, "--json"), "working tree")


def test_no_format_says_passed_while_git_refuses(project):
    project.commit({"CLAUDE.md": "Be brief.\n"})
    project.write({".git/index": "damaged"})
    for form, sign in {
        "markdown": "ctxscope: ⚠️ incomplete",
        "html": ">Incomplete<",
        "github": "::error title=ctxscope has no verdict",
        "sarif": '"executionSuccessful": false',
        "text": "There is no verdict",
    }.items():
        result = project.cli("check", "--format", form)
        assert result.code == 1 and sign in result.stdout, form


def test_while_git_refuses_there_is_no_verdict_but_an_audit_without_a_gate_still_runs(project):
    project.commit({"CLAUDE.md": DEAD})
    project.write({".git/index": "damaged"})
    for command, code in (("check", 1), ("cost", 0)):
        result = project.cli(command, "--json")
        assert result.code == code
        assert "went unchecked" in result.record["headline"]


def test_a_shallow_clone_and_a_plain_folder_pass_and_say_what_is_unproved(project):
    shallow = cloned(with_stale_path(project), "--depth=1")
    plain = Project(project.base, "plain").write({"CLAUDE.md": "See `web/routes.ts`.\n"})
    for checkout, where in ((shallow, "in a shallow clone"), (plain, "without git")):
        result = checkout.cli("--json")
        assert result.code == 0
        assert result.record["headline"].endswith(f"could not be proved {where}.")


def test_a_blobless_clone_says_how_to_fetch_what_would_prove_a_path_stale(project):
    clone = cloned(with_stale_path(project), "--filter=blob:none")
    result = clone.cli("--json")
    assert_refused(result, "git fetch --refetch --no-filter")
    assert "could not be proved" in result.record["headline"]
    clone.git(*result.record["reason"].split("`")[1].split()[1:])
    assert rules_of(clone.record()) == ["stale-path"]


def test_a_blobless_clone_passes_when_no_gate_needs_its_history(project):
    project.commit({"CLAUDE.md": "Routes are in `web/routes.ts`.\n", "web/routes.ts": ""})
    assert cloned(project, "--filter=blob:none").cli().code == 0
    with_stale_path(project).commit({".ctxscope.yaml": "gate: {refs: false}\n"})
    assert cloned(project, "--filter=blob:none", name="later").cli().code == 0


@pytest.fixture
def varied(project):
    """Context of every kind, most of it below the root, with a branch that adds to it."""
    project.link("CLAUDE.md", "AGENTS.md").link(".claude/skills", "../skills")
    project.link(".claude/rules/shared.md", "../../docs/rule.md")
    project.commit(
        {
            **BUDGET,
            "AGENTS.md": "@docs/style.md\n\n[How](.claude/skills/ship), [why](CLAUDE.md#gone).\n",
            "docs/style.md": f"@more.md\n\n[Built](out.md) from `web/routes.ts`.\n\n{DEAD}",
            "docs/more.md": "Be brief.\n",
            "docs/rule.md": "Use transactions.\n",
            "docs/.gitignore": "out.md\n",
            "skills/ship/SKILL.md": SKILL,
            "web/routes.ts": "export {}\n",
            "CONTEXT.yaml": "ktext: 1\n",
        }
    )
    project.git("switch", "-qc", "topic")
    project.git("rm", "-q", "web/routes.ts")
    project.commit({"docs/more.md": LONG})
    return project


def test_every_kind_of_checkout_gives_the_same_verdict(varied):
    expected = verdict(varied, "--base", "main")
    rules = set(rules_of(varied.record("check")))
    assert {"resident-over-budget", "broken-anchor", "broken-link", "stale-path"} <= rules
    assert verdict(links_as_text(varied), "--base", "main") == expected
    for options in (["--cone"], ["--cone", "--sparse-index"], ["--no-cone", "/nothing"]):
        varied.git("sparse-checkout", "set", *options)
        assert "docs/style.md" in varied.open().listing.absent
        assert verdict(varied, "--base", "main") == expected, options


def test_a_file_marked_skip_worktree_is_read_from_disk_while_it_is_there(project):
    project.commit({"CLAUDE.md": DEAD})
    project.git("update-index", "--skip-worktree", "CLAUDE.md")
    assert project.write({"CLAUDE.md": "Be brief.\n"}).cli().code == 0
    (project.root / "CLAUDE.md").unlink()
    assert rules_of(project.record()) == ["broken-link"]


def test_cost_counts_what_a_sparse_checkout_loads_and_says_what_it_leaves_out(project):
    project.commit({"CLAUDE.md": "@docs/style.md\n", "docs/style.md": LONG})
    record = sparse(project, "/CLAUDE.md").record("cost")
    assert [item["path"] for item in record["items"]] == ["CLAUDE.md"]
    assert record["findings"] == []
    assert record["headline"].endswith("This checkout leaves out 1 file of context.")


def test_a_baseline_that_is_left_out_is_read_and_keeps_its_entries(project):
    project.commit({"docs/CLAUDE.md": DEAD})
    project.cli("--write-baseline")
    project.commit()
    recorded = (project.root / BASELINE).read_text()
    assert sparse(project).record()["baseline"]["hidden"] == 1
    project.cli("--write-baseline")
    assert (project.root / BASELINE).read_text() == recorded


@pytest.mark.parametrize(
    "left_out",
    ["CLAUDE.md", "style.md", ".claude/rules/db.md", ".claude/skills/ship/SKILL.md", *BUDGET],
)
def test_nothing_passes_on_a_file_that_is_neither_checked_out_nor_fetched(project, left_out):
    files = {
        "CLAUDE.md": "@style.md\n",
        "style.md": "Be brief.\n",
        ".claude/rules/db.md": "Lock.\n",
    }
    project.commit(files | BUDGET | {".claude/skills/ship/SKILL.md": SKILL})
    clone = sparse(cloned(project, "--filter=blob:none", "--no-checkout"), "/*", f"!/{left_out}")
    clone.git("checkout", "-q")
    result = clone.cli("--json")
    assert_refused(result, "git sparse-checkout disable")
    assert left_out in result.record["reason"]


def test_the_template_gate_does_not_pass_on_templates_that_are_left_out(project):
    project.commit({"tooling/web/seeds/.claude/context/index.md": "# Context\n"})
    assert_refused(sparse(project).cli("folders", "--templates", "--json"), "sparse-checkout")


def test_writing_the_baseline_keeps_what_could_not_be_seen(project):
    with_stale_path(project).commit({"docs/CLAUDE.md": DEAD})
    project.cli("--write-baseline")
    project.commit()
    recorded = (project.root / BASELINE).read_text()
    assert "stale-path" in recorded and "broken-link" in recorded
    blobless = cloned(project, "--filter=blob:none")
    unfetched = cloned(project, "--filter=blob:none", "--sparse", name="sparse")
    for checkout in (blobless, unfetched, project.write({".git/index": "damaged"})):
        assert checkout.cli("--write-baseline").code == 1
        assert (checkout.root / BASELINE).read_text() == recorded


def test_links_checked_out_as_text_make_one_finding_whose_fix_works(varied):
    before = varied.record("cost")
    record = links_as_text(varied).record("cost")
    assert [item["path"] for item in record["items"] if item["loads"] == "start"] == [
        "CLAUDE.md",
        ".claude/rules/shared.md",
    ]
    assert record["resident_tokens"] < 30
    [finding] = [found for found in record["findings"] if found not in before["findings"]]
    assert (finding["rule"], finding["gates"]) == ("link-checked-out-as-text", False)
    fix = finding["fix"].split("`")[1]
    subprocess.run(["sh", "-c", fix], cwd=varied.root, env=varied.variables, check=True)
    assert varied.record("cost")["items"] == before["items"]


def test_no_fix_edits_a_link_that_is_text(project):
    project.link("CLAUDE.md", "CONTRIBUTING.md")
    project.commit({"CONTRIBUTING.md": "Sign your commits.\n", "AGENTS.md": "Be brief.\n"})
    fixes = {found["rule"]: found["fix"] for found in links_as_text(project).record()["findings"]}
    assert fixes.keys() == {"link-checked-out-as-text", "hidden-agents-md"}
    assert fixes["hidden-agents-md"].startswith("Create .claude/CLAUDE.md")


def test_a_text_link_is_followed_no_further_than_a_real_one(project):
    project.write_home({"notes.md": "See [private](private.md).\n"})
    project.link("CLAUDE.md", "../home/notes.md").link("docs/AGENTS.md", "../.env")
    project.link("a/AGENTS.md", "../b/AGENTS.md").link("b/AGENTS.md", "../a/AGENTS.md")
    project.commit({".env": "See [private](private.md).\n"})
    expected = verdict(project)
    assert verdict(links_as_text(project))[:3] == expected[:3]
    for command in ("check", "refs", "markdown"):
        assert "private" not in project.cli(command, "--json").stdout


def test_a_file_that_replaces_a_link_is_read_as_a_file(project):
    project.link("CLAUDE.md", "AGENTS.md").commit({"AGENTS.md": "Be brief.\n"})
    (project.root / "CLAUDE.md").unlink()
    assert rules_of(project.write({"CLAUDE.md": f"@AGENTS.md\n\n{DEAD}"}).record()) == [
        "broken-link"
    ]


def test_an_import_from_a_submodule_is_not_called_missing(project):
    shared = Project(project.base, "shared").init()
    shared.commit({"AGENTS.md": "Be brief.\n"})
    project.git("-c", "protocol.file.allow=always", "submodule", "-q", "add", shared.root, "shared")
    project.commit({"CLAUDE.md": "@shared/AGENTS.md\n"})
    clone = cloned(project)
    assert project.record("--repo-only")["findings"] == []
    assert clone.record("--repo-only")["findings"] == clone.record("cost")["findings"] == []
    project.write({"CLAUDE.md": "@shared/gone.md\n"})
    assert "missing-import" in rules_of(project.record("cost"))


def test_a_document_that_cannot_be_read_is_not_taken_for_mended(project):
    project.commit({"CLAUDE.md": DEAD, "api/CLAUDE.md": "See [the routes](routes.md).\n"})
    project.cli("--write-baseline")
    project.commit()
    project.write({"CLAUDE.md": f"{DEAD}\0\n", "api/CLAUDE.md": "Mended.\n"})
    record = project.record("--base", "main")
    assert record["headline"].endswith("1 document could not be read.")
    assert [(f["rule"], f["line"]) for f in record["findings"]] == [("misread-encoding", 2)]
    assert (record["baseline"]["fixed"], record["change"]["fixed_findings"]) == (1, 1)
    project.cli("--write-baseline")
    stored = (project.root / BASELINE).read_text(encoding="utf-8")
    assert ("plan.md" in stored, "routes.md" in stored) == (True, False)

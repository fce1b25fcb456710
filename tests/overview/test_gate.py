"""What gates, and what a baseline or a base changes about that."""

import json

import pytest

from checks.core.config import BASELINE_FILE
from tests.support.project import Project, rules_of

OLD = "# Demo\n\nRead [the guide](docs/gone.md) first.\n"
LARGE = "Every endpoint has its own long description here.\n" * 200
BUDGET = "budget:\n  max_resident_tokens: 100000\n  max_growth_tokens: 500\n"


def gating(record):
    return [(found["rule"], found["target"]) for found in record["findings"] if found["gates"]]


def novelty(record):
    return {(found["path"], found["line"]): found["new"] for found in record["findings"]}


@pytest.fixture
def branch(project):
    """A branch off a main that has one dead link."""
    project.commit({"CLAUDE.md": OLD, "docs/api.md": LARGE, ".ctxscope.yaml": BUDGET})
    project.git("switch", "-qc", "feature")
    return project


def test_the_whole_story(project):
    project.commit({"CLAUDE.md": OLD, "docs/api.md": LARGE, ".ctxscope.yaml": BUDGET})
    old = project.spawn("--json")
    assert (old.code, gating(old.record)) == (2, [("broken-link", "docs/gone.md")])

    assert project.cli("--write-baseline").code == 0
    project.commit()
    adopted = project.cli()
    assert adopted.code == 0
    assert "The baseline hides 1 finding." in adopted.stdout

    project.git("switch", "-qc", "feature")
    project.commit({"CLAUDE.md": f"@docs/api.md\n\n{OLD}"})
    unjudged = project.cli()
    assert (unjudged.code, "the growth budget: it needs --base" in unjudged.stdout) == (0, True)
    grown = project.cli("--base", "main", "--json")
    assert (grown.code, gating(grown.record)) == (2, [("growth-over-budget", "max_growth_tokens")])
    assert grown.record["findings"][0]["line"] == 3
    change = grown.record["change"]
    assert [file["path"] for file in change["files"]] == ["docs/api.md", "CLAUDE.md"]
    assert change["files"][0]["before"] == 0
    assert change["growth"] == sum(file["change"] for file in change["files"]) > 500

    project.commit({"CLAUDE.md": f"See [the plan](docs/plan.md).\n\n{OLD}"})
    broken = project.cli("--base", "main", "--json")
    assert (broken.code, gating(broken.record)) == (2, [("broken-link", "docs/plan.md")])
    assert novelty(broken.record) == {("CLAUDE.md", 1): True}
    assert broken.record["baseline"]["hidden"] == 1


def test_a_budget_met_exactly_passes_and_no_baseline_hides_an_overrun(project):
    project.commit({"CLAUDE.md": LARGE})
    used = project.record("--repo-only")["budget"]["tokens"]
    project.write({".ctxscope.yaml": f"budget:\n  max_resident_tokens: {used}\n"})
    assert project.cli().code == 0
    project.write({".ctxscope.yaml": f"budget:\n  max_resident_tokens: {used - 1}\n"})
    assert project.cli("--write-baseline").code == 2
    assert rules_of(project.record()) == ["resident-over-budget"]


def test_growth_equal_to_its_budget_passes(branch):
    branch.write({"CLAUDE.md": "Short.\n@docs/api.md\n"})
    growth = branch.record("--base", "main")["change"]["growth"]
    for limit, code in ((growth, 0), (growth - 1, 2)):
        branch.write({".ctxscope.yaml": f"budget: {{max_growth_tokens: {limit}}}\n"})
        assert branch.cli("--base", "main").code == code


def test_an_old_finding_gates_with_a_base_unless_only_new_ones_should(branch):
    assert branch.cli("--base", "main").code == 2
    assert branch.cli("--base", "main", "--only-new").code == 0
    branch.write({"CLAUDE.md": OLD + "[Another](docs/other.md)\n"})
    record = branch.record("--base", "main", "--only-new")
    assert gating(record) == [("broken-link", "docs/other.md")]
    assert "needs --base" in branch.cli("--only-new").stderr


def test_later_commits_on_the_base_branch_are_not_this_branch_s(branch):
    branch.git("switch", "-q", "main")
    branch.commit({"CLAUDE.md": "@docs/api.md\n"})
    branch.git("switch", "-q", "feature")
    change = branch.record("--base", "main")["change"]
    assert (change["growth"], change["new_findings"], change["files"]) == (0, 0, [])


def test_deleting_a_target_makes_a_new_finding_in_an_untouched_file(project):
    project.commit({"CLAUDE.md": "Run `scripts/build.sh`.\n", "scripts/build.sh": "make\n"})
    project.git("switch", "-qc", "feature")
    project.git("rm", "-q", "scripts/build.sh")
    project.commit()
    assert novelty(project.record("--base", "main")) == {("CLAUDE.md", 1): True}
    project.git("branch", "later")
    assert novelty(project.record("--base", "later")) == {("CLAUDE.md", 1): False}


def test_of_two_alike_the_added_one_is_new_and_a_mended_one_is_counted(branch):
    branch.write({"CLAUDE.md": f"Again [here](docs/gone.md).\n{OLD}"})
    expected = {("CLAUDE.md", 1): True, ("CLAUDE.md", 4): False}
    assert novelty(branch.record("--base", "main")) == expected
    branch.write({"CLAUDE.md": "# Demo\n"})
    change = branch.record("--base", "main")["change"]
    assert (change["new_findings"], change["fixed_findings"]) == (0, 1)
    assert change["growth"] < 0


@pytest.mark.parametrize("state", ["committed", "staged", "unstaged"])
def test_a_moved_file_keeps_its_findings_old_and_its_tokens(project, state):
    project.commit({".claude/rules/a.md": OLD})
    project.git("switch", "-qc", "feature")
    (project.root / ".claude/rules/a.md").rename(project.root / ".claude/rules/año.md")
    if state != "unstaged":
        project.git("add", "-A")
    if state == "committed":
        project.commit()
    record = project.record("--base", "main")
    assert novelty(record) == {(".claude/rules/año.md", 3): False}
    assert record["change"]["files"] == []


def test_an_old_ban_hit_in_a_changed_file_is_neither_new_nor_unbaselined(project):
    standard = "---\ntitle: Docs\ndescription: Docs\n---\n## Scope\n\nCovers `docs/`.\n"
    project.commit({"standards/docs.md": standard, "docs/a.md": "It is robust.\n"})
    project.cli("--write-baseline")
    project.git("switch", "-qc", "feature")
    project.commit({"docs/a.md": "It is robust.\n\nIt is seamless.\n"})
    expected = {("docs/a.md", 1): False, ("docs/a.md", 3): True}
    assert novelty(project.record("--base", "main", "--no-baseline")) == expected
    assert gating(project.record()) == [("banned-word", "seamless")]


def test_a_check_with_a_base_writes_nothing(branch):
    branch.write({"CLAUDE.md": OLD + "More.\n", ".ctxscope.yaml": "drift: {history: true}\n"})

    def state():
        return {path: path.lstat().st_mtime_ns for path in branch.base.rglob("*")}

    before = state()
    assert branch.cli("--base", "main").code == branch.cli().code == 2
    assert state() == before


def test_a_base_that_cannot_be_found_is_refused(branch):
    branch.commit({"a.md": "a"})
    source = branch.root.as_uri()
    branch.git("clone", "-q", "--depth=1", "--no-single-branch", source, branch.base / "shallow")
    shallow = Project(branch.base, "shallow").cli("--base", "origin/main")
    assert (shallow.code, shallow.stdout) == (1, "")
    assert "too shallow" in shallow.stderr
    for ref in ("nowhere", "--output=x", ""):
        assert branch.record(f"--base={ref}")["outcome"] == "refused"
    assert "not a git repository" in Project(branch.base, "plain").cli("--base", "main").stderr


def test_growth_is_unknown_when_the_clone_lacks_a_resident_file(branch):
    name = branch.git("rev-parse", "main:CLAUDE.md")
    branch.commit({"CLAUDE.md": "# New\n"})
    (branch.root / ".git/objects" / name[:2] / name[2:]).unlink()
    assert "lacks CLAUDE.md" in branch.cli("--base", "main").stderr
    (branch.root / ".ctxscope.yaml").unlink()
    record = branch.record("--base", "main")
    assert record["change"]["growth"] is None
    assert record["not_measured"][0]["what"] == "1 file at the merge base"


def test_a_broken_configuration_at_the_base_does_not_matter(project):
    project.commit({"CLAUDE.md": "Fine.\n", ".ctxscope.yaml": "bugdet: 1\n"})
    assert project.cli().code == 1
    project.git("switch", "-qc", "feature")
    project.commit({".ctxscope.yaml": BUDGET})
    assert project.cli("--base", "main").code == 0


class TestBaseline:
    def test_version_1_stays_readable(self, branch):
        digest = "b2dd45bac29aeaea9b87684c0e8f9b7dcabeba74e59bbbbf3ea70bbf32758969"
        entry = {"audit": "refs", "rule": "broken-link", "path": "CLAUDE.md", "later": True}
        stored = {"version": 1, "findings": [entry | {"fingerprint": f"sha256:{digest}"}]}
        text = "\ufeff" + json.dumps(stored, indent=1).replace("\n", "\r\n")
        assert branch.write({BASELINE_FILE: text}).cli().code == 0

    def test_a_second_copy_of_a_recorded_finding_gates(self, branch):
        branch.cli("--write-baseline")
        record = branch.write({"CLAUDE.md": OLD + OLD}).record()
        assert (len(gating(record)), record["baseline"]["hidden"]) == (1, 1)
        assert len(gating(branch.record("--no-baseline"))) == 2

    def test_mended_findings_are_counted_and_leave_on_rewriting(self, branch):
        branch.cli("--write-baseline")
        branch.write({"docs/gone.md": "Back.\n"})
        assert branch.record()["baseline"]["fixed"] == 1
        branch.cli("--write-baseline")
        assert json.loads((branch.root / BASELINE_FILE).read_text())["findings"] == []

    def test_the_baseline_is_not_itself_audited(self, project):
        renames = "drift:\n  renames: [{id: a, old: legacy, new: modern}]\n"
        project.commit({".ctxscope.yaml": renames, "legacy/CLAUDE.md": OLD})
        project.cli("--write-baseline")
        project.commit()
        assert "legacy" in (project.root / BASELINE_FILE).read_text()
        assert project.record()["findings"] == []

    def test_a_shallow_clone_does_not_take_an_unproved_finding_for_mended(self, project):
        project.commit({"CLAUDE.md": "Run `scripts/build.sh`.\n", "scripts/build.sh": "make\n"})
        project.git("rm", "-q", "scripts/build.sh")
        project.commit()
        project.cli("--write-baseline")
        project.commit()
        project.git("clone", "-q", "--depth=1", project.root.as_uri(), project.base / "shallow")
        use = Project(project.base, "shallow").record("--write-baseline")["baseline"]
        assert (use["recorded"], use["hidden"], use["fixed"]) == (1, 0, 0)

    def test_a_copy_above_a_recorded_finding_is_the_one_that_gates(self, branch):
        branch.cli("--write-baseline")
        branch.write({"CLAUDE.md": f"Start at [the guide](docs/gone.md).\n\n{OLD}"})
        assert branch.cli().code == 2
        result = branch.cli("--base", "main", "--only-new", "--json")
        assert (result.code, novelty(result.record)) == (2, {("CLAUDE.md", 1): True})
        assert (result.record["baseline"]["hidden"], result.record["baseline"]["fixed"]) == (1, 0)

    def test_a_failed_audit_keeps_its_entries(self, branch, monkeypatch):
        branch.cli("--write-baseline")
        stored = (branch.root / BASELINE_FILE).read_bytes()
        monkeypatch.setattr("checks.references.audit.audit_references", None)
        assert branch.record("--write-baseline")["baseline"]["fixed"] == 0
        assert (branch.root / BASELINE_FILE).read_bytes() == stored

    @pytest.mark.parametrize(
        ("stored", "cause"),
        [
            ('{"version": 2, "entries": {}}', "Upgrade ctxscope"),
            ('{"version": 1,\n<<<<<<< HEAD\n', f"{BASELINE_FILE}:2: invalid JSON"),
            ("", "invalid JSON"),
            ("[]", "no 'version' number"),
            ('{"version": true, "findings": []}', "no 'version' number"),
            ('{"version": 1}', "no 'findings' list"),
            ('{"version": 1, "findings": [{"rule": "x"}]}', "finding 1 should be"),
        ],
    )
    def test_a_newer_or_damaged_one_is_refused_and_kept(self, project, stored, cause):
        project.write({BASELINE_FILE: stored})
        for flags in ((), ("--write-baseline",)):
            refused = project.cli(*flags)
            assert (refused.code, cause in refused.stderr) == (1, True)
        assert (project.root / BASELINE_FILE).read_text() == stored

"""What the scorer counts as found, and its run of the real command."""

import sys
from dataclasses import replace

import pytest

from benchmarks.corpus.git import git_text
from benchmarks.corpus.rows import Row
from benchmarks.corpus.scorer import LEADS_READ, Audit, score, scratch_clone, table, tier_of

PLACE = {"repo": "symfony/ai", "commit": "", "fixed_in": "", "file": "CLAUDE.md", "line": 2}
LABELS = {"evidence": "gone", "verdict": "confirmed", "category": "removed"}
ROW = Row(**PLACE, **LABELS, target="src/a.py", kind="path", language="PHP", written_in="en")


def result(**changes):
    return {"path": "CLAUDE.md", "line": 2, "target": "src/a.py", "gates": True} | changes


@pytest.mark.parametrize(
    ("ours", "theirs", "tier"),
    [
        ("src/a.py", "src/a.py", "gating"),
        ("./src/api/", "src/api", "gating"),
        ("npm run lint", "lint", "gating"),
        ("22", "22 tools", "gating"),
        ("src/a.py", None, "gating"),
        ("src/a.py", "src/b.py", None),
        ("data.py", "a.py", None),
        ("make test-all", "test", None),
        ("2", "22 tools", None),
    ],
)
def test_a_finding_must_be_about_the_rows_token(ours, theirs, tier):
    assert tier_of(replace(ROW, target=ours), {"findings": [result(target=theirs)]}) == tier


@pytest.mark.parametrize("elsewhere", [{"line": 3}, {"path": "AGENTS.md"}])
def test_a_finding_must_be_on_the_rows_line(elsewhere):
    assert tier_of(ROW, {"findings": [result(**elsewhere)]}) is None


def test_the_strongest_tier_counts():
    advisory, leads = result(gates=False), [result()]
    assert tier_of(ROW, {"findings": [advisory, result()], "leads": leads}) == "gating"
    assert tier_of(ROW, {"findings": [advisory], "leads": leads}) == "advisory"
    assert tier_of(ROW, {"findings": [], "leads": leads}) == "lead"


def test_only_the_first_leads_count():
    leads = [result(line=9)] * LEADS_READ + [result()]
    assert tier_of(ROW, {"leads": leads}) is None
    assert tier_of(ROW, {"leads": leads[1:]}) == "lead"


def test_the_table_keeps_leads_apart_from_findings():
    tiers = ["gating", "advisory", "lead", None]
    outcomes = {replace(ROW, line=line): tier for line, tier in enumerate(tiers)}
    outcomes[replace(ROW, kind="link", evidence="replaced")] = None
    outcomes[replace(ROW, kind="count", evidence="value")] = None
    assert list(table(outcomes))[2:] == [
        "| tuning | path | 4 | 1 | 1 | 1 | 50% | 75% |",
        "| tuning | link | 1 | 0 | 0 | 0 | 0% | 0% |",
        "| tuning | count | 1 | 0 | 0 | 0 | 0% | 0% |",
        "| tuning | paths, links and commands | 5 | 1 | 1 | 1 | 40% | 60% |",
        "| tuning | of those, not `gone` | 1 | 0 | 0 | 0 | 0% | 0% |",
        "| tuning | all | 6 | 1 | 1 | 1 | 33% | 50% |",
    ]


def test_a_checkout_holds_no_ref_to_the_correction(project):
    wrong = project.commit({"CLAUDE.md": "wrong"})
    project.commit({"CLAUDE.md": "right"})
    project.git("tag", "v1")
    with scratch_clone(project.root) as work:
        Audit().record(work, wrong)
        assert (work / "CLAUDE.md").read_text(encoding="utf-8") == "wrong"
        assert git_text(work, "rev-list", "--all").split() == [wrong]


def test_each_row_is_scored_at_its_own_commit(project):
    healthy = project.commit({"CLAUDE.md": "Rules\nEdit `src/a.py`.\n", "src/a.py": "a = 1"})
    project.git("mv", "src/a.py", "src/b.py")
    stale = project.commit()
    project.commit({"CLAUDE.md": "Rules\nEdit `src/b.py`.\n"})
    project.git("clone", "-q", "--bare", ".", project.base / "clones" / "symfony+ai")
    found, missed = replace(ROW, commit=stale), replace(ROW, commit=healthy)
    without_clone = replace(found, repo="acme/absent")
    outcomes = score([found, missed, without_clone], project.base / "clones", Audit())
    assert outcomes == {found: "gating", missed: None}


def test_a_refusal_is_an_error_and_not_a_miss(project):
    commit = project.commit({".ctxscope.yaml": "no_such_key: 1\n", "CLAUDE.md": "Rules\n"})
    with scratch_clone(project.root) as work, pytest.raises(RuntimeError, match="exited with 1"):
        Audit().record(work, commit)


def test_another_program_is_run_apart_from_this_checkout_and_its_record_is_reused(project):
    commit = project.commit({"CLAUDE.md": "Rules\n"})
    program = project.base / "ctxscope"
    report = "json.dumps({'arguments': sys.argv[1:], 'path': os.environ.get('PYTHONPATH')})"
    program.write_text(f"#!{sys.executable}\nimport json, os, sys\nprint({report})", "utf-8")
    program.chmod(0o755)
    audit = Audit("review", program, project.base / "records")
    with scratch_clone(project.root) as work:
        first = audit.record(work, commit)
        program.unlink()
        assert audit.record(work, commit) == first
    assert first == {"arguments": ["review", "--json"], "path": None}

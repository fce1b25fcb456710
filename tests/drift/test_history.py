import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta
from pathlib import Path

import pytest

from checks.drift.audit import audit_drift
from checks.drift.fingerprint import fingerprint
from checks.drift.history import recording
from checks.drift.report import DriftOptions
from checks.sources.markdown import Document
from checks.sources.yaml import parse_yaml
from tests.support.drift import BRIDGE, config, skill

RUNS = "state/audit-history"
FAULT = config(state_dir="state", renames=[{"old": "alpha", "new": "omega"}]) | {"a.md": "alpha\n"}
# Ends the process, as a kill would, just before its nth change to a directory.
KILLED = """
import os, sys
from mcp_server.cli import main
left = int(sys.argv[1])
def hook(event, arguments):
    global left
    if event in ("os.rename", "os.link", "os.remove") and "repo" in str(arguments[0]):
        if not (left := left - 1):
            os._exit(9)
sys.addaudithook(hook)
sys.exit(main(sys.argv[2:]))
"""


def record(project, *flags):
    return project.record("drift", "--check", "renames", "--record", *flags)


def stored(project, directory=RUNS):
    paths = sorted((project.root / directory).glob("*.json"))
    return {path.name: json.loads(path.read_bytes()) for path in paths}


def proposals(project):
    return sorted((project.root / "state/proposals").rglob("*.md"))


def old_run(day, check=None, total=0):
    """In the format as open-bridge writes it, without a version or a status."""
    data = {
        "ran_at": f"{day}T10:00:00Z",
        "checks": {"renames": check} if check else {},
        "totals": {"p1": total, "total": total},
    }
    return {f"{RUNS}/{day}-1000.json": json.dumps(data)}


def old_runs(project, days):
    check = {"ran": True, "findings": [{"fingerprint": "sha256:ab"}]}
    for number in range(days):
        project.write(old_run(date(2020, 1, 20) + timedelta(number), check, total=number))


def test_the_fingerprint_is_that_of_open_bridge():
    def of(summary):
        return fingerprint("xrefs", "README.md", summary, root=Path("/w/r"), home=Path("/h"))

    assert of("Broken link to docs/a.md:12").startswith("sha256:0df24970115ed523")
    assert of(" broken  LINK to /w/r/docs/a.md:7") == of("Broken link to docs/a.md:12")
    assert of("/h/a at 2026-01-02T03:04:05Z") == of("~/a at 2025-11-12T13:14+01:00")


def test_a_fingerprint_survives_moved_lines_and_changed_counts(project):
    files = config(counts=[{"noun": "skills", "glob": "skills/*/"}]) | skill("a")
    project.commit(files | {"a.md": "5 skills"})
    (before,) = project.record("drift")["findings"]
    project.commit(skill("b") | {"a.md": "New.\n\n6 skills"})
    (after,) = project.record("drift")["findings"]
    assert (after["line"], after["fingerprint"]) == (3, before["fingerprint"])


def test_the_stored_run_shows_the_state_before_fixing(project):
    project.commit(FAULT)
    result = record(project, "--fix")
    ((name, run),) = stored(project).items()
    assert name == f"{run['ran_at'][:16].replace('T', '-').replace(':', '')}.json"
    assert (run["format_version"], run["repo"], run["branch"]) == (1, "repo", "main")
    assert run["args"] == ["--check", "renames", "--fix", "--record"]
    assert run["totals"] == {"p0": 0, "p1": 1, "p2": 0, "p3": 0, "total": 1}
    assert (run["checks"]["typos"]["ran"], run["checks"]["renames"]["p1"]) == (False, 1)
    assert run["checks"]["renames"]["findings"] == [
        {
            "id": "renames/alpha/1",
            "severity": "P1",
            "fingerprint": result["findings"][0]["fingerprint"],
            "target_path": "a.md",
            "target_line": 1,
            "summary": "'alpha' was renamed to 'omega', but is still named here.",
            "details": "Write 'omega'.",
            "suggested_fix": {"type": "edit", "target": "a.md", "diff": result["diff"]},
            "auto_fixable": True,
        }
    ]


@pytest.mark.parametrize(
    ("files", "flags", "directory"),
    [
        ({}, [], None),
        ({}, ["--record"], ".git/drift-audit/audit-history"),
        (config(history=True), [], ".git/drift-audit/audit-history"),
        (config(history=True), ["--record", "--no-history"], None),
        ({"bridge-config.yaml.template": "learning: {enabled: true}"}, [], None),
        ({"bridge-config.yaml": "learning:\n"}, [], "work/_learning/audit-history"),
        ({"bridge-config.yaml": "learning: {enabled: false}"}, [], None),
        ({"bridge-config.yaml": ""} | config(history=False), [], None),
    ],
)
def test_when_and_where_a_run_is_recorded(project, files, flags, directory):
    project.commit(files)
    project.cli("drift", "--check", "typos", *flags)
    written = [path.parent for path in project.root.rglob("2*.json")]
    assert written == ([project.root / directory] if directory else [])


def test_outside_git_history_is_skipped_with_the_reason(folder):
    result = folder.record("drift", "--record")
    assert (result["history"], result["not_measured"][0]["what"]) == (None, "history")
    assert os.listdir(folder.root) == []


@pytest.mark.parametrize(
    "link", ["work", "work/_learning/audit-history", "work/_learning/proposals"]
)
def test_nothing_is_written_through_a_link_out_of_the_repository(project, link):
    (project.base / "outside").mkdir()
    project.link(link, project.base / "outside").commit(BRIDGE)
    result = record(project, "--roll-up")
    assert "leads outside the repository" in result["not_measured"][0]["reason"]
    assert os.listdir(project.base / "outside") == []


def test_the_third_run_in_a_row_makes_one_proposal(project):
    project.commit(FAULT | {"a.md": ""} | skill("a", "org", "alpha\n"))
    runs = [record(project)["history"] for _ in range(3)]
    assert [len(history["new_proposals"]) for history in runs] == [0, 0, 1]
    (path,) = proposals(project)
    text = path.read_text(encoding="utf-8")
    fields = parse_yaml(Document(text).frontmatter).plain()
    (recurring,) = runs[2]["recurring"]
    assert "+omega" in fields.pop("diff_preview")
    assert fields == {
        "id": path.stem,
        "created": path.stem[:10],
        "status": "pending",
        "scope": "org",
        "source": {
            "type": "audit-recurring",
            "fingerprint": recurring["fingerprint"],
            "evidence": [runs[0]["run"], runs[2]["run"]],
        },
        "severity": "P0",
        "target": {"type": "skill", "path": "skills/a/SKILL.md", "action": "edit"},
        "proposal_type": "structured",
    }
    assert "- [ ] " in text
    project.write({"state/proposals/rejected/mine.md": text.replace("sha256:", "")})
    path.unlink()
    project.commit()
    fourth = record(project)
    assert (fourth["totals"]["total"], fourth["history"]["new_proposals"]) == (1, [])
    assert fourth["history"]["recurring"][0] == recurring | {
        "consecutive_runs": 4,
        "proposal_id": "mine",
    }


@pytest.mark.parametrize(
    ("between", "recurs"),
    [
        ([None, {"ran": False}, {"ran": True, "skipped": True}, {"status": "error"}], True),
        ([{"ran": True, "findings": []}], False),
        ([None] * 7, True),
        ([None] * 8, False),
    ],
    ids=["neutral", "gone", "in the window", "past the window"],
)
def test_streaks(project, between, recurs):
    project.commit(FAULT)
    digest = project.record("drift")["findings"][0]["fingerprint"].removeprefix("sha256:")
    seen = {"ran": True, "findings": [{"fingerprint": digest}]}
    for day, check in enumerate([seen, seen, *between], 10):
        project.write(old_run(f"2020-01-{day}", check))
    project.write({f"{RUNS}/2020-02-01-1000.json": "{", f"{RUNS}/2020-02-02-1000.json": "[]"})
    assert bool(record(project)["history"]["recurring"]) == recurs


def test_the_scan_can_be_left_out(project):
    project.commit(FAULT)
    for _ in range(3):
        record(project, "--no-recurring-scan")
    assert (len(stored(project)), proposals(project)) == (3, [])


def test_simultaneous_recorders_lose_nothing_and_propose_once(project):
    project.commit(FAULT)
    report = audit_drift(project.open(), DriftOptions(checks=["renames"]))
    with ThreadPoolExecutor(12) as pool:
        list(pool.map(lambda _: recording.record_run(project.open(), report, []), range(12)))
    runs = stored(project).values()
    streaks = sorted(
        found["consecutive_runs"] for run in runs for found in run["recurring_detected"]
    )
    assert (len(runs), len(proposals(project))) == (12, 1)
    assert streaks == [*range(3, 11), 10, 10]


def test_a_roll_up_is_recommended_but_only_done_when_asked(project, monkeypatch):
    monkeypatch.setattr(recording, "MAX_RUN_FILES", 13)
    old_runs(project.write(FAULT), 12)
    assert record(project)["history"]["advice"] is None
    assert "--roll-up" in record(project)["history"]["advice"]
    assert len(stored(project)) == 14


def test_the_roll_up_folds_thirty_days_and_merges_exactly(project):
    old_runs(project.write(FAULT), 45)
    cited = (
        "---\nstatus: {}\nsource:\n  evidence: [state/audit-history/2020-01-{}-1000.json]\n---\n"
    )
    project.write({"state/proposals/a.md": cited.format("pending", 21)})
    project.write({"state/proposals/accepted/b.md": cited.format("accepted", 22)})
    assert project.record("drift", "--roll-up")["roll_up"]["runs_folded"] == 29
    assert project.record("drift", "--roll-up")["roll_up"]["runs_folded"] == 5
    files = stored(project)
    january, february = files.pop("2020-01-monthly.json"), files.pop("2020-02-monthly.json")
    assert len(files) == 11
    assert "2020-01-21-1000.json" in files
    assert (january["format_version"], january["month"], len(january["runs"])) == (1, "2020-01", 11)
    assert [february[key]["p1"] for key in ("min", "median", "max")] == [12, 23, 34]
    assert february["fingerprints"] == {
        "sha256:ab": {"first_seen": "2020-02-01T10:00:00Z", "last_seen": "2020-02-23T10:00:00Z"}
    }


@pytest.mark.parametrize("summary", ["{", '{"runs": 3}', '{"format_version": 2}'])
def test_a_summary_that_cannot_be_merged_is_kept_with_its_runs(project, summary):
    old_runs(project.write(FAULT | {f"{RUNS}/2020-01-monthly.json": summary}), 12)
    result = project.record("drift", "--roll-up")
    assert "2020-01-monthly.json" in result["not_measured"][0]["reason"]
    assert (project.root / RUNS / "2020-01-monthly.json").read_text(encoding="utf-8") == summary
    assert len(os.listdir(project.root / RUNS)) == 13


@pytest.mark.parametrize("step", [1, 3, 5, 6, 7, 8])
def test_a_killed_process_loses_and_corrupts_nothing(project, step):
    project.commit(FAULT)
    old_runs(project, 12)
    flags = ["drift", "--check", "renames", "--fix", "--roll-up", "--record"]
    command = [sys.executable, "-P", "-c", KILLED, str(step), *flags]
    killed = subprocess.run(command, cwd=project.root, env=project.variables, check=False)
    assert killed.returncode == 9
    assert (project.root / "a.md").read_bytes() in (b"alpha\n", b"omega\n")
    project.cli(*flags)
    runs = [run for file in stored(project).values() for run in file.get("runs", [file])]
    days = sorted(run["ran_at"][:10] for run in runs if run["ran_at"] < "2021")
    assert days == [f"2020-01-{day}" for day in range(20, 32)]
    assert (project.root / "a.md").read_bytes() == b"omega\n"


@pytest.mark.parametrize(("target", "folded"), [("kept.json", 2), ("../kept.json", 0)])
def test_a_linked_summary_is_written_only_inside_the_repository(project, target, folded):
    old_runs(project.write(FAULT | {target: '{"runs": [], "fingerprints": {}}'}), 12)
    project.link(f"{RUNS}/2020-01-monthly.json", project.root / target)
    assert project.record("drift", "--roll-up")["roll_up"]["runs_folded"] == folded
    assert (project.root / RUNS / "2020-01-monthly.json").is_symlink()
    assert len(json.loads((project.root / target).read_bytes())["runs"]) == folded

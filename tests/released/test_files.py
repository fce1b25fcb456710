"""The files that a release wrote or accepted go on meaning the same."""

import json
import shutil

import pytest

from tests.released import facts
from tests.released.sample import BASELINE, STATE

EVERY_CHECK = ("--strict-oss", "--upstream", "../upstream")


def places(findings):
    return {(finding["rule"], finding["path"]) for finding in findings}


def test_the_configuration_opens_whole_and_takes_effect(sample):
    drift = facts.said(sample, "drift --json --strict-oss").record
    check = facts.said(sample, "check --json").record
    found = places(drift["findings"] + check["findings"])

    assert [name for name, result in drift["checks"].items() if result["status"] == "error"] == []
    assert [line for line in check["audits"] if line["status"] == "error"] == []
    assert check["budget"]["max_resident_tokens"] == 90000
    assert check["budget"]["max_growth_tokens"] == 50000
    assert found >= {
        ("protocol-count", "README.md"),
        ("renames", "README.md"),
        ("strict-oss", "README.md"),
        ("typos", "README.md"),
        ("scopes", "policies/leave.md"),
        ("agent-identity", "VOICE.md"),
        ("config-driven", "shared/setup.md"),
        ("skill-tree", "kit/tool/SKILL.md"),
    }
    assert not found & {
        ("ineffective-paths", "docs/guide.md"),
        ("renames", "docs/then/names.md"),
        ("typos", "docs/then/names.md"),
        ("unresolved-citation", "docs/citing.md"),
        *(("typos", f"docs/{name}/page.md") for name in ("private", "drafts", "skipped")),
    }


@pytest.fixture
def baselined(copy, release):
    shutil.copy(release / "baseline.json", copy.root / BASELINE)
    return copy


def test_the_baseline_hides_the_same_findings(baselined, release):
    """Only a rule that the release did not have may report something."""
    result = baselined.cli("check", "--repo-only", "--json")
    rules, entries = facts.recorded(release, "rules"), facts.recorded(release, "baseline")
    use = result.record["baseline"]

    assert places(found for found in result.record["findings"] if found["rule"] in rules) == set()
    assert result.code == 0
    assert (use["recorded"], use["hidden"], use["fixed"]) == (*[len(entries["findings"])] * 2, 0)


def test_the_baseline_hides_no_further_copy_of_a_finding(baselined):
    text = (baselined.root / "CLAUDE.md").read_text(encoding="utf-8")
    moved = f"Every line moves down.\n\n{text}\nLast, see [the old page](docs/old.md).\n"
    record = baselined.write({"CLAUDE.md": moved}).record("check", "--repo-only")

    gating = [(f["rule"], f["line"]) for f in record["findings"] if f["gates"]]
    assert gating == [("broken-link", moved.count("\n"))]


def test_a_renewed_baseline_keeps_its_entries(baselined, release):
    def identities(baseline):
        keys = ("audit", "rule", "path", "fingerprint")
        return {tuple(entry[key] for key in keys) for entry in baseline["findings"]}

    baselined.cli("check", "--write-baseline")
    renewed = json.loads((baselined.root / BASELINE).read_bytes())

    assert identities(facts.recorded(release, "baseline")) - identities(renewed) == set()


def fingerprints(run):
    checks = json.loads(run.read_bytes())["checks"].values()
    return {finding["fingerprint"] for check in checks for finding in check["findings"]}


def test_a_further_run_continues_the_history(copy, release):
    state = shutil.copytree(release / "drift", copy.root / STATE)
    # The first run had only some of the checks, so only their findings have been proposed.
    runs = sorted((state / "audit-history").iterdir(), key=lambda run: len(fingerprints(run)))
    proposed, seen = fingerprints(runs[0]), fingerprints(runs[-1])
    (state / "proposals/rejected").mkdir()
    shutil.move(min(state.glob("proposals/*.md")), state / "proposals/rejected")
    old = {path: path.read_bytes() for path in state.rglob("*.*")}

    record = copy.record("drift", "--record", *EVERY_CHECK)
    history = record["history"]

    streaks = {row["fingerprint"]: row["consecutive_runs"] for row in history["recurring"]}
    assert streaks == dict.fromkeys(seen, 3) | dict.fromkeys(proposed, 4)
    proposals = [path.read_text(encoding="utf-8") for path in state.glob("proposals/**/*.md")]
    assert {sum(fingerprint in text for text in proposals) for fingerprint in seen} == {1}
    assert len(history["new_proposals"]) == len(seen - proposed) > 0
    assert {path: path.read_bytes() for path in old} == old
    assert [gap for gap in record["not_measured"] if STATE in gap["what"]] == []
    fullest = max(runs, key=lambda run: run.stat().st_size)
    then, now = (json.loads(run.read_bytes()) for run in (fullest, copy.root / history["run"]))
    assert facts.lost(facts.packed(facts.of_record(then)), facts.of_record(now)) == {}


def test_a_roll_up_adds_to_the_monthly_file(copy, release):
    then = facts.recorded(release, "monthly")
    name = f"{STATE}/audit-history/{then['month']}-monthly.json"
    run = min((release / "drift/audit-history").iterdir()).read_bytes()
    runs = {f"{STATE}/audit-history/{then['month']}-01-00{n}.json": run for n in range(10, 21)}
    copy.write(runs | {name: (release / "monthly.json").read_bytes()})

    record = copy.record("drift", "--check", "license", "--roll-up")
    now = json.loads((copy.root / name).read_bytes())

    assert record["roll_up"]["summaries"] == [name]
    assert [run for run in then["runs"] if run not in now["runs"]] == []
    assert len(now["runs"]) == len(then["runs"]) + 1
    assert facts.lost(facts.packed(facts.of_record(then)), facts.of_record(now)) == {}

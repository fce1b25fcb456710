"""The audit as a whole: selection, failures, the screen and the tools."""

import pytest

from checks.drift import audit, patterns
from checks.drift.report import CHECKS, DriftOptions
from checks.drift.rulebook import PATTERNS_FILE, RENAMES_FILE
from mcp_server.paging import compact
from tests.support.drift import MIT, config, found, skill, status
from tests.support.project import Project

FAULTS = config(renames=[{"old": "alpha", "new": "omega"}]) | {
    "LICENSE": MIT,
    "README.md": "License: ISC\n\nRun alpha, the the tool.\n",
}


def ran(record):
    return {name for name, result in record["checks"].items() if result["status"] != "not_run"}


def test_an_empty_repository_passes_nothing_in_silence(project):
    record = project.record("drift")
    assert record["headline"] == "Nothing was compared; 12 did not apply."
    for name in ran(record):
        assert record["checks"][name]["status"] == "not_applicable"
        assert record["checks"][name]["reason"]


@pytest.mark.parametrize(
    ("flags", "names"),
    [
        (["--check", "all"], set(CHECKS) - {"skill-sync", "cross-repo", "strict-oss"}),
        (["--cross-repo", "--strict-oss"], set(CHECKS)),
        (["--check", "typos,license", "--check", "scopes"], {"typos", "license", "scopes"}),
        (["--check", "skill-sync", "--cross-repo"], {"skill-sync"}),
        (["--check", "typos", "--strict-oss"], {"typos", "strict-oss"}),
    ],
)
def test_selection(project, flags, names):
    assert ran(project.record("drift", *flags)) == names


def test_a_caller_can_leave_a_check_out(project):
    report = audit.audit_drift(project.open(), DriftOptions(skip=["xrefs"]))
    assert report.checks["xrefs"].status == "not_run"


@pytest.mark.parametrize(
    ("name", "advice"), [("licence", "Did you mean 'license'?"), ("skill-sync", "--cross-repo")]
)
def test_a_check_that_cannot_run_is_refused(project, name, advice):
    result = project.cli("drift", "--check", name)
    assert result.code == 1
    assert advice in result.stderr


@pytest.mark.parametrize("path", ["../x", "/etc", "~/x", "C:\\x", "a/../../x"])
def test_configured_paths_stay_inside_the_repository(project, path):
    result = project.write(config(state_dir=path)).cli("drift", "--record")
    assert result.code == 1
    assert ".ctxscope.yaml:3: drift.state_dir: should be a relative path" in result.stderr


@pytest.mark.parametrize(
    ("files", "check", "cause"),
    [
        ({RENAMES_FILE: "renames:\n  - [a\n"}, "renames", "renames.yaml:2: invalid YAML"),
        ({RENAMES_FILE: "renames:\n  - old: a\n  - new: b\n"}, "renames", ":3: renames.1.old"),
        ({RENAMES_FILE: "renames: 3\n"}, "renames", "should be a list"),
        ({PATTERNS_FILE: "patterns: [{regex: '(a'}]"}, "typos", "'(a' is invalid"),
        (config(patterns=[{"regex": "((a{999}){999}){999}"}]), "typos", "too large"),
        (config(patterns=[{"regex": "a", "replace": r"\9"}]), "typos", "replacement"),
        (config(patterns=[{"regex": "^(a|aa)+$"}]), "typos", "timed out on a.md"),
        (config(counts=[{"noun": "(a|aa)+$", "glob": "*"}]), "protocol-count", "timed out"),
        (config(counts=[{"noun": "a", "glob": "{1..9999}"}]), "protocol-count", "glob"),
    ],
)
def test_a_bad_rule_fails_only_its_check(project, monkeypatch, files, check, cause):
    monkeypatch.setattr(patterns, "MAX_SECONDS_PER_SEARCH", 0.2)
    text = f"{'a' * 60}!\n3 {'a' * 60}!\n"
    project.commit(files | {"a.md": text, "LICENSE": MIT, "README.md": "License: MIT"})
    record = project.record("drift")
    failed = {name: r["reason"] for name, r in record["checks"].items() if r["status"] == "error"}
    assert list(failed) == [check]
    assert cause in failed[check]
    assert {"what": check, "reason": failed[check]} in record["not_measured"]
    assert record["checks"]["license"]["status"] == "pass"


def test_the_patterns_of_a_check_share_a_time_limit(run, monkeypatch):
    monkeypatch.setattr(patterns, "MAX_SECONDS_PER_CHECK", -1)
    report = run("protocol-count", config(counts=[{"noun": "a", "glob": "*"}]) | {"a.md": "a"})
    assert "in all" in report.checks["protocol-count"].reason


def test_a_flood_of_hits_stops_the_check(run, monkeypatch):
    monkeypatch.setattr(audit, "MAX_HITS_PER_CHECK", 3)
    report = run("typos", config(patterns=[{"regex": "."}]) | {"a.md": "abcdef"})
    assert (status(report), len(report.findings)) == ("error", 3)


def test_one_bad_file_costs_only_itself(run):
    files = {
        "big.md": "the the\n" * 140_000,
        "deep.md": "the the\n" + "> a\n- b\n" * 150 + ">" * 2_000,
        "good.md": "the the\n",
    }
    report = run("typos", files)
    assert ("P3", "good.md", 1) in found(report)
    assert "big.md" in [gap.what for gap in report.not_measured]


def test_status_and_totals_count_what_suppression_leaves(project):
    readme = "License: ISC <!-- ctxscope-ignore: license -->\n\n"
    readme += "alpha <!-- ctxscope-ignore: renames -->\n\nalpha\n"
    project.commit(FAULTS | {"README.md": readme})
    record = project.record("drift")
    assert [(finding["rule"], finding["line"]) for finding in record["findings"]] == [
        ("renames", 5)
    ]
    assert record["totals"] == {"p0": 0, "p1": 1, "p2": 0, "p3": 0, "total": 1}
    assert (record["checks"]["license"]["status"], record["suppressed"]) == ("pass", 2)


def test_outside_git_the_directory_is_walked(folder):
    record = folder.write(FAULTS).record("drift")
    assert [finding["rule"] for finding in record["findings"]] == ["license", "renames", "typos"]


def test_the_screen(project):
    project.commit(FAULTS)
    result = project.cli("drift", "--check", "license,renames,typos,scopes")
    headline, origin, *rest = result.stdout.splitlines()
    assert result.code == 2
    assert headline.startswith("3 drift findings (1 P0, 1 P1, 1 P3) by 3 checks; 1 did not apply")
    assert origin.startswith("repo, main, 2")
    assert [line for line in rest if line[:1].isalpha()] == [
        "P0: broken (1)",
        "P1: visible drift (1)",
        "P3: cosmetic (1)",
        "Checks",
        "Safe fixes (--fix applies them)",
    ]
    assert result.stdout.count("Fix: ") == 3
    assert "scopes           not applicable: drift.scopes is not set" in result.stdout


async def test_the_drift_tools_answer_over_stdio(project):
    upstream = Project(project.base, "public").init()
    upstream.commit({"README.md": "", "LICENSE": MIT})
    project.commit(FAULTS | skill("new") | {"bridge-config.yaml": ""})
    async with project.stdio_client() as client:
        hints = {tool.name: tool.annotations for tool in (await client.list_tools()).tools}
        read = (await client.call_tool("audit_drift", {"check": "renames"})).structured_content
        compared = await client.call_tool("audit_upstreams", {"upstream": "../public"})
        assert project.git("status", "--porcelain") == ""
        refused = await client.call_tool("audit_drift", {"check": "skill-sync"})
        recorded = (await client.call_tool("record_drift", {})).structured_content
    assert "+Run omega" in read["diff"]
    assert [finding["rule"] for finding in compared.structured_content["findings"]] == [
        "skill-sync"
    ]
    assert refused.is_error
    assert (project.root / recorded["history"]["run"]).is_file()
    assert project.git("diff") == ""
    names = ("audit_drift", "audit_upstreams", "record_drift")
    assert [(hints[name].read_only_hint, hints[name].open_world_hint) for name in names] == [
        (True, False),
        (True, True),
        (False, False),
    ]


async def test_many_findings_fit_a_page(project):
    project.commit(FAULTS | {f"docs/{number}.md": "alpha\n" for number in range(500)})
    async with project.client() as client:
        page = (await client.call_tool("audit_drift", {})).structured_content
    assert len(compact(page)) <= 8_000
    assert page["findings"][0]["severity"] == "P0"
    assert (page["totals"]["total"], list(page["more"])) == (503, ["findings", "diff"])

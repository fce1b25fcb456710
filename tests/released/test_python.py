"""The released Python entry points, at the paths from which they were imported."""

import json

import pytest

from tests.released import facts

COUNTING = {"tokenizer": "estimate", "model": "haiku", "tools": ["db=tools.json"]}
CALLS = [
    (
        "audit_overview OverviewOptions OverviewReport",
        {"base": "main", "only_new": True, "repo_only": True, "baseline": "ignore"},
        "check --json --base main --only-new",
    ),
    ("audit_cost CostOptions CostReport", COUNTING | {"files": False}, "cost --json --model haiku"),
    (
        "audit_servers ServersOptions ServersReport",
        COUNTING | {"probe": None},
        "mcp --json --model haiku",
    ),
    (
        "audit_sessions SessionOptions SessionsReport",
        {"sessions": 3, "since": "2001-01-01", "model": "haiku"},
        "sessions --json --model haiku",
    ),
    (
        "audit_references ReferencesOptions ReferencesReport",
        {"paths": ["CLAUDE.md"], "all": True, "strict": True},
        "refs --json CLAUDE.md --all --strict",
    ),
    (
        "audit_drift DriftOptions DriftReport",
        {"checks": ["typos", "license"], "skip": ["license"], "consumer_dirs": ["~/jobs"]},
        "drift --json --check typos",
    ),
    (
        "audit_drift DriftOptions DriftReport",
        {"cross_repo": True, "upstreams": ["../upstream"], "strict_oss": False},
        "drift --json --cross-repo --upstream ../upstream",
    ),
    (
        "audit_folders FoldersOptions FoldersReport",
        {"folders": ["context"], "mode": "gate"},
        "folders --json --gate --folder context",
    ),
    (
        "audit_folders FoldersOptions CitationsReport",
        {"mode": "citations-only"},
        "folders --json --citations-only",
    ),
    ("audit_standards StandardsOptions StandardsReport", {"base": "main"}, "standards --json"),
    (
        "audit_markdown MarkdownOptions MarkdownReport",
        {"paths": ["docs"], "directory": None},
        "markdown --json AGENTS.md docs",
    ),
    (
        "audit_score ScoreOptions ScoreReport",
        {"threshold": 100, "search_upward": False},
        "score --json --threshold 100",
    ),
]


@pytest.fixture
def api(release):
    """Imports an entry point by its bare name, from where the release had it."""
    paths = {dotted.rpartition(".")[2]: dotted for dotted in facts.recorded(release, "python")}
    return lambda name: facts.imported(paths[name])


@pytest.fixture
def environment(api, sample):
    return api("Environment")(sample.root, sample.home, None, sample.variables)


@pytest.mark.parametrize(("release", "dotted", "then"), facts.cases("python"))
def test_an_entry_point_keeps_its_parameters_or_attributes(release, dotted, then):
    assert facts.lost(then, facts.of_python(dotted)) == {}


@pytest.mark.parametrize(("names", "given", "line"), CALLS, ids=[line for *_, line in CALLS])
def test_an_audit_finds_what_its_command_finds(api, sample, environment, names, given, line):
    audit, options, report_class = map(api, names.split())
    report = audit(api("Repository")(".", environment), options(**given))
    command = facts.said(sample, line)

    assert isinstance(report, report_class)
    assert report.exit_code == command.code
    found = [finding.fingerprint for finding in report.findings]
    assert found == [finding["fingerprint"] for finding in command.record["findings"]] != []
    assert json.loads(report.model_dump_json()).keys() == command.record.keys()


def test_templates_are_audited_without_options(api, environment):
    report = api("audit_templates")(api("Repository")(".", environment), None)

    assert isinstance(report, api("TemplatesReport"))
    assert [template.root for template in report.templates] == ["tooling/base/seeds"]


def test_a_repository_finds_its_root_and_reports_progress(api, sample, environment):
    steps = []
    repository = api("Repository")("docs", environment, lambda *step: steps.append(step))
    api("audit_drift")(repository, api("DriftOptions")(checks=["license"]))

    assert (repository.path, repository.root) == (sample.root / "docs", sample.root)
    assert api("Repository")("docs", environment, as_root=True).root == sample.root / "docs"
    assert {len(step) for step in steps} == {3}


def test_main_returns_the_status(api, environment, capsys):
    assert api("main")(["score", "--threshold", "100", "--json"], environment) == 2
    assert json.loads(capsys.readouterr().out)["threshold"] == 100

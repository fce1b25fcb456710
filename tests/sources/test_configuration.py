import pytest

from checks.core.errors import Refusal
from checks.core.report import Finding, Report
from checks.registry import rules_by_id


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("budget:\n  max_resident_token: 5\n", r":2: unknown key .*mean 'max_resident_tokens'"),
        ("\nignroe:\n  rules: []\n", r":2: unknown key 'ignroe'. Did you mean 'ignore'"),
        ("ignroe:\n", r":1: unknown key 'ignroe'"),
        ("budget:\n  max_growth_tokens: lots\n", r":2: budget.max_growth_tokens: .*integer"),
        ("ignore:\n  rules:\n    - no-such-rule\n", r":3: unknown rule 'no-such-rule'"),
        ("ignore: [\n", r":1: invalid YAML"),
        ("- a\n", r":1: the file should be a mapping"),
        ("[]\n", r":1: the file should be a mapping"),
    ],
)
def test_a_bad_configuration_is_refused_with_its_line(folder, text, message):
    folder.write({".ctxscope.yaml": text})
    with pytest.raises(Refusal, match=rf"^\.ctxscope\.yaml{message}"):
        _ = folder.open().config


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_encodings_and_empty_sections_are_read(folder, encoding):
    text = "ignore:\r\n  # nothing yet\r\nbudget:  \r\n  max_growth_tokens: 5"
    folder.write({".ctxscope.yaml": text.encode(encoding)})
    assert folder.open().config.budget.max_growth_tokens == 5


def test_rules_and_paths_are_ignored_and_counted(folder):
    first, second = list(rules_by_id().values())[:2]
    text = (
        f"ignore:\n  rules: [{first.id}]\n  paths: [old/]\n  per_path:\n    '*.txt': [{second.id}]"
    )
    folder.write({".ctxscope.yaml": text})
    findings = [Finding.of(first, "a.md", 1, "m")]
    findings += [Finding.of(second, path, 1, "m") for path in ("old/a.md", "b/a.txt", "a.md")]
    report = folder.open().conclude(Report(audit="test", findings=findings))
    assert [(finding.rule, finding.path) for finding in report.findings] == [(second.id, "a.md")]
    assert report.suppressed == 3


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (".ctxscope.yml", "budget: {max_resident_tokens: 1}\n"),
        (".CtxScope.yaml", "# Nothing yet.\n"),
        ("ctxscope.yaml", "# Limits\nbudget:\n  max_resident_tokens: 1\n"),
        (".ctxscope.json", '{\n  "budget": {"max_resident_tokens": 1}\n}\n'),
        ("ctxscope.toml", "[budget]\nmax_resident_tokens = 1\n"),
    ],
)
def test_a_configuration_under_a_similar_name_is_refused_by_that_name(project, name, text):
    result = project.write({name: text}).cli()
    assert result.code == 1
    assert f"{name} is not read" in result.stderr


def test_a_saved_report_or_a_workflow_is_no_configuration(project):
    project.write({"ctxscope.yml": "on: push\njobs:\n  gate: {}\n", ".ctxscope.json": ""})
    assert project.cli("--repo-only", "--output", "ctxscope.json").code == 0
    assert project.cli().code == 0

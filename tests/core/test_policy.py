"""One fault has one verdict, whichever audits see it."""

import json

import pytest

from checks.core.config import BASELINE_FILE
from tests.folders.layout import context
from tests.support.project import rules_of

IMPORT = {"CLAUDE.md": "@docs/gone.md\n"}
LINKS = {"CLAUDE.md": "[a](docs/a.md) and [b](docs/b.md)\n", "AGENTS.md": "[a](./docs/a.md)\n"}
DENY = '{"permissions": {"deny": ["Read(./AGENTS.md)"]}}'
VIEWS = ("check", "cost", "refs", "drift")


def reported(project, commands=VIEWS):
    return {name: rules_of(project.record(name)) for name in commands}


def configured(project, files, config):
    project.commit(files | {".ctxscope.yaml": config})
    return project


def test_every_audit_gives_a_fault_the_same_key_and_severity(project):
    project.commit(IMPORT)
    findings = [finding for name in VIEWS for finding in project.record(name)["findings"]]
    assert [f["rule"] for f in findings] == [
        "stale-import",
        "missing-import",
        "stale-import",
        "xrefs",
    ]
    assert len({(f["fault"], f["severity"], f["confidence"]) for f in findings}) == 1
    assert findings[0]["also_seen_by"] == ["cost"]


def test_two_faults_on_one_line_have_their_own_keys(project):
    project.commit({"CLAUDE.md": "[a](one/a.md) [a](two/a.md) [b](one/b.md)\n"})
    assert len({finding["fault"] for finding in project.record()["findings"]}) == 3


@pytest.mark.parametrize("rule", ["stale-import", "missing-import"])
@pytest.mark.parametrize(
    "config",
    [
        "ignore:\n  rules: [RULE]\n",
        "ignore:\n  per_path:\n    CLAUDE.md: [RULE]\n",
        "ignore:\n  targets:\n    - {target: docs/gone.md, rule: RULE, reason: made later}\n",
    ],
)
def test_an_ignored_fault_is_hidden_under_every_rule_and_counted_once(project, rule, config):
    configured(project, IMPORT, config.replace("RULE", rule))
    assert reported(project) == {name: [] for name in VIEWS}
    assert {project.record(name)["suppressed"] for name in VIEWS} == {1}


@pytest.mark.parametrize("rule", ["stale-import", "missing-import", "xrefs"])
def test_a_marker_hides_its_fault_under_every_rule(project, rule):
    project.commit({"CLAUDE.md": f"@docs/gone.md <!-- ctxscope-ignore: {rule} -->\n"})
    assert reported(project) == {name: [] for name in VIEWS}


def test_a_marker_for_another_kind_of_fault_hides_nothing(project):
    project.commit({"CLAUDE.md": "@docs/gone.md <!-- ctxscope-ignore: stale-path -->\n"})
    assert all(reported(project).values())


def test_ignoring_all_of_xrefs_does_not_turn_off_refs(project):
    configured(project, IMPORT, "ignore:\n  rules: [xrefs]\n")
    assert reported(project, ("check", "drift")) == {"check": ["stale-import"], "drift": []}


def test_the_overview_hides_a_fault_that_one_of_its_audits_was_told_to_ignore(project):
    files = context("Text.\n") | {"CLAUDE.md": "[it](.claude/context/gone.md)\n"}
    assert "broken-link" in rules_of(project.commit(files) and project.record("refs"))
    record = configured(project, files, "ignore:\n  rules: [broken-link]\n").record()
    assert "unresolved-citation" not in rules_of(record)
    assert record["suppressed"] == 1


@pytest.mark.parametrize(
    ("narrowing", "left"),
    [
        ("", ["docs/b.md"]),
        (", path: CLAUDE.md", ["./docs/a.md", "docs/b.md"]),
        (", rule: stale-path", ["./docs/a.md", "docs/a.md", "docs/b.md"]),
    ],
)
def test_an_ignored_target_hides_only_itself(project, narrowing, left):
    config = f"ignore:\n  targets:\n    - {{target: docs/a.md, reason: generated{narrowing}}}\n"
    findings = configured(project, LINKS, config).record("refs")["findings"]
    assert [finding["target"] for finding in findings] == left


@pytest.mark.parametrize(
    ("gate", "codes"),
    [
        ("{}", (2, 0, 2, 0)),
        ("{stale-import: false}", (0, 0, 0, 0)),
        ("{missing-import: false}", (0, 0, 0, 0)),
        ("{refs: false}", (0, 0, 0, 0)),
        ("{refs: false, stale-import: true}", (2, 2, 2, 2)),
        ("{refs: false, cost: true}", (2, 2, 0, 0)),
        ("{refs: false, xrefs: true}", (2, 0, 0, 2)),
        ("{broken-link: false, mcp: true}", (2, 0, 2, 0)),
    ],
)
def test_gate_overrides_the_default_for_a_rule_or_an_audit(project, gate, codes):
    configured(project, IMPORT, f"gate: {gate}\n")
    assert tuple(project.cli(name).code for name in VIEWS) == codes
    assert project.record("refs")["stale"] == 1


@pytest.mark.parametrize(("gate", "code"), [("mcp", 2), ("cost", 0)])
def test_a_repeated_finding_follows_the_audit_that_owns_its_rule(project, gate, code):
    configured(project, {".mcp.json": "{,}"}, f"gate: {{{gate}: true}}\n")
    assert [project.cli(name).code for name in ("check", "cost", "mcp")] == [code] * 3


def test_gate_cannot_make_the_users_own_files_gate(project):
    skill = "---\ndescription: Ships\n---\nShip.\n"
    project.write_home({".claude/CLAUDE.md": "@gone.md\n", ".claude/skills/ship/SKILL.md": skill})
    configured(
        project, {".claude/skills/ship/SKILL.md": skill}, "gate: {cost: true, drift: true}\n"
    )
    assert set(rules_of(project.record("cost"))) == {"missing-import", "shadowed-definition"}
    assert [project.cli(name).code for name in ("check", "cost", "drift")] == [0, 0, 0]


@pytest.mark.parametrize(
    ("rule", "name", "text"),
    [
        ("hidden-agents-md", "CLAUDE.local.md", "Be brief.\n"),
        ("denied-instructions", ".claude/settings.local.json", DENY),
    ],
)
def test_gate_spares_a_fault_until_its_cause_is_committed(project, rule, name, text):
    configured(project, {"AGENTS.md": "Run the tests.\n"}, "gate: {cost: true}\n")
    project.write({name: text})
    assert rules_of(project.record("cost")) == [rule]
    assert [project.cli(command).code for command in ("check", "cost")] == [0, 0]
    project.commit()
    assert [project.cli(command).code for command in ("check", "cost")] == [2, 2]


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ("gate:\n  ref: false\n", ":2: unknown rule or audit 'ref'. Did you mean 'refs'?"),
        ("gate:\n  refs: sometimes\n", ":2: gate.refs: Input should be a valid boolean"),
        ("gate:\n  memory-gate: true\n", ":2: 'memory-gate' cannot gate"),
        ("gate:\n  unverified-reference: true\n", ":2: 'unverified-reference' cannot gate"),
        (
            "ignore:\n  targets:\n    - target: a.md\n",
            ":3: ignore.targets.0.reason: Field required",
        ),
        ("ignore:\n  targets:\n    - {target: a, reason: b, rule: x}\n", ":3: unknown rule 'x'"),
    ],
)
def test_a_setting_that_could_not_work_is_refused_at_its_line(project, config, message):
    result = configured(project, IMPORT, config).cli("refs")
    assert result.code == 1
    assert f".ctxscope.yaml{message}" in result.stderr


def test_a_baseline_shows_the_target_and_outlasts_a_change_of_gate(project):
    project.commit(IMPORT)
    project.cli("--write-baseline")
    [entry] = json.loads((project.root / BASELINE_FILE).read_text(encoding="utf-8"))["findings"]
    assert (entry["rule"], entry["target"]) == ("stale-import", "docs/gone.md")
    record = configured(project, {}, "gate: {refs: false}\n").record()
    assert (record["findings"], record["baseline"]["fixed"]) == ([], 0)


def test_the_overview_does_not_call_drift_clean_for_a_check_that_it_left_out(project):
    project.commit({"CLAUDE.md": "Text.\n", "docs/a.md": "[it](gone.md)\n"})
    assert rules_of(project.record("drift")) == ["xrefs"]
    [line] = [line for line in project.record()["audits"] if line["audit"] == "drift"]
    assert (line["status"], line["left_out"]) == ("partial", ["xrefs"])
    assert "no finding, xrefs not run" in project.cli().stdout


def test_a_finding_that_repeats_lists_its_other_lines(project):
    config = "drift:\n  renames:\n    - {old: alpha, new: omega}\n"
    configured(project, {"a.md": "alpha\n\nalpha\n"}, config)
    [finding] = project.record("drift")["findings"]
    assert (finding["line"], finding["related"]) == (1, [{"path": "a.md", "line": 3}])

import pytest

from tests.folders.layout import RECORD, context, record


def measured(project, text):
    return project.write(context() | {RECORD: text}).record("folders")["architecture"]


@pytest.mark.parametrize(
    ("allowances", "ceiling"),
    [
        ("A 34-line frame, six lines a decision, or a 9-line frame.", 46),
        ("ONE LINE A DECISION after a Ten-Line Frame.", 12),
        ("A 1,000-line frame and 1 line a\ndecision.", 1002),
        ("A thirty-four-line frame and six lines a decision.", None),
        ("A 9-line frame and twenty one lines a decision.", None),
        ("A 9-line frame and often lines a decision, or 2.5 lines a decision.", None),
        ("A 34-line frame.", None),
    ],
)
def test_ceiling(project, allowances, ceiling):
    found = measured(project, record(5, allowances))
    assert found.get("ceiling") == ceiling
    assert ("allowances" in found) == (ceiling is not None)


def test_decisions_run_from_a_third_level_heading_to_the_next_border(project):
    text = "### A 1\n#### Part\n2\n~~~\n### Sample 3\n~~~\n## Risks\n4\n### B\n### C\n5"
    decisions = measured(project, text)["decisions"]
    assert [(d["heading"], d["line"], d["figures"]) for d in decisions] == [
        ("A 1", 1, ["2", "3"]),
        ("B", 9, []),
        ("C", 10, ["5"]),
    ]


@pytest.mark.parametrize(
    ("text", "claim", "detail"),
    [
        ("Every `src/a` has 1,200 or 3 files.", "countable", ["1,200", "3"]),
        ("On 2026-01-05 `8` and utf8 won.", "neither", None),
        ("First. No code\nreads `a.json` now. Last.", "invariant", "No code reads `a.json` now."),
        ("`a/` b c d e f g ONLY", "invariant", "`a/` b c d e f g ONLY"),
        ("`a/` b c d e f g h only", "neither", None),
        ("Each a b c d e f g `a/`", "neither", None),
        ("All is well. See `a/b`.", "neither", None),
        ("Never, `a/b`, never", "neither", None),
        ("Every `name` counts", "neither", None),
    ],
)
def test_claims(project, text, claim, detail):
    [decision] = measured(project, f"### D\n\n{text}\n")["decisions"]
    assert (decision["claim"], decision["figures"] or decision.get("quantified")) == (claim, detail)


def test_checks_are_known_commands_and_scripts_that_exist(project):
    spans = "`scripts/a.sh` `scripts/gone.sh` `canon deps audit` `aitk deps audit -x` `aitk init`"
    project.write({"scripts/a.sh": ""})
    found = measured(
        project, f"### A\n3 {spans} `scripts/a.sh`\n### B\n4\n### C\n`canon deps audit`"
    )
    assert found["decisions"][0]["checks"] == ["canon deps audit", "scripts/a.sh"]
    shown = " ".join(project.cli("folders").stdout.split())
    assert "testable decisions 2 3 decisions of those, with a check 1" in shown


def test_no_record_is_out_of_scope_and_an_unreadable_one_an_error(project):
    assert project.write(context()).record("folders")["architecture"] is None
    result = project.write({RECORD: b"\0"}).cli("folders")
    assert result.code == 1 and f"{RECORD} cannot be read" in result.stderr
    assert project.cli("folders", "--citations-only").code == 0

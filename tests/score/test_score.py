from pathlib import Path

import pytest

from checks.score.audit import audit_score, is_adopted
from checks.score.report import ScoreOptions
from mcp_server.paging import compact
from tests.support.project import rules_of

CASES = Path(__file__).with_name("cases")
HEAD = 'ktext: "1.0.0"\nidentity: {name: tide, url: "https://example.com/tide"}\n'
PERFECT = (CASES / "02-perfect.yaml").read_text(encoding="utf-8")
FOREIGN = "context:\n  - content: Prefer tables\ndecisions:\n  - decision: Go\n"
DECISION = "decisions:\n  - title: Storage\n    rationale: Easy to back up\n    date: "


def scored(folder, body, head=HEAD):
    return folder.write({"CONTEXT.yaml": head + body}).record("score")


def errors(record):
    return [(error["path"], error["line"]) for error in record["errors"]]


def test_a_complete_file_is_clean(folder):
    record = scored(folder, PERFECT, head="")
    assert (record["outcome"], record["warnings"], record["next_steps"]) == ("clean", [], [])


def test_only_the_low_score_gates(folder):
    record = scored(folder, "risks:\n  - {content: Outages, severity: low}\n")
    assert [f["rule"] for f in record["findings"] if f["gates"]] == ["low-context-score"]
    [fix] = [f for f in record["findings"] if f["target"] == "risks[0]"]
    assert (fix["rule"], fix["line"]) == ("incomplete-context-yaml", 4)
    assert '"Outages"' in fix["message"]


@pytest.mark.parametrize(
    ("words", "code"),
    [
        (["--threshold", "5"], 0),
        (["--threshold", "6"], 2),
        (["-threshold", "5", "CONTEXT.yaml"], 0),
        ([".", "-threshold=6"], 2),
        (["--threshold", "101"], 1),
        (["--threshold", "-1"], 1),
        (["--threshold", "4.5"], 1),
    ],
)
def test_threshold(folder, words, code):
    result = folder.write({"CONTEXT.yaml": HEAD}).cli("score", *words, "-json")
    assert (result.code, result.record["audit"]) == (code, "score")


def test_threshold_zero_passes_a_negative_total_but_no_invalid_file(folder):
    folder.write({"CONTEXT.yaml": HEAD + "risks:\n" + "  - {content: a, severity: high}\n" * 40})
    result = folder.cli("score", "--threshold", "0", "--json")
    assert (result.code, result.record["score"], result.record["pass"]) == (0, -9, True)
    assert folder.write({"CONTEXT.yaml": ""}).cli("score", "--threshold", "0").code == 2


def test_no_stays_a_name_a_number_is_not_coerced_and_a_cut_is_warned_of(folder):
    head = 'ktext: "1.0.0"\nidentity:\n  name: no\n  url: https://example.com # home\n'
    record = scored(folder, "  purpose: Closes ticket #4 safely\n", head)
    [cut] = [f for f in record["findings"] if f["rule"] == "cut-context-value"]
    assert (record["valid"], cut["line"]) == (True, 5)
    assert "#4 safely" in cut["message"]
    [error] = scored(folder, "links:\n  version: 1.10\n", head)["errors"]
    assert (error["path"], error["line"]) == ("links.version", 6)
    assert 'Quote it: "1.10"' in error["message"]


@pytest.mark.parametrize(
    ("text", "rule", "line"),
    [
        (HEAD + DECISION + "2026-02-30\n", "impossible-decision-date", 6),
        (HEAD + "risks: []\nrisks: []\n", "invalid-context-yaml", 4),
        ("# A list.\n- ktext\n", "invalid-context-yaml", 2),
    ],
)
def test_bad_shapes_are_located(folder, text, rule, line):
    findings = scored(folder, text, head="")["findings"]
    assert [f["line"] for f in findings if f["rule"] == rule] == [line]


def test_every_violation_is_reported_with_its_line(folder):
    body = (
        "risks:\n  - content: [a]\n    severity: High\n  - text\n"
        "working:\n  note: []\n  notes:\n    - Run this: first\n"
        "links: {2024: a, b: ~}\nx: {true: 1, free: {a: [1]}}\n"
    )
    record = scored(folder, body)
    assert errors(record) == [
        ("risks.0.content", 4),
        ("risks.0.severity", 5),
        ("risks.1", 6),
        ("working", 8),
        ("working.notes.0", 10),
        ("links", 11),
        ("links.b", 11),
        ("x", 12),
    ]
    assert "Did you mean 'notes'?" in record["errors"][3]["message"]
    assert (record["pass"], record["score"]) == (False, None)


@pytest.mark.parametrize(
    ("rule", "fires", "near_miss"),
    [
        ("hollow-points", "ownership: {team: TBD}", "ownership: {team: TBD Platform}"),
        ("hollow-points", "ownership: {team: ' '}", "ownership: {team: ''}"),
        (
            "hollow-points",
            "constraints: [{content: never never never}]",
            "constraints: [{content: Never say never}]",
        ),
        (
            "hollow-points",
            "dependencies: [{name: x, url: see the wiki}]",
            "dependencies: [{name: x, url: 'git@example.com:a/x.git'}]",
        ),
        (
            "hollow-points",
            "conventions: [{rule: Use plain tabs}, {rule: use plain  tabs}]",
            "conventions: [{rule: Use plain tabs, scope: a}, {rule: Use plain tabs, scope: b}]",
        ),
        (
            "hollow-points",
            "risks:"
            + "".join(f"\n- {{content: r{n}, severity: low, mitigation: ok}}" for n in range(8)),
            "risks:"
            + "".join(f"\n- {{content: r{n}, severity: low, mitigation: ok}}" for n in range(4)),
        ),
        (
            "score-quirk",
            "working: {commands: [{command: 'pull app:latest', description: Fetch}]}",
            "working: {commands: [{command: 'pytest app:latest', description: Fetch}]}",
        ),
        (
            "score-quirk",
            "working: {structure: [{path: todo/, description: Todo list}]}",
            "working: {structure: [{path: todo/, description: 'TODO: describe'}]}",
        ),
        (
            "score-quirk",
            "constraints: [{content: Each release requires notes}]",
            "constraints: [{content: Each release has notes}]",
        ),
        (
            "score-quirk",
            "conventions: [{rule: The log is long}]",
            "conventions: [{rule: Keep the log short}]",
        ),
        (
            "score-quirk",
            "risks: [{content: 冬季水位计会结冰, severity: low}]",
            "risks: [{content: Pegel frieren häufig ein, severity: low}]",
        ),
        ("impossible-decision-date", DECISION + "2024-13", DECISION + "'2024-02-29'"),
        ("cut-context-value", "ownership:\n  team: Ask #tides", "ownership:\n  team: Ask # tides"),
    ],
)
def test_warnings(folder, rule, fires, near_miss):
    record = scored(folder, fires)
    assert rule in rules_of(record)
    assert len(record["warnings"]) == 1
    assert scored(folder, near_miss)["warnings"] == []


@pytest.mark.parametrize(
    ("case", "words"),
    [
        ("07-float-order-low", "reordering"),
        ("11-risks-negative", "cost 8 points"),
        ("17-keyword-boundaries", "curly apostrophe"),
        ("17-keyword-boundaries", "single space"),
        ("23-filler-scores-100", "filler earns points"),
    ],
)
def test_quirks_are_explained(folder, case, words):
    assert words in " ".join(folder.record("score", CASES / f"{case}.yaml")["warnings"])


def test_another_tools_format_is_named_once(folder):
    record = scored(folder, FOREIGN, head="")
    assert (record["valid"], rules_of(record)) == (False, ["foreign-context-yaml"])
    assert "another tool's format" in record["errors"][0]["message"]
    assert rules_of(scored(folder, HEAD.partition("\n")[2], head="")) == ["invalid-context-yaml"]


@pytest.mark.parametrize(
    ("text", "adopted"),
    [
        (HEAD, True),
        (HEAD + "risks: [", True),
        (HEAD.partition("\n")[2], True),
        (FOREIGN, False),
        ("a: [", False),
        ("", False),
        (None, False),
    ],
)
def test_adoption(project, text, adopted):
    project.write({"src/a.py": ""} | ({} if text is None else {"CONTEXT.yaml": text}))
    assert is_adopted(project.open("src")) is adopted


def test_a_named_directory_must_hold_the_file_unless_searching_upward(project):
    project.write({"CONTEXT.yaml": HEAD, "src/a.py": "", "año/CONTEXT.yaml": PERFECT})
    assert project.record("score", "año")["file"] == "año/CONTEXT.yaml"
    result = project.cli("score", "src", "--json")
    assert (result.code, result.record["outcome"]) == (1, "refused")
    assert f"To score {project.root / 'CONTEXT.yaml'}" in result.stderr
    assert audit_score(project.open("src"), ScoreOptions()).file == "CONTEXT.yaml"


def test_absent_and_unreadable_files_are_refused(project):
    assert "no CONTEXT.yaml" in project.cli("score").stderr
    project.write({"binary.yaml": b"\0", "deep.yaml": "[" * 99, ".env": "secret: 1"})
    project.write_home({"private.yaml": "secret: 1"}).link(
        "out.yaml", project.home / "private.yaml"
    )
    for name in ("binary.yaml", "deep.yaml", ".env", "out.yaml", "gone.yaml"):
        result = project.cli("score", name)
        assert (result.code, result.stdout) == (1, "")
        assert name in result.stderr and "secret" not in result.stderr


def test_the_terminal_report(folder):
    text = folder.cli("score", CASES / "04-one-entry-each.yaml").stdout
    assert "scores 61 of 100, below the threshold of 80" in text.splitlines()[0]
    for expected in ("✓ identity      15 / 15", "⚠ constraints", "✗ working", "+8  constraints"):
        assert expected in text
    assert (
        "CONTEXT.yaml:3  invalid"
        in folder.write({"CONTEXT.yaml": HEAD + "a: b"}).cli("score").stdout
    )


async def test_the_tool_over_stdio(project):
    risks = "".join(f"  - {{content: risk {n}, severity: high}}\n" for n in range(300))
    project.write({"CONTEXT.yaml": f"{HEAD}risks:\n{risks}", "other/CONTEXT.yaml": FOREIGN})
    async with project.stdio_client() as client:
        low = await client.call_tool("score_context_yaml", {})
        invalid = await client.call_tool("score_context_yaml", {"path": "other"})
        absent = await client.call_tool("score_context_yaml", {"path": "gone"})
        beyond = await client.call_tool("score_context_yaml", {"threshold": 101})
    page = low.structured_content
    assert (page["pass"], len(page["sections"]), len(page["next_steps"])) == (False, 8, 8)
    assert len(compact(page)) <= 8_000 and "of 609 rows" in page["more"]["fixes"]
    assert page["sections"][0]["fixes"][0] == page["fixes"][0]
    assert invalid.structured_content["valid"] is False
    assert [r.is_error for r in (low, invalid, absent, beyond)] == [False, False, True, True]

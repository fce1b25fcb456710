"""The five advisory measures."""

import pytest

from tests.folders.layout import FIRST_LINE, VOCABULARY, context, entry, indexed, split
from tests.support.project import rules_of


def measured(project, text):
    project.write(context(text) | {".claude/rules/r.md": VOCABULARY})
    return project.record("folders")["entries"][0]


def test_length_is_rendered_height_longest_first(project):
    link = f"[{'x' * 80}]({'y' * 200})\n"
    texts = {"a.md": link * 142, "b.md": "x" * 81 + "\n" + link * 141, "c.md": "v1.2\n" * 150}
    project.write(indexed(".claude/context", {name: entry(text) for name, text in texts.items()}))
    project.write(indexed(".claude/diagrams", {"d.md": entry("```\n" + "v1.2\n" * 145)}))
    length = project.record("folders")["length"]
    assert [(row["rel"][-4:], row["lines"], row["causes"][2]) for row in length] == [
        ("c.md", 158, {"question": "history", "state": "yes", "markers": 150}),
        ("d.md", 154, {"question": "history", "state": "unanswered"}),
        ("b.md", 151, {"question": "history", "state": "no"}),
    ]
    assert length[0]["causes"][:2] == [
        {"question": question, "state": "unanswered"} for question in ("domain", "reproduced")
    ]


def table(named, plain, cell="`x`"):
    return "| A | B |\n|:--|--:|\n" + f"| {cell} | b |\n" * named + "| a | `b` |\n" * plain


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        (table(6, 0), 6),
        (table(6, 4, "[a](b.md)"), 10),
        (table(6, 0, r"`a \| b`"), 6),
        (table(5, 0), None),
        (table(5, 4), None),
        (f"```\n{table(6, 0)}```\n", None),
        ("| `x` | b |\n" * 9, None),
    ],
)
def test_catalog_tables(project, text, rows):
    expected = [{"line": FIRST_LINE, "rows": rows}] if rows else []
    assert measured(project, text)["catalogTables"] == expected
    assert rules_of(project.record("folders")) == ["catalog-table"] * len(expected)


@pytest.mark.parametrize(
    ("text", "markers"),
    [
        ("In `1.2.3`, #412 and v1.2 on 2026-01-05", ["1.2.3", "#412", "v1.2", "2026-01-05"]),
        ("Takes 1.2 s, see #42, x1.2.3 and #123abc", []),
        ("Verified on 2026-01-05 in #412", ["#412"]),
        ("Two RUNS at 2026-01-05", []),
        ("A run moved on 2026-01-05", ["2026-01-05"]),
        ("Measured once. Moved on 2026-01-05", ["2026-01-05"]),
        ("Measured once. Moved a.py on 2026-01-05", []),
        ("On 2026-01-05 it passed, as on 2026-01-06", ["2026-01-05"]),
        ("```\nv1.2\n```", []),
    ],
)
def test_provenance(project, text, markers):
    assert [marker["text"] for marker in measured(project, text)["provenance"]] == markers


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("- a\n- It Replaced what was there", (1, "It", "was")),
        ("- a\n\n  more\n\n  ```\n  x\n  ```\n- That used to poll", (7, "That", "used to")),
        ("- a\n- It is replaced, and replaced more", (1, "It", "replaced")),
        ("- a\n- It is  replaced", None),
        ("- It was first", None),
        ("- a\n\nProse\n- It was", None),
        ("- a\n```\nx\n```\n- It was", None),
        ("- a\n  - It was\n* It was", None),
        ("- a\n- it was\n- Its value was\n- It washes\n- It ran", None),
        ("- a\n- It reads `was` in [x](was.md),\n  which was long", None),
    ],
)
def test_narration(project, text, found):
    rows = measured(project, text)["narration"]
    assert [(r["line"] - FIRST_LINE, r["pronoun"], r["verb"]) for r in rows] == [found] * bool(
        found
    )


def test_the_vocabulary_is_the_first_whole_one_and_without_one_nothing_is_scanned(project):
    project.write(context("- a\n- It was") | {".claude/rules/a.md": "## Narration pronouns\n`It`"})
    assert "not scanned" in project.cli("folders").stdout
    for source in ("governance/rules/a.md", ".claude/rules/z.md", ".claude/rules/b/c.md"):
        found = project.write({source: VOCABULARY}).record("folders")
        assert found["checkpoints"]["narration"]["source"] == source
    assert found["checkpoints"]["narration"]["verbs"] == ["was", "replaced", "used to"]
    assert rules_of(found) == ["narrated-history"]
    assert "rejected alternative is legitimate" in project.cli("folders").stdout


def test_bare_references_are_siblings_in_governed_split_folders(project):
    text = (
        "`a.md`, `index.md`, `other.md`, b.md, `.claude/context/sub/b.md`,\nbut `b.md`\n"
        "`b.md` <!-- audit-ignore-citations: x.md -->\n\n| A |\n|---|\n| `b.md` |\n"
    )
    entries = {"a.md": entry(text), "b.md": entry()}
    project.write(split(entries) | indexed(".claude/context", entries, "sub/index.md"))
    findings = project.record("folders")["findings"]
    assert {(f["rule"], f["path"]) for f in findings} == {
        ("bare-entry-reference", ".claude/context/sub/a.md")
    }
    assert [finding["line"] - FIRST_LINE for finding in findings] == [1, 6]

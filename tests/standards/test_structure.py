import pytest

from checks.sources.markdown import Document
from checks.standards.cadence import sentences_of
from checks.standards.structure import measure
from tests.support.project import rules_of

TABLE = "| a |\n|---|\n" + "| b |\n" * 50


def entry(text):
    return measure("a.md", Document(text))


def words(first, count):
    return f"{first}{' x' * (count - 1)}. "


@pytest.mark.parametrize(
    ("text", "heavy"),
    [
        ("- " + "a" * 398, []),
        ("- " + "a" * 399, [(1, 401)]),
        ("x\n\n10. " + "a" * 200 + "\n    " + "b" * 200, [(3, 405)]),
        ("- a\n  - " + "b" * 500, []),
        ("- a\n\n  " + "b" * 500, []),
        ("- a\n  ```\n  ```\n  " + "b" * 500, []),
        ("- a\n| " + "b" * 500, []),
        (f"- [a]({'b' * 500})", []),
        (f"- `[a]({'b' * 400})`", [(1, 409)]),
        ("---\nlist:\n- " + "a" * 500 + "\n---\n", []),
    ],
)
def test_bullets(text, heavy):
    assert [(bullet.line, bullet.characters) for bullet in entry(text).heavy_bullets] == heavy


@pytest.mark.parametrize(
    ("text", "heavy"),
    [
        ("A. B. C. D. Unterminated", []),
        ("# Title\nA. B.\n  C. D. E.", [(2, 5, 14)]),
        ("a" * 700, []),
        ("a" * 350 + "  \n" + "b" * 350, [(1, 0, 701)]),
        ("A. B. C.\n\nD. E.", []),
        *((f"{opening}A. B. C. D. E.", []) for opening in ("> ", "- ", "| ", "# ", "```\n")),
    ],
)
def test_paragraphs(text, heavy):
    assert [(p.line, p.sentences, p.characters) for p in entry(text).heavy_paragraphs] == heavy


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("One. Two! Three?", 3),
        ('He said "go." ("Then") it ran.) `code` follows.', 3),
        ("Use v1.2, e.g. this one. 3 remain. Émile too", 0),
    ],
)
def test_sentences(text, count):
    assert len(sentences_of(text)) == count


@pytest.mark.parametrize(
    ("text", "run"),
    [
        ("# A\n\n" + "a\n" * 40, (41, 3)),
        ("a\n# A\n" + "a" * 81 + "\n# B\nb\nb\n", (2, 3)),
        ("a\n```\n# code\n" + "x\n" * 50 + "```\nb\n", (2, 1)),
        ("a\n" * 9 + "\nSetext\n---\nb\n", (10, 1)),
        ("- a\n" * 50, (0, 0)),
        (f"- {'a' * 128}\n" * 25, (50, 1)),
        ("- a\n  - b\n" * 25, (50, 1)),
        ("Intro\n" + "- a\n" * 50, (51, 1)),
        (TABLE, (0, 0)),
        ("| b |\n" * 50, (50, 1)),
        ("Intro\n\n" + TABLE, (54, 1)),
        ("", (0, 0)),
    ],
)
def test_depth(text, run):
    assert (entry(text).longest_run, entry(text).longest_run_line) == run


def test_cadence_counts_all_and_names_the_earliest_worst():
    paragraphs = [
        words("A", 2) + words("B", 2),
        words("A", 2) + words("A", 2) + words("C", 8),
        words("A", 2) + words("B", 2) + words("C", 7),
        words("The", 3) + words('"The,', 3) + words("THE", 4),
        words("It", 3) + words("It", 3) + words("It", 4),
    ]
    cadence = entry("\n\n".join(paragraphs)).cadence.model_dump()
    worst = {"line": 7, "sentences": 3, "spread": 1, "repeats": 3, "opener": "the"}
    counts = {"measured": 4, "flat": 3, "repeating": 2}
    assert cadence == counts | {"flattest": worst, "mostRepeated": worst}


@pytest.mark.parametrize(
    ("rule", "fires", "silent"),
    [
        ("heavy-bullet", "- " + "a" * 399, "- " + "a" * 398),
        ("heavy-paragraph", "a" * 701, "a" * 700),
        ("deep-run", "a\n" * 41, "a\n" * 40),
        ("flat-cadence", "A. B. " + words("C", 6), "A. B. " + words("C", 7)),
        ("repeated-opener", "A. A. " + words("A", 9), "A. A. " + words("B", 9)),
    ],
)
def test_each_measure_is_advisory(project, rule, fires, silent):
    result = project.write({"fires.md": fires, "silent.md": silent}).cli("markdown", "--json")
    assert (result.code, rules_of(result.record)) == (0, [rule])
    assert result.record["findings"][0]["path"] == "fires.md"
    assert f"({rule}, advisory)\n  fires.md:1  " in project.cli("markdown").stdout

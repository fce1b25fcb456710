import pytest

from checks.sources.markdown import Document
from checks.standards.bans import Ban
from checks.standards.catalog import bundled_standard
from checks.standards.scan import scan

USUAL = bundled_standard("markdown.md").bans


def found(text, bans=USUAL):
    return [(hit.line, hit.column, hit.term) for hit in scan("a.md", Document(text), bans)]


@pytest.mark.parametrize(
    "text",
    [
        "just-in-time, not-just, adjust, justify, just_so, _just, just2, éjust, justé",
        "colours, promise, analyse, epicentre, colour_name",
        "---\ntitle: just; so\n---\ntext",
        "`just;` and ``a ` just``",
        "a `wrapped\njust` span",
        "~~~\njust\n~~~",
        "```\nunclosed; just",
        "text\n\n    indented; just",
        "> ```\n> just;\n> ```",
        "- ```\n  just;\n  ```",
        "1. step\n\n   ```\n   just;\n   ```",
        "[a](just/a;b.md) ![a](very.png 'just')",
        "[a](just a file.md)",
        "<just> <https://example.org/just;a> <a;b>",
        "https://example.org/just?a=1;b=2 and www.example.org/very",
        '[just]: https://example.org/very "really"',
        "[a][just]\n\n[just]: a.md",
        "&amp; &nbsp; &#8212; &#x2014;",
        "a <!-- just; so --> b",
        "<!--\njust\n\nvery\n-->",
        'a <span style="a: b; c: d" title="just\nvery">b</span>',
        '<div style="a: b; colour: d">\ntext\n</div>',
        "Run <code>a; just</code> now",
        '![a](a.png){: style="height:50px;width:150px"}',
        "<style>\np { colour: red; }\n</style>",
        "<example>\nRun `a; b` now\n```js\nf();\n```\n</example>",
        "| a | b |\n|---|---|\n| `x | just;` | y |",
    ],
)
def test_near_misses_and_what_is_not_prose_stay_silent(text):
    assert found(text) == []


@pytest.mark.parametrize(
    ("text", "column", "term"),
    [
        ("Just so", 1, "just"),
        ("a **VERY** b", 5, "very"),
        ("colour-coded", 1, "colour"),
        ("off-Centre", 5, "centre"),
        ("a—b", 2, "—"),
        ("# A robust plan", 5, "robust"),
        ("> really", 3, "really"),
        ("| a | just |\n|---|---|", 7, "just"),
        ("[just this](a.md)", 2, "just"),
        ("`code` İ😀 just", 11, "just"),
        ("an unclosed ` just", 15, "just"),
        ("See https://example.org; then", 24, ";"),
        ("See https://example.org—then", 24, "—"),
        ("R&D; more", 4, ";"),
        ("a < just > b", 5, "just"),
        ("<p>just</p>", 4, "just"),
        ("\ufeffjust\r\n", 1, "just"),
    ],
)
def test_a_hit_has_its_exact_column(text, column, term):
    assert found(text) == [(1, column, term)]


def test_indented_list_text_is_scanned():
    assert found("- a\n    - b\n\n      just\n") == [(4, 7, "just")]


def test_every_occurrence_comes_in_order():
    assert found("very; very\njust") == [
        (1, 1, "very"),
        (1, 5, ";"),
        (1, 7, "very"),
        (2, 1, "just"),
    ]


def test_a_word_that_ends_another_banned_word_hits_once():
    bans = (Ban("word", "very", "a.md"), Ban("word", "every", "a.md"))
    assert found("every very", bans) == [(1, 1, "every"), (1, 7, "very")]


def test_code_is_not_prose():
    text = "`just`\n\n- a\n  ```\n  just\n  ```\n\n````\n```\njust\n```\n````\n\nIt is just so.\n"
    assert found(text) == [(14, 7, "just")]


def test_lines_count_frontmatter_under_crlf():
    text = "---\r\ntitle: a\r\n---\r\n`leverage`\r\nWe leverage it.\r\n"
    assert found(text) == [(5, 4, "leverage")]

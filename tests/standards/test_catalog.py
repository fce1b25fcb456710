import pytest

from checks.sources.markdown import Document
from checks.standards.bans import declared_bans
from checks.standards.catalog import is_adopted
from checks.standards.scope import claims, declared_paths
from tests.support.standards import standard


@pytest.mark.parametrize(
    ("statement", "paths"),
    [
        ("Covers `docs/` and each `README.md`. See `style.md`.", ("docs/", "README.md")),
        ("Covers `docs/` and\nwrapped `wiki/`.\nNot `other/`.", ("docs/", "wiki/")),
        ("Covers `v1.2/` without a period", ("v1.2/",)),
        ("<!-- a note -->\n\nCovers `docs/`.", ("docs/",)),
        ("Covers `docs/`\nDoes not govern: `docs/old/`", ("docs/",)),
        ("Covers `docs/`.\n\nDoes not govern:\n\n- `docs/old/`", ("docs/",)),
        ("Governs voice. It is an attribute\nstandard, unlike `x.md`.", ("*",)),
        ("Governs `docs/`. It is no attribute standard.", ("docs/",)),
        ("Governs an attribute, the voice.", ("*",)),
        ("Governs voice. It governs an attribute.", ()),
        ("Governs the pages that describe each attribute.", ()),
        ("Governs the guides. They live in `docs/`.", ()),
        ("## Next\n\nCovers `docs/`.", ()),
    ],
)
def test_scope_statement(statement, paths):
    assert declared_paths(Document(standard(statement))) == paths


def test_a_fenced_scope_heading_is_ignored():
    template = "```markdown\n## Scope\n\nGoverns `template/`.\n```\n\n"
    assert declared_paths(Document(f"{template}## Scope\n\nGoverns `docs/`.\n")) == ("docs/",)


@pytest.mark.parametrize(
    ("declaration", "matches", "misses"),
    [
        ("*", ["a.md", "a/b.md"], []),
        ("docs/", ["docs/a.md", "web/docs/x/a.md"], ["mydocs/a.md", "Docs/a.md", "a/docs"]),
        ("README.md", ["README.md", "api/README.md"], ["OLD-README.md", "README.md/a.md"]),
        ("a/b.md", ["a/b.md", "x/a/b.md"], ["b.md", "xa/b.md"]),
        ("plans/f-<slug>.md", ["plans/f-login.md"], ["plans/f-a/b.md", "plans/f-.md"]),
        ("t/<nn>-<topic>/", ["t/01-git/a.md"], ["t/01/a.md", "t/01-git.md"]),
        ("./docs/", ["docs/a.md"], ["web/docs/a.md"]),
        ("[id]?.md", ["[id]?.md"], ["ix.md"]),
        ("<a>" * 40 + "x.md", ["y" * 40 + "x.md"], ["y" * 200 + ".md"]),
    ],
)
def test_path_matching(declaration, matches, misses):
    assert [path for path in matches + misses if claims(declaration, path)] == matches


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("## Punctuation\n- Do not use `;`, `...`, `a` or `…`", [";", "…"]),
        ("## Language\n- Do not use `simply`, `of course`, `Very`, `e2e`, `;`", ["simply"]),
        ("## Language\n- Do not use `one`,\n  `two`\n  - Do not use `nested`", ["one", "two"]),
        ("## Language\n### Words\n- Do not use `one`\n## Other\n- Do not use `two`", ["one"]),
        ("## Language\n```\n- Do not use `one`\n## Other\n```\n- Do not use `two`", ["two"]),
        ("## Language\n- Avoid `one`\n\nDo not use `two`\n\n> - Do not use `three`", []),
        ("## Punctuation\n- Do not use `word`", []),
        ("## Language\n- Do not use `a`\n-\xa0Prefer `b`\n-\xa0Do\xa0not use `c`", ["a", "c"]),
        ("## Language\n- Use American English spelling `-or` `-our` `color` `gray`", ["colour"]),
        ("## Language\n- Use American English spelling `-r` `-x` `-or` `-our` `color`", ["colox"]),
        ("## Language\n- Use American English spelling `-or` `-our` `-er` `color`", []),
        ("## Language\n- Use American English spelling `color`", []),
    ],
)
def test_bans(text, terms):
    assert [ban.term for ban in declared_bans(Document(text), "x.md")] == terms


def test_the_bundled_standard_yields_the_21_usual_terms(project):
    bans = project.write({"a.md": "a\n"}).record("markdown")["bans"]
    words = "seamless robust powerful revolutionary enhanced allows leverage"
    assert bans == {
        "characters": ["—", ";"],
        "words": [*words.split(), "simply", "just", "easily", "quickly", "very", "really"],
        "spellings": ["organise", "summarise", "recognise", "behaviour", "colour", "centre"],
        "emptySets": [],
    }


def test_the_catalog_takes_the_first_of_each_file_name(folder):
    first = standard("Governs `first/`.")
    folder.write(
        {
            "standards/docs.md": first,
            "standards/index.md": "# Index\n",
            "standards/deeper/skipped.md": first,
            "standards/folder.md/a.md": first,
            ".claude/standards/docs.md": standard("Governs `second/`."),
            ".claude/standards/plan.md": standard("Governs `plans/`."),
        }
    )
    entries = folder.record("standards", "--list")["standards"]
    assert [(e["name"], e["appliesTo"], e["path"]) for e in entries] == [
        ("docs", ["first/"], "standards/docs.md"),
        ("markdown", ["*"], None),
        ("plan", ["plans/"], ".claude/standards/plan.md"),
    ]
    assert (entries[0]["description"], entries[0]["content"]) == ("A test standard", first)
    assert "docs  standards/docs.md\n  A test standard\n  Applies to first/\n" in (
        folder.cli("standards", "--list").stdout
    )


def test_invalid_frontmatter_keeps_its_description(folder):
    folder.write({"standards/a.md": "---\ndescription: Use when: x\n---\n"})
    assert folder.record("standards", "--list")["standards"][0]["description"] == "Use when: x"


def test_a_glob_in_a_scope_is_said_to_be_literal(folder):
    folder.write({"standards/a.md": standard("Governs `docs/**/*.md`.")})
    [gap] = folder.record("standards", "--list")["not_measured"]
    assert gap["what"] == "standards/a.md" and "literally" in gap["reason"]


@pytest.mark.parametrize(
    ("files", "adopted"),
    [
        ({}, False),
        ({"standards/docs.md": standard("Governs `docs/`.")}, True),
        ({".claude/standards/prose.md": standard("An attribute standard.")}, True),
        ({"standards/a.md": "## Scope\n\n`docs/`\n\n## Language\n\n- Do not use `x`\n"}, True),
        ({"standards/iso.md": "# ISO 8601\n\n## Scope\n\nCovers `YYYY-MM-DD`.\n"}, False),
        ({"standards/code.md": "---\ntitle: Code\ndescription: Style\n---\n# Code\n"}, False),
        ({"standards/index.md": standard("Governs `docs/`."), "standards/b.md": b"\0"}, False),
    ],
)
def test_adoption(folder, files, adopted):
    assert is_adopted(folder.write(files).open()) is adopted

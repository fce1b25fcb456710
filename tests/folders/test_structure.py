"""Index drift, required sections and stubs."""

import pytest

from mcp_server.cli import main
from tests.folders.layout import SECTIONS, context, entry, index, indexed, split
from tests.support.project import rules_of


@pytest.mark.parametrize(
    ("rows", "unlisted", "missing"),
    [
        ("* [A](./a.md#top)", [], []),
        ('+ [A [b]](<a.md> "Title")', [], []),
        ("- [A](../context/a.md)\n- [A](/.claude/context/a.md)", [], []),
        ("- [A](a.md)\n- [Web](https://example.com/b.md)\n- [Up](#top)", [], []),
        ("- [A](a.md)\n\n```\n- [B](b.md)\n```", [], []),
        ("```\n- [A](a.md)\n```", ["a.md"], []),
        ("- Group\n  - [A](a.md)\n- See [A](a.md)\n\n1. [A](a.md)", ["a.md"], []),
        ("- [A](A.md)", ["a.md"], ["A.md"]),
        ("- [A](a.md)\n- [B](./b.md#x)\n- [C](c/index.md)", [], ["b.md", "c/index.md"]),
    ],
)
def test_rows(project, rows, unlisted, missing):
    project.write(context() | {".claude/context/index.md": index(text=rows)})
    [drift] = project.record("folders")["indexDrift"]
    assert (drift["unlisted"], drift["missing"]) == (unlisted, missing)


def test_names_may_be_written_raw_or_encoded(project):
    names = ("my plan.md", "año (2).md", "c#.md")
    project.write(indexed(".claude/context", dict.fromkeys(names, entry()), "my%20plan.md"))
    assert project.record("folders")["findings"] == []


def test_a_dead_row_has_its_line_and_the_likely_new_name(project):
    files = {".claude/context/deploys.md": entry(), ".claude/context/index.md": index("deploy.md")}
    dead = project.write(files).record("folders")["findings"][1]
    assert dead["line"] == 5 and "Did you mean 'deploys.md'?" in dead["message"]


def test_a_split_folder_belongs_to_the_nearest_index_above_it(project):
    project.write(split({}) | indexed(".claude/context/sub/bare/deep", {}))
    [finding] = project.record("folders")["findings"]
    assert finding["path"] == ".claude/context/sub/index.md"
    assert (finding["rule"], finding["target"]) == ("unlisted-folder", "bare/deep/index.md")


@pytest.mark.parametrize(
    ("fields", "absent"),
    [
        ("title: T\ndescription: Use when: always\ncategory: C\n", None),
        ("title: 'T'\ndescription:\n  Wrapped\n", None),
        ("title:\ndescription: D\n", "no title."),
        ('title: ""\nmeta:\n  description: D\n', "no title or description."),
    ],
)
def test_frontmatter_fields(project, fields, absent):
    project.write(context() | {".claude/context/a.md": f"---\n{fields}---\n{SECTIONS}"})
    messages = [finding["message"] for finding in project.record("folders")["findings"]]
    assert messages == ([f"The frontmatter has {absent}"] if absent else [])


@pytest.mark.parametrize(
    ("sections", "fields", "missing"),
    [
        ("# Overview\n###### Layout \n", "", None),
        ("## overview\n## Layout notes\n", "", ["Overview", "Layout"]),
        ("## Overview\n```\n## Layout\n```\n", "# Layout\n", ["Layout"]),
        ("", "stub:  true \n", None),
        ("## Layout\n", "stub: True\n", ["Overview"]),
        ("## Layout\n", 'stub: "true"\n', ["Overview"]),
        ("## Layout\n", "stub: true # later\n", ["Overview"]),
        ("## Layout\nstub: true\n", "x:\n  stub: true\n", ["Overview"]),
    ],
)
def test_a_top_level_entry_answers_alone(project, sections, fields, missing):
    entries = {"a.md": entry(), "b.md": entry(sections=sections, fields=fields)}
    found = project.write(indexed(".claude/context", entries)).record("folders")
    expected = [{"rel": ".claude/context/b.md", "missing": missing}] if missing else []
    assert found["missingSections"] == expected


@pytest.mark.parametrize(
    ("entries", "missing"),
    [
        ([entry(sections="## Overview\n"), entry(sections="## Layout\n")], None),
        ([entry(sections="## Overview\n"), entry(fields="stub: true\n")], ["Layout"]),
        ([entry(sections="", fields="stub: true\n")], None),
        ([], None),
    ],
)
def test_a_split_folder_answers_as_one(project, entries, missing):
    found = project.write(split({f"{n}.md": text for n, text in enumerate(entries)})).record(
        "folders"
    )
    expected = [{"rel": ".claude/context/sub", "missing": missing}] if missing else []
    assert found["missingSections"] == expected


def test_other_folders_owe_no_sections_and_stubs_are_still_measured(project):
    project.write(indexed(".claude/diagrams", {"a.md": entry("v1.2", sections="")}))
    project.write(indexed(".claude/context", {"a.md": entry("v1.2", fields="stub: true\n")}))
    assert rules_of(project.record("folders")) == ["provenance-marker"]


@pytest.mark.parametrize(
    ("text", "installed"),
    [
        ("---\ntitle: $1\nstub: true\n---\n\nstub: true\n", "---\ntitle: $1\n---\n\nstub: true\n"),
        ("---\nstub: true\n\n---\n\n\n  Body\n", "  Body\n"),
        ("---\nstub: True\n---\nBody\n", "---\nstub: True\n---\nBody\n"),
        ("---\n\n---\nBody\n", "---\n\n---\nBody\n"),
        ("Body\nstub: true\nMore\n", "Body\nstub: true\nMore\n"),
    ],
)
def test_stripping_a_stub(folder, text, installed):
    folder.write({"a.md": text, "a.txt": text})
    assert folder.cli("folders", "--strip-stub", "a.md").stdout == installed
    assert folder.record("folders", "--strip-stub", "a.txt")["text"] == text
    assert (folder.root / "a.md").read_text(encoding="utf-8") == text


def test_a_piped_stub_keeps_every_other_byte(folder, capfdbinary):
    folder.write({"a.md": b"\xef\xbb\xbf---\r\nstub: true\r\nt: \xff\r\n---\r\n\x1b end "})
    assert main(["folders", "--strip-stub", "a.md"], folder.environment()) == 0
    assert capfdbinary.readouterr().out == b"\xef\xbb\xbf---\r\nt: \xff\r\n---\r\n\x1b end "


@pytest.mark.parametrize("name", ["gone.md", ".", ".env"])
def test_stripping_what_cannot_be_printed_is_refused(folder, name):
    result = folder.write({".env": "KEY=1"}).cli("folders", "--strip-stub", name)
    assert (result.code, result.stdout) == (1, "")

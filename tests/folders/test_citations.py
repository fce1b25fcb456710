import pytest

from tests.folders.layout import context

GONE, OTHER, THERE = (f".claude/context/{name}.md" for name in ("gone", "other", "a"))


def counts(project, files):
    citations = project.write(context() | files).record("folders", "--citations-only")["citations"]
    return citations["total"], len(citations["unresolved"])


@pytest.mark.parametrize(
    ("text", "total", "unresolved"),
    [
        (f"See `{THERE}`, [x](../{THERE}#top) and @{GONE}.", 3, 1),
        (f"---\nsee: {GONE}\n---\n", 1, 1),
        (f"_{GONE}_ and\n\n    {GONE}", 2, 2),
        (".claude/context/A.md", 1, 1),
        (".claude/context/../../../repo/README.md", 1, 1),
        (".claude/diagrams/x.md .claude/context/<name>.md .claude/context/*.md", 0, 0),
        (f"https://example.com/blob/main/{GONE} ~/{GONE} $HOME/{GONE} {GONE}x", 0, 0),
        (f"[site](https://example.com),{GONE}", 1, 1),
        (f"pkg/{OTHER} ./pkg/{OTHER} /pkg/{OTHER} lib/{OTHER} pkg/{THERE}", 5, 1),
        (f"{GONE} {THERE} <!-- audit-ignore-citations -->\n{GONE}", 1, 1),
        (f"{GONE} {OTHER} <!-- audit-ignore-citations: {GONE} -->", 1, 1),
        (f"{GONE} {OTHER} {THERE} <!--audit-ignore-citations:{GONE}, {OTHER}-->", 1, 0),
        (f"{GONE} # audit-ignore-citations", 0, 0),
        (f"{GONE} needs the audit-ignore-citations marker", 1, 1),
        (f"{GONE} <!-- audit-ignore-citations: -->", 1, 1),
    ],
)
def test_what_counts(project, text, total, unresolved):
    assert counts(project, {"README.md": text, f"pkg/{OTHER}": ""}) == (total, unresolved)


def test_fences_hide_citations_wherever_they_nest_but_only_in_markdown(project):
    text = (
        f"- ```\n  {GONE}\n  ```\n\n> ~~~\n> {GONE}\n> ~~~\n\n"
        f"````\n```\n{GONE}\n```\n````\n\n{OTHER}\n"
    )
    project.write(context() | {"a.md": text, "a.sh": f"```\n{GONE}\n```\n"})
    assert project.record("folders")["citations"]["unresolved"] == [
        {"file": "a.md", "line": 15, "path": OTHER},
        {"file": "a.sh", "line": 2, "path": GONE},
    ]


def test_examples_and_configured_exclusions_are_skipped(project):
    skipped = "scripts/sandbox/a scripts/eval/a a/fixtures/b __fixtures__/a a.test.ts old/a.md"
    scanned = "a/scripts/eval/a my-fixtures/a a.test.js"
    files = dict.fromkeys(f"{skipped} {scanned}".split(), GONE)
    assert counts(project, files | {".ctxscope.yaml": "folders: {exclude: [old/]}"}) == (3, 3)


def test_staged_untracked_and_accented_files_are_scanned_and_deletions_noticed(project):
    project.commit(context() | {GONE: "", ".gitignore": "ignored.md\n"})
    project.write({"staged.md": GONE}).git("add", "staged.md")
    project.write({"docs/año nuevo.md": GONE, "ignored.md": GONE, "image.png": b"\0\xff"})
    (project.root / GONE).unlink()
    found = project.link("docs/loop", "loop").link("shortcut", "docs").record("folders")
    assert [c["file"] for c in found["citations"]["unresolved"]] == [
        "docs/año nuevo.md",
        "staged.md",
    ]
    assert [gap["what"] for gap in found["not_measured"]] == ["narration"]


def test_a_file_that_was_not_scanned_breaks_the_silence(project):
    project.write(context() | {"deep.md": f"{GONE}\n```\n```\n" + "x" * 5_000_000})
    result = project.cli("folders", "--citations-only")
    assert result.code == 0 and "deep.md: Markdown longer than" in result.stdout


def test_the_common_marker_suppresses_and_is_counted(project):
    project.write(context(f"{GONE} <!-- ctxscope-ignore: unresolved-citation -->\n{OTHER}\n"))
    found = project.record("folders")
    assert ([f["target"] for f in found["findings"]], found["suppressed"]) == ([OTHER], 1)

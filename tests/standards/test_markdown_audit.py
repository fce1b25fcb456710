import pytest

from tests.support.project import Project
from tests.support.standards import hits, standard


@pytest.fixture
def tree(project):
    names = ("a.md", "index.md", "gone.md", "docs/b.md", "docs/deep/c.md", "docs2/[id].md", "x.txt")
    project.commit({".gitignore": "ignored/\n"} | dict.fromkeys(names, "a\n"))
    (project.root / "gone.md").unlink()
    return project.write({"new.md": "a\n", "ignored/d.md": "a\n"})


def read(record):
    return [entry["path"] for entry in record["entries"]]


def test_every_listed_file_is_read_but_deleted_ones(tree):
    expected = ["a.md", "docs/b.md", "docs/deep/c.md", "docs2/[id].md", "index.md", "new.md"]
    record = tree.record("markdown")
    assert (read(record), record["files"]) == (expected, expected)


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["docs"], ["docs/b.md", "docs/deep/c.md"]),
        (["./docs/deep/", "docs/../a.md", "a.md"], ["a.md", "docs/deep/c.md"]),
        (["docs/*.md"], ["docs/b.md"]),
        (["**/{b,c}.md"], ["docs/b.md", "docs/deep/c.md"]),
        (["docs/d*"], ["docs/deep/c.md"]),
        (["docs2/[id].md"], ["docs2/[id].md"]),
        (["ignored/d.md"], ["ignored/d.md"]),
    ],
)
def test_arguments_narrow_the_list(tree, arguments, expected):
    record = tree.record("markdown", *arguments)
    assert (read(record), record["unmatchedPaths"]) == (expected, [])


def test_arguments_that_match_nothing_are_reported(tree):
    tree.write_home({"outside.md": "a\n"})
    unmatched = ["nope.md", "ignored", "x.txt", "*.rst", "gone.md", "~/outside.md", "a\0.md"]
    record = tree.record("markdown", unmatched[0], "a.md", *unmatched[1:])
    assert (read(record), record["unmatchedPaths"]) == (["a.md"], [*unmatched[:-1], "a\ufffd.md"])
    assert "No Markdown file matches nope.md" in tree.cli("markdown", "a.md", "nope.md").stdout


def test_an_argument_may_lead_to_another_repository(tree):
    elsewhere = Project(tree.base, "elsewhere")
    assert read(elsewhere.record("markdown", "../repo/docs/*.md")) == ["docs/b.md"]
    assert len(elsewhere.record("markdown", tree.root)["files"]) == 6


@pytest.mark.parametrize("arguments", [[], ["nope"], ["{1..99999}.md"]])
def test_no_selected_file_is_refused(project, arguments):
    assert project.record("markdown", *arguments)["outcome"] == "refused"


def test_outside_git_is_refused(folder):
    result = folder.write({"a.md": "a\n"}).cli("markdown", "a.md")
    assert result.code == 1 and "not a git repository" in result.stderr


def test_the_record(project):
    result = project.write({"a.md": "# A\n\nIt is just so.\n"}).cli("markdown", "--json")
    assert (result.code, result.record["findings"][0]["column"]) == (2, 7)
    assert result.record["entries"] == [
        {
            "path": "a.md",
            "bans": [{"line": 3, "column": 6, "kind": "word", "term": "just"}],
            "longestRun": 2,
            "longestRunLine": 3,
            "heavyBullets": [],
            "heavyParagraphs": [],
            "cadence": {"measured": 0, "flat": 0, "repeating": 0},
        }
    ]
    assert result.record["checkpoints"] == {
        "run": 40,
        "peerBullet": 130,
        "bullet": 400,
        "paragraph": 700,
        "sentences": 4,
        "renderWidth": 80,
        "cadence": 3,
        "spread": 5,
        "opener": 2,
    }
    output = project.cli("markdown").stdout
    assert "a.md:3:7  banned word `just`" in output and "phrases and voice" in output


def test_many_hits_are_summed_by_term(project):
    output = project.write({"a.md": "a; just;\n\n" * 30}).cli("markdown").stdout
    assert ";         60  ██" in output and "and 40 more" in output


def test_the_repositorys_bans_replace_the_usual_ones_in_the_whole_tree(project):
    project.write({"standards/docs.md": standard("Governs `docs/`.", words=["maybe"])})
    record = project.write(dict.fromkeys(["docs/a.md", "b.md"], "just maybe\n")).record("markdown")
    assert hits(record) == [("b.md", 1, "maybe"), ("docs/a.md", 1, "maybe")]
    assert record["bans"]["emptySets"] == ["characters", "spellings"]


@pytest.mark.parametrize(
    ("name", "text", "term"),
    [
        ("markdown.md", standard("An attribute standard."), "just"),
        ("markdown.md", "## Language\n\n- Do not use `any`\n", "any"),
        ("prose.md", "---\ntitle: a\ndescription: b\n---\n## Language\n- Do not use `any`", "any"),
        ("typescript.md", "## Language\n\n- Do not use `any`\n", "just"),
    ],
)
def test_which_standards_replace_the_usual_bans(project, name, text, term):
    project.write({f"standards/{name}": text, "a.md": "just any\n"})
    assert hits(project.record("markdown", "a.md")) == [("a.md", 1, term)]


def test_a_suppressed_hit_leaves_the_entries_and_the_verdict(project):
    project.write({"a.md": "<!-- ctxscope-ignore: banned-word -->\njust\n"})
    result = project.cli("markdown", "--json")
    record = result.record
    assert (result.code, record["suppressed"], record["entries"][0]["bans"]) == (0, 1, [])


def test_a_link_is_not_counted_twice_and_a_bad_file_costs_only_itself(project):
    project.write({"AGENTS.md": "just\n", "bad.md": b"\0"})
    record = project.link("CLAUDE.md", "AGENTS.md").link("loop.md", "loop.md").record("markdown")
    assert (hits(record), record["files"]) == ([("AGENTS.md", 1, "just")], ["AGENTS.md"])
    assert record["skipped"] == [{"path": "CLAUDE.md", "reason": "the same file as AGENTS.md"}]
    assert [gap["what"] for gap in record["not_measured"]][:2] == ["bad.md", "loop.md"]


@pytest.mark.parametrize(
    ("arguments", "files"),
    [
        ({}, 6),
        ({"path": "docs"}, 2),
        ({"path": "docs", "paths": ["deep"]}, 1),
        ({"paths": "a.md"}, 1),
        ({"paths": '["a.md", "docs"]'}, 3),
    ],
)
async def test_the_tools_arguments_choose_the_files(tree, arguments, files):
    async with tree.client() as client:
        result = await client.call_tool("audit_markdown", arguments)
    assert f" in {files} Markdown file" in result.structured_content["headline"]

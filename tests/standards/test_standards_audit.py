import os

import pytest

from checks.standards import catalog
from mcp_server.paging import DEFAULT_PAGE_CHARS, compact
from tests.support.project import Project, rules_of
from tests.support.standards import hits, standard

WARNING = "⚠ Baseline unusable. Audited the uncommitted set only."
NO_CHANGES = "✅ No markdown changes to audit."
NO_VIOLATIONS = "✅ No violations."


def branched(project, files=None):
    """On a branch one commit ahead of `main`, which holds `files`."""
    project.commit(files)
    project.git("switch", "-qc", "feature")
    project.commit()
    return project


def audited(record):
    return [file["path"] for file in record["files"]]


def gaps(record):
    return {gap["what"]: gap["reason"] for gap in record["not_measured"]}


def test_findings_are_grouped_by_file_with_line_and_standard(project):
    branched(project, {"standards/prose.md": standard("Governs `docs/`.", words=["basically"])})
    project.commit({"docs/a.md": "One; two.\n\nBasically.\n", "b.md": "Basically just.\n"})
    result = project.cli("standards")
    assert result.code == 2
    assert (
        "b.md\n\n- L1: `markdown.md`, banned word `just`\n\n"
        "docs/a.md\n\n- L1: `markdown.md`, banned character `;`\n"
        "- L3: `prose.md`, banned word `basically`\n"
    ) in result.stdout
    assert WARNING not in result.stdout and NO_VIOLATIONS not in result.stdout


def test_the_record(project):
    base = branched(project).git("rev-parse", "main")
    record = project.write({"a.md": "The colour.\n"}).record("standards")
    assert record["baseline"] == {"ref": "main", "commit": base, "usable": True, "reason": None}
    assert record["files"] == [{"path": "a.md", "standards": ["markdown.md"]}]
    expected = {"rule": "banned-spelling", "line": 1, "column": 5, "standard": "markdown.md"}
    expected |= {"kind": "spelling", "term": "colour", "gates": True, "fix": None}
    assert expected.items() <= record["findings"][0].items()


def test_success_says_what_was_and_was_not_checked(project):
    result = branched(project).write({"a.md": "Fine.\n"}).cli("standards")
    assert result.code == 0
    assert result.stdout.splitlines()[:2] == [
        NO_VIOLATIONS,
        "No findings in 1 changed file, with 21 bans loaded "
        "and 1 standard left for judgment review.",
    ]
    assert "Used the bundled markdown.md" in result.stdout
    assert "judgment rules" in gaps(project.record("standards"))


def test_the_repositorys_own_markdown_standard_replaces_the_bundled_one(project):
    own = standard("An attribute standard.", characters=["!"])
    branched(project, {".claude/standards/markdown.md": own})
    record = project.write({"a.md": "Just so!\n"}).record("standards")
    assert (hits(record), record["bundled"]) == ([("a.md", 1, "!")], [])


def test_a_term_banned_twice_is_one_finding(project):
    branched(project, {"standards/prose.md": standard("An attribute standard.", words=["just"])})
    record = project.write({"a.md": "just\n"}).record("standards")
    assert [finding["standard"] for finding in record["findings"]] == ["prose.md"]


def test_loading_no_bans_is_a_warning(project):
    branched(project, {"standards/markdown.md": standard("An attribute standard.")})
    result = project.write({"a.md": "just\n"}).cli("standards")
    assert result.code == 0 and "⚠ No bans loaded" in result.stdout
    assert "pattern rules" in gaps(project.record("standards"))


def test_no_changes_comes_before_a_faulty_standard(project):
    branched(project, {"standards/a.md": "# No scope\n", "old.md": "just\n"})
    result = project.write({"a.txt": "just\n"}).cli("standards")
    assert (result.code, result.stdout.splitlines()[0]) == (0, NO_CHANGES)


def test_committed_staged_unstaged_and_untracked_files_count(project):
    names = ("unstaged.md", "deleted.md", "untouched.md")
    branched(project, {".gitignore": "ignored.md\n"} | dict.fromkeys(names, "just\n"))
    project.commit({"committed.md": "a\n"})
    project.write({"staged.md": "a\n"}).git("add", "staged.md")
    project.write({"unstaged.md": "just\nmore\n", "untracked.md": "a\n", "ignored.md": "a\n"})
    (project.root / "deleted.md").unlink()
    record = project.record("standards")
    assert audited(record) == ["committed.md", "staged.md", "unstaged.md", "untracked.md"]
    assert hits(record) == [("unstaged.md", 1, "just")]
    assert record["skipped"] == [{"path": "deleted.md", "reason": "deleted"}]


def test_work_that_main_gained_since_is_not_a_change(project):
    branched(project, {"a.md": "a\n"}).git("switch", "-q", "main")
    project.commit({"a.md": "b\n"})
    project.git("switch", "-q", "feature")
    assert project.record("standards")["verdict"] == NO_CHANGES


@pytest.mark.parametrize("renames", ["true", "false"])
def test_a_renamed_file_meets_the_standards_of_its_new_path(project, renames):
    docs = standard("Governs `docs/`.", words=["basically"])
    branched(project, {"standards/docs.md": docs, "a.md": "basically\n", "docs/keep": ""})
    project.git("config", "diff.renames", renames)
    project.git("mv", "a.md", "docs/a.md")
    assert hits(project.record("standards")) == [("docs/a.md", 1, "basically")]


def test_a_name_that_git_would_quote_is_audited(project):
    branched(project).commit({"docs/año nuevo.md": "just\n"})
    assert hits(project.record("standards", "docs")) == [("docs/año nuevo.md", 1, "just")]


def test_a_default_branch_named_master_and_a_named_base(project):
    branched(project).git("branch", "-m", "main", "master")
    project.commit({"a.md": "a\n"})
    project.commit({"b.md": "b\n"})
    assert audited(project.record("standards")) == ["a.md", "b.md"]
    assert audited(project.record("standards", "--base", "HEAD~1")) == ["b.md"]


def test_an_invalid_base_is_refused(project):
    result = branched(project).cli("standards", "--base", "mian", "--json")
    assert (result.code, result.record["outcome"]) == (1, "refused")
    assert "'mian' names no commit" in result.stderr


def test_a_base_equal_to_head_leaves_the_uncommitted_set(project):
    project.commit({"old.md": "just\n"})
    assert project.cli("standards").stdout.splitlines()[:2] == [WARNING, NO_CHANGES]
    project.write({"new.md": "Fine.\n"})
    assert project.cli("standards").stdout.splitlines()[:2] == [WARNING, NO_VIOLATIONS]


def test_without_commits_every_listed_file_is_audited(project):
    project.write({"staged.md": "a\n", "untracked.md": "a\n"}).git("add", "staged.md")
    record = project.record("standards")
    assert (audited(record), record["warning"]) == (["staged.md", "untracked.md"], WARNING)
    assert "no commits" in gaps(record)["committed changes"]


@pytest.mark.parametrize("branch", ["main", "feature"])
def test_a_shallow_clone_gives_its_cause(project, branch):
    project.commit()
    branched(project).commit({"a.md": "just\n"})
    clone = Project(project.base, "clone")
    clone.git("clone", "-q", "--depth=1", "-b", branch, project.root.as_uri(), ".")
    output = clone.cli("standards").stdout
    assert output.startswith(WARNING) and "shallow" in output


def test_unrelated_history_gives_its_cause(project):
    project.commit(message="One start")
    project.git("switch", "-q", "--orphan", "other")
    project.commit({"a.md": "just\n"})
    record = project.record("standards")
    assert not record["baseline"]["usable"] and "unrelated" in gaps(record)["committed changes"]


def test_outside_git_is_refused(folder):
    result = folder.write({"a.md": "a\n"}).cli("standards")
    assert result.code == 1 and "not a git repository" in result.stderr


def test_generated_files_are_dropped_and_their_near_misses_stay(project):
    copy = "---\nconsumers: git-commit, git-stage\n---\n"
    kept = {
        "allowed/keep.md": "",
        "by-hand/index.md": "---\ndescription: Use when: x\nauto: false # kept\n---\n",
        "references/a.md": copy,
        "skills/a/references/own.md": "---\ntitle: Own\n---\nconsumers: a\n",
        "source.md": copy,
    }
    dropped = {
        ".claude/skills/a/references/copy.md": copy,
        "build/deep/a.md": "",
        "docs/index.md": "---\nauto: true\n---\n",
        "index.md": "",
    }
    branched(project, {".gitignore": "build/\nallowed/*\n!allowed/keep.md\n"})
    project.write(kept | dropped).git("add", "-f", "build")
    record = project.record("standards")
    assert audited(record) == list(kept)
    assert [row["path"] for row in record["skipped"]] == list(dropped)


def test_an_unscoped_standard_is_a_finding_though_unchanged(project):
    branched(project, {"standards/docs.md": standard("Governs the guides. In `docs/`.")})
    result = project.write({"a.md": "just\n"}).cli("standards", "--json")
    assert result.code == 2
    assert [(f["rule"], f["path"], f["line"]) for f in result.record["findings"]] == [
        ("banned-word", "a.md", 1),
        ("unscoped-standard", "standards/docs.md", 8),
    ]


def test_an_unreadable_standard_is_a_finding_against_each_of_its_files(project):
    branched(project, {"standards/docs.md": standard("Governs `docs/`.")})
    project.write({"standards/docs.md": b"\0", "docs/a.md": "", "docs/b.md": "", "c.md": "just"})
    assert [(f["rule"], f["path"]) for f in project.record("standards")["findings"]] == [
        ("banned-word", "c.md"),
        ("unreadable-standard", "docs/a.md"),
        ("unreadable-standard", "docs/b.md"),
    ]


def test_a_standard_is_missing_until_git_is_told_of_its_removal(project):
    docs, base = standard("Governs `docs/`."), standard("An attribute standard.")
    branched(project, {"standards/docs.md": docs, "standards/markdown.md": base})
    project.write({"docs/a.md": "a\n", "b.md": "a\n"})
    for name in ("docs.md", "markdown.md"):
        (project.root / "standards" / name).unlink()
    record = project.record("standards")
    [finding] = record["findings"]
    assert (finding["rule"], finding["path"]) == ("unreadable-standard", "docs/a.md")
    assert record["bundled"] == ["markdown.md"]
    project.git("rm", "-q", "standards/docs.md")
    assert project.record("standards")["verdict"] == NO_VIOLATIONS


@pytest.mark.parametrize(("name", "against"), [("markdown", "a.md"), ("x", "standards/x.md")])
def test_a_standard_that_is_a_dead_link(project, name, against):
    branched(project.link(f"standards/{name}.md", "gone.md")).write({"a.md": "a\n"})
    [finding] = project.record("standards")["findings"]
    assert (finding["rule"], finding["path"]) == ("unreadable-standard", against)


def test_without_any_markdown_standard_both_audits_refuse(project, monkeypatch):
    monkeypatch.setattr(catalog, "BUNDLED", project.base / "absent")
    project.write({"a.md": "a\n"})
    for command in ("standards", "markdown"):
        result = project.cli(command)
        assert result.code == 1 and "markdown.md" in result.stderr


def test_a_bad_file_costs_only_itself_and_is_never_a_success(project):
    project.write_home({"private.md": "just SECRET\n"}).write({".env": "just SECRET\n"})
    project.link("out.md", project.home / "private.md").link("env.md", ".env")
    record = project.write({"binary.md": b"\0"}).record("standards")
    assert record["verdict"] is None and {"out.md", "env.md", "binary.md"} <= gaps(record).keys()
    result = project.write({"good.md": "very\n"}).cli("standards", "--json")
    assert hits(result.record) == [("good.md", 1, "very")] and "SECRET" not in result.stdout


def test_a_linked_file_is_reported_once_under_the_standards_of_both_names(project):
    branched(project, {"standards/c.md": standard("Governs `CLAUDE.md`.", words=["maybe"])})
    project.write({"AGENTS.md": "just maybe\n"}).link("CLAUDE.md", "AGENTS.md")
    assert hits(project.record("standards")) == [
        ("AGENTS.md", 1, "just"),
        ("AGENTS.md", 1, "maybe"),
    ]


def test_a_marker_suppresses_one_line(project):
    project.write({"a.md": 'Never say "just". <!-- ctxscope-ignore: banned-word -->\nvery\n'})
    record = project.record("standards")
    assert (hits(record), record["suppressed"]) == ([("a.md", 2, "very")], 1)
    assert "1 finding suppressed" in project.cli("standards").stdout


def test_nothing_is_written(project):
    branched(project, {"a.md": "a\n"}).write({"b.md": "just\n"})
    os.utime(project.root / "a.md", (1, 1))

    def state():
        return {path: path.stat().st_mtime_ns for path in project.base.rglob("*")}

    before = state()
    assert rules_of(project.record("standards")) == ["banned-word"]
    assert state() == before


async def test_the_tools_over_stdio(project):
    branched(project).commit({f"docs/{n}.md": "just; very\n" * 20 for n in range(60)})
    async with project.stdio_client() as client:
        for tool, arguments in (("audit_standards", {"base": "main"}), ("audit_markdown", {})):
            page = (await client.call_tool(tool, arguments)).structured_content
            assert page["headline"].startswith("3,600 ") and page["findings"][0]["term"] == "just"
            assert len(compact(page)) <= DEFAULT_PAGE_CHARS and "findings" in page["more"]
        text = (await client.call_tool("explain", {"name": "markdown.md"})).structured_content
        assert "## Scope" in text["text"]
        assert (await client.call_tool("audit_standards", {"base": "nope"})).is_error


async def test_a_full_page_keeps_every_standard_of_the_files_it_shows(project):
    names = [f"s{n:02}.md" for n in range(8)]
    branched(project, {f"standards/{name}": standard("An attribute standard.") for name in names})
    project.write({f"docs/{n}.md": "just; very\n" * 20 for n in range(60)})
    async with project.client() as client:
        page = (await client.call_tool("audit_standards", {})).structured_content
    assert page["files"][0]["standards"] == [*names, "markdown.md"]
    assert len(page["review"]) == 9

"""Modes, exit codes, refusals, scope and the shape of the record."""

import pytest

from checks.folders.audit import audit_folders, is_adopted
from checks.folders.report import FoldersOptions
from mcp_server.paging import compact
from tests.folders.layout import RECORD, VOCABULARY, context, entry, index, indexed, record, split
from tests.support.project import rules_of

MODES = ([], ["--gate"], ["--citations-only"])
COMMON = {"headline", "audit", "outcome", "reason", "findings", "not_measured", "suppressed"}
A = ".claude/context/a.md"
INDEX = ".claude/context/index.md"


@pytest.mark.parametrize(
    ("spoiled", "rule", "codes"),
    [
        ({}, None, [0, 0, 0]),
        ({"README.md": ".claude/context/gone.md"}, "unresolved-citation", [2, 2, 2]),
        ({RECORD: record(9)}, "record-over-ceiling", [2, 2, 0]),
        ({RECORD: record(8)}, None, [0, 0, 0]),
        ({A: entry(sections="## Overview\n")}, "missing-section", [0, 2, 0]),
        ({INDEX: index()}, "unlisted-entry", [0, 2, 0]),
        ({INDEX: index("a.md", "gone.md")}, "dead-index-row", [0, 2, 0]),
        ({A: entry("x\n" * 200)}, "long-entry", [0, 0, 0]),
        ({A: entry("Since v1.2")}, "provenance-marker", [0, 0, 0]),
        ({INDEX: "- [A](a.md)"}, "missing-index-field", [0, 0, 0]),
        ({".claude/context/sub/index.md": index()}, "unlisted-folder", [0, 0, 0]),
        ({".claude/context/sub/b.md": ""}, "unindexed-folder", [0, 0, 0]),
        ({".claude/diagrams/b.md": ""}, "unindexed-folder", [0, 0, 0]),
        ({".claude/diagrams/b.png": "", ".claude/context/img/b.png": ""}, None, [0, 0, 0]),
    ],
)
def test_each_finding_in_each_mode(project, spoiled, rule, codes):
    project.write(context() | spoiled)
    results = [project.cli("folders", *mode, "--json") for mode in MODES]
    assert [result.code for result in results] == codes
    assert rules_of(results[0].record) == rules_of(results[1].record) == ([rule] if rule else [])
    assert rules_of(results[2].record) == ([rule] if codes[2] else [])
    assert [result.record["headline"] in result.stderr for result in results[:2]] == [True, True]


def test_passing_citations_print_nothing_and_failing_ones_their_place(project):
    passed = project.write(context()).cli("folders", "--citations-only")
    assert (passed.stdout, passed.stderr) == ("", "")
    project.write({"a.py": "\n# .claude/context/old/a.md"})
    failed = project.cli("folders", "--citations-only").stdout
    assert "a.py:2" in failed and f"Fix: Cite {A}" in failed


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        (["--gate", "--citations-only"], "not allowed with"),
        (["--templates", "--citations-only"], "always gates"),
        (["--folder", " , "], "is empty"),
        (["--folder", ".."], "not a folder name"),
        (["--folder", "context,a/b"], "not a folder name"),
        (["--folder", "año"], "not a folder name"),
        (["--folder", "gone"], "No folder with an index.md"),
        (["--folder", "notes"], "Add an index.md to notes"),
        (["--folder", "docs", "--citations-only"], "out of scope"),
        (["docs"], "No folder with an index.md"),
    ],
)
def test_refusals_return_a_record(project, words, reason):
    project.write(context() | indexed("docs", {}) | {"notes/a.md": ""})
    result = project.cli("folders", *words, "--json")
    assert (result.code, result.record["outcome"]) == (1, "refused")
    assert reason in result.record["reason"]


def test_without_git_nothing_passes(folder):
    result = folder.write(context()).cli("folders")
    assert result.code == 1 and "not a git repository" in result.stderr


def test_named_folders_are_sought_under_the_base_and_then_at_the_root(project):
    project.write(indexed(".claude/docs", {}) | indexed("docs", {}) | context(base="."))
    found = project.record("folders", "--folder", " docs,context, docs", "--folder", "gone")
    assert found["folders"] == [
        {"path": ".claude/docs", "base": ".claude", "entries": 0, "governsContent": False},
        {"path": "context", "base": ".", "entries": 1, "governsContent": True},
    ]
    assert found["unresolvedFolders"] == ["gone"]
    assert project.cli("folders").code == 1


def test_citations_of_root_folders_are_out_of_scope_and_never_passed(project):
    project.write(indexed("docs", {"a.md": entry(".claude/docs/gone.md")}))
    result = project.cli("folders", "--folder", "docs")
    assert result.code == 0
    assert "citations out of scope" in result.stdout and "unresolved," not in result.stdout


def test_ignored_and_vendored_indexes_are_no_split_folders(project):
    others = {f".claude/context/{name}/index.md": "" for name in ("tmp", "node_modules/x")}
    project.write(split({"b.md": entry()}) | others | {".gitignore": "tmp/\n"})
    found = project.record("folders")
    assert [row["path"] for row in found["folders"]] == [".claude/context", ".claude/context/sub"]
    assert found["findings"] == []


def test_the_path_is_the_root_even_inside_a_repository(project):
    project.write(context(A, base="pkg/.claude") | {"README.md": ".claude/context/gone.md"})
    found = project.record("folders", "pkg")
    assert found["root"] == (project.root / "pkg").as_posix()
    assert found["citations"] == {"scanned": 2, "total": 1, "unresolved": []}


def test_a_configured_base_stands_for_claude_throughout(project):
    cited = "canon/context/gone.md .claude/context/x.md mycanon/context/x.md .canon/context/x.md"
    files = {"canon/ARCHITECTURE.md": record(9), "canon/rules/r.md": VOCABULARY}
    project.write(
        context(cited, base="canon") | files | {".ctxscope.yaml": "folders: {base: canon/}"}
    )
    found = project.record("folders")
    assert [f["target"] for f in found["findings"]] == ["ceiling", "canon/context/gone.md"]
    assert found["folders"][0]["base"] == "canon"
    assert found["checkpoints"]["narration"]["source"] == "canon/rules/r.md"
    assert is_adopted(project.open())


@pytest.mark.parametrize("base", ["..", "/etc", "a/../..", "'.'", "'~/x'", "C:/x"])
def test_a_base_outside_the_root_is_refused(project, base):
    project.write({".ctxscope.yaml": f"folders:\n  base: {base}\n"})
    assert ".ctxscope.yaml:2: folders.base" in project.cli("folders").stderr


def test_a_shared_repository_may_start_in_any_directory(project):
    assert not is_adopted(project.write({A: "", "src/a.py": ""}).open("src"))
    repository = project.write(context()).open("src")
    assert is_adopted(repository)
    assert audit_folders(repository, FoldersOptions()).folders[0].entries == 1


def test_the_records_keys(project):
    project.write(context() | {RECORD: "### Plain\n"})
    full, brief = project.record("folders"), project.record("folders", "--citations-only")
    kept = {"root", "folders", "unresolvedFolders", "citations", "checkpoints"}
    emptied = {"entries", "missingSections", "indexDrift"}
    assert set(brief) == COMMON | kept | emptied
    assert set(full) == set(brief) | {"length", "architecture"}
    assert [brief[key] for key in emptied] == [[], [], []]
    assert brief["checkpoints"] == {
        "lines": 150,
        "renderWidth": 80,
        "provenanceFolder": "context",
        "requiredSections": ["Overview", "Layout"],
    }
    assert full["checkpoints"] == brief["checkpoints"] | {"narration": None}
    assert full["indexDrift"] == [{"rel": ".claude/context", "unlisted": [], "missing": []}]
    assert full["entries"] == [
        {"rel": A, "lines": 8, "stub": False, "governed": True, "sections": ["Overview", "Layout"]}
        | {key: [] for key in ("catalogTables", "provenance", "narration", "bareReferences")}
    ]
    plain = {"heading": "Plain", "line": 1, "claim": "neither", "figures": [], "checks": []}
    assert full["architecture"] == {"rel": RECORD, "lines": 1, "decisions": [plain]}


@pytest.mark.parametrize(
    "save",
    [
        lambda text: ("\ufeff" + text.replace("\n", "\r\n")).encode(),
        lambda text: text.replace("\n", "  \n").rstrip("\n").encode(),
        lambda text: text.encode("utf-16"),
    ],
    ids=["windows", "padded", "utf-16"],
)
def test_other_ways_of_saving_give_the_same_record(project, save):
    text = "```\n.claude/context/x.md\n```\n- a\n- It was v1.2, see `c.md` .claude/context/y.md\n"
    entries = {"año.md": entry(text), "c.md": entry(fields="stub: true\n")}
    files = split(entries) | {RECORD: record(9), ".claude/rules/r.md": VOCABULARY}
    clean = project.write(files).record("folders")
    assert len(clean["findings"]) == 5
    assert (
        project.write({path: save(text) for path, text in files.items()}).record("folders") == clean
    )


def test_one_bad_file_costs_only_itself(project):
    project.write(split({"a.md": b"\0", "b.md": entry("v1.2", sections=""), "out.md": ""}))
    project.write_home({"private.md": "v9.9 .claude/context/private.md"})
    (project.root / ".claude/context/sub/out.md").unlink()
    project.link(".claude/context/sub/out.md", project.home / "private.md")
    found = project.record("folders", "--gate")
    assert [f["target"] for f in found["findings"]] == ["v1.2"]
    gaps = {gap["what"].rpartition("/")[2] for gap in found["not_measured"]}
    assert gaps == {"a.md", "out.md", "narration"}


async def test_the_tool_over_stdio(project):
    entries = {f"e{n}.md": entry(f"v1.{n} .claude/context/gone{n}.md") for n in range(120)}
    project.write(indexed(".claude/context", entries) | {RECORD: record(8)})
    calls = [{}, {"mode": "citations-only"}, {"mode": "templates"}, {"section": "entries"}]
    async with project.stdio_client() as client:
        results = [await client.call_tool("audit_context_folders", call) for call in calls]
        refused = await client.call_tool("audit_context_folders", {"folders": "gone"})
    full, brief, templates, section = (result.structured_content for result in results)
    assert "120 of 120 citations unresolved" in full["headline"] and len(compact(full)) <= 8_000
    assert full["findings"][0]["rule"] == "unresolved-citation"
    assert full["architecture"]["ceiling"] == 8 and "architecture" not in brief
    assert full["totals"]["provenance-marker"] == 120
    assert "skipped" in templates["headline"]
    assert section["entries"][0]["provenance"] == [{"line": 9, "kind": "release", "text": "v1.0"}]
    assert refused.is_error

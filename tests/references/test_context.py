"""`refs` takes from the inventory which files are context, and whose imports load."""

import json

import pytest

from checks.clients.inventory import Inventory
from checks.sources.repository_only import RepositoryOnly
from tests.support.project import rules_of, write_files


def excluding(*patterns):
    return json.dumps({"claudeMdExcludes": patterns})


def gating(project, *arguments, **variables):
    findings = project.record(*arguments, **variables)["findings"]
    return [(finding["rule"], finding["path"]) for finding in findings if finding["gates"]]


def break_import(project, holder, *, once_existed):
    project.commit({holder: "Read @docs/guide.md first.\n"})
    if once_existed:
        guide = project.root.joinpath(holder).parent / "docs/guide.md"
        project.commit({guide: "Guide.\n", holder: "Always read @docs/guide.md first.\n"})
        guide.unlink()
        project.commit()


@pytest.mark.parametrize("once_existed", [False, True])
@pytest.mark.parametrize("holder", ["old/CLAUDE.md", "old/AGENTS.md", "old/.claude/rules/a.md"])
def test_an_import_in_an_excluded_file_never_gates(project, holder, once_existed):
    break_import(project, holder, once_existed=once_existed)
    project.commit({".claude/settings.json": excluding("**/other/**")})
    assert gating(project, "refs") == [("stale-import", holder)]
    project.commit({".claude/settings.json": excluding("**/old/**")})
    for arguments in (["refs"], ["refs", "--all"], ["refs", holder], ["check"]):
        assert gating(project, *arguments) == []


def test_the_users_own_exclusion_counts_even_where_a_personal_file_hides_the_document(project):
    break_import(project, "AGENTS.md", once_existed=True)
    write_files(project.base, {"CLAUDE.md": "For all my projects.\n"})
    project.write_home({".claude/settings.json": excluding("**/AGENTS.md")})
    assert gating(project, "refs") == []


def test_an_excluded_file_is_read_only_if_another_agent_reads_it(project):
    link = "See [the guide](gone.md).\n"
    files = {"a/CLAUDE.md": link, "b/AGENTS.md": link, ".claude/commands/ship.md": link}
    project.commit(files | {".claude/settings.json": excluding("**/*.md")})
    assert [path for _, path in gating(project, "refs")] == [
        ".claude/commands/ship.md",
        "b/AGENTS.md",
    ]


def test_what_only_an_excluded_file_imports_is_no_context(project):
    project.commit({"CLAUDE.md": "@docs/a.md\n", "docs/a.md": "@gone.md\n"})
    assert gating(project, "refs") == [("stale-import", "docs/a.md")]
    project.commit({".claude/settings.json": excluding("**/CLAUDE.md")})
    assert gating(project, "refs") == []


@pytest.mark.parametrize("cause", ["ancestor", "local", "variable", "denial", "imported"])
def test_this_machine_does_not_hide_the_repositorys_imports(project, cause):
    project.commit({"AGENTS.md": "@docs/a.md\n", "docs/a.md": "@gone.md\n"})
    denial = json.dumps({"permissions": {"deny": ["Read(**/*.md)"]}})
    files = {
        "ancestor": {"CLAUDE.md": "Mine.\n"},
        "local": {"repo/CLAUDE.local.md": "Mine.\n"},
        "denial": {"home/.claude/settings.json": denial},
        "imported": {"home/.claude/CLAUDE.md": f"@{project.root}/docs/a.md\n"},
    }
    write_files(project.base, files.get(cause, {}))
    variables = {"CLAUDE_CODE_DISABLE_CLAUDE_MDS": "1"} if cause == "variable" else {}
    assert gating(project, "refs", **variables) == [("stale-import", "docs/a.md")]


def test_imports_are_those_of_a_session_at_the_root(project):
    project.commit({"a/CLAUDE.md": "@gone.md\n", "b/notes.txt": ""})
    assert gating(project, "check", "b") == [("stale-import", "a/CLAUDE.md")]


@pytest.mark.parametrize(("name", "rules"), [("diff", []), ("cost", []), ("ship", ["stale-skill"])])
def test_a_removed_command_is_stale_unless_the_client_has_it_built_in(project, name, rules):
    command = f".claude/commands/{name}.md"
    project.commit({"CLAUDE.md": f"Run `/{name}` before a commit.\n", command: "Do it.\n"})
    project.git("rm", "-q", command)
    project.commit()
    assert rules_of(project.record("refs")) == rules


def test_the_inventory_names_files_that_no_modelled_client_reaches(project):
    expected = {
        "CLAUDE.md": ("claude", "instructions", "own", "start"),
        "examples/app/CLAUDE.md": ("claude", "instructions", "sample", "on_demand"),
        "GEMINI.md": ("gemini", "instructions", "own", "unknown"),
        ".cursor/rules/a.mdc": ("cursor", "rule", "own", "unknown"),
        "skills/pdf/SKILL.md": ("any", "skill", "shipped", "unknown"),
        "skills/pdf/forms.md": ("any", "other", "shipped", "unknown"),
    }
    repository = project.write(dict.fromkeys([*expected, "README.md"], "Text.\n")).open()
    assert expected == {
        repository.display(file.path): (file.client, file.kind, file.role, file.loads)
        for file in repository.derived(Inventory).documents()
    }


def test_the_repository_only_view_hides_what_other_clones_lack(project):
    project.commit({".gitignore": "mine*\n", "docs/a.md": "", "docs/mine.md": "", "mine/b.md": ""})
    view, root = RepositoryOnly(project.open()), project.root
    assert view.names_in(root / "docs") == ["a.md"]
    assert view.is_file(root / "docs/a.md") and not view.is_file(root / "docs/mine.md")
    assert view.is_dir(root) and not view.is_dir(root / "mine") and not view.exists(project.home)

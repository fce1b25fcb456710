"""A verdict for every clone depends on nothing that only one user has."""

import pytest

from tests.support.project import rules_of

IGNORERS = {
    "default": lambda project, text: project.write_home({".config/git/ignore": text}),
    "configured": lambda project, text: project.write_home(
        {".gitconfig": "[core]\nexcludesFile = ~/mine\n", "mine": text}
    ),
    "exclude": lambda project, text: project.write({".git/info/exclude": text}),
}


@pytest.fixture(params=IGNORERS)
def ignore(request, project):
    return lambda text: IGNORERS[request.param](project, text)


def test_a_personal_ignore_rule_hides_no_dead_link(project, ignore):
    links = "See [notes](notes.md) and [the build](out/app.js).\n"
    project.commit({"CLAUDE.md": links, ".gitignore": "*.js\n"})
    ignore("notes.md\nout/\n")
    [finding] = project.record("--base", "HEAD")["findings"]
    assert (finding["target"], finding["gates"], finding["new"]) == ("notes.md", True, False)
    assert project.record("refs")["findings"] == []


def test_a_file_that_only_a_personal_rule_ignores_stays_out_of_the_verdict(project, ignore):
    project.commit({"CLAUDE.md": "Be brief.\n"})
    before = project.record("--repo-only")
    ignore("mine.md\n").write({".claude/rules/mine.md": "See [notes](notes.md).\n"})
    assert project.record("--repo-only") == before


def test_a_link_to_a_file_that_was_never_added_says_so_whoever_ignores_it(project, ignore):
    project.commit({"CLAUDE.md": "See [notes](notes.md).\n"})
    before = project.write({"notes.md": "Ship in May.\n"}).record("--repo-only")
    assert rules_of(before) == ["untracked-target"]
    assert ignore("notes.md\n").record("--repo-only")["findings"] == before["findings"]


def test_links_and_imports_to_untracked_files_are_advice_until_the_files_are_staged(project):
    text = "@style.md\n\nSee [plans](plans/), [docs](docs/) and [the log](run.log).\n"
    project.commit({"CLAUDE.md": text, ".gitignore": "*.log\n", "docs/a.md": ""})
    new = {"style.md": "See [more](docs/b.md).\n", "plans/a.md": "", "docs/b.md": "", "run.log": ""}
    result = project.write(new).cli("--repo-only", "--json")
    assert result.code == 0
    assert {(found["rule"], found["target"]) for found in result.record["findings"]} == {
        ("untracked-target", "style.md"),
        ("untracked-target", "plans/"),
    }
    assert project.record()["findings"] == []
    project.git("add", "-A")
    assert project.record("--repo-only")["findings"] == []


def test_a_users_git_settings_change_no_finding(project):
    text = "Run `npm run lint` on `web/routes.ts`. See [notes](NOTES.md).\n"
    files = {"CLAUDE.md": text, ".gitignore": "notes.md\n", "web/routes.ts": "export {}\n"}
    project.link("AGENTS.md", "CLAUDE.md")
    project.commit(files | {"package.json": '{"scripts": {"lint": "true"}}\n'})
    project.git("mv", "web/routes.ts", "web/paths.ts")
    project.commit({"package.json": '{"scripts": {}}\n'})
    before = project.record("--base", "HEAD~")
    assert {"stale-path", "stale-command", "broken-link"} <= set(rules_of(before))
    settings = (
        "[core]\nignoreCase = true\nsymlinks = false\nautocrlf = true\n[log]\nshowRoot = false\n"
        "[diff]\nrenames = false\nrenameLimit = 1\n[blame]\nignoreRevsFile = absent\n"
    )
    assert project.write_home({".gitconfig": settings}).record("--base", "HEAD~") == before


def test_a_graft_in_this_clone_hides_no_history(project):
    project.commit({"CLAUDE.md": "The basket is in `cart/`.\n", "cart/items.py": "items = []\n"})
    project.commit({"CLAUDE.md": "The basket is in `cart/items.py`.\n"})
    project.git("rm", "-rq", "cart")
    project.git("replace", "--graft", project.commit())
    assert rules_of(project.record("refs")) == ["stale-path"]

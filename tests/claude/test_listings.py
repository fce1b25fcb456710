"""Listing lines. Every expectation was observed on the real client."""

import json
import time

import pytest

from checks.clients.claude.listings import fit_listing, load_agents
from checks.clients.claude.models import model_profile
from tests.support.load_map import with_frontmatter


def lines(project, path=".", when="start", model=None):
    entries = fit_listing(project.open(path), model_profile(model)).entries
    return [entry.text for entry in entries if entry.loads == when]


def skills(**texts):
    return {f".claude/skills/{name}/SKILL.md": text for name, text in texts.items()}


@pytest.mark.parametrize(
    ("fields", "line"),
    [
        ("name: no\nversion: 1.10\ndescription: D", "- a (no): D"),
        ("name: Two Words\ndescription: 1.10", "- a: 1.1"),
        ("name: compact\ndescription: [x, y]", "- a: Body."),
        ('description: "a\\u200bb\\r\\nc"\nwhen_to_use: [x, y]', "- a: a b c - x,y"),
        ("description: 👩‍💻", "- a: 👩‍💻"),
        (f"description: {'😀' * 800}", f"- a: {'😀' * 767}\ufffd…"),
    ],
)
def test_a_skill_is_listed_as_the_client_lists_it(folder, fields, line):
    assert lines(folder.write(skills(a=with_frontmatter(fields)))) == [line]


def test_a_second_name_goes_to_the_first_that_asks_even_if_it_is_unlisted(folder):
    hidden = with_frontmatter("name: n\ndisable-model-invocation: on")
    assert lines(folder.write(skills(a=hidden, b=with_frontmatter("name: n")))) == ["- b: Body."]


def test_a_skill_for_the_user_alone_shadows_only_a_conditional_one(project):
    manual = with_frontmatter("disable-model-invocation: true")
    project.write_home(skills(a=manual, b=manual))
    project.write(skills(a="Plain.", b=with_frontmatter("paths: src")))
    assert (lines(project), lines(project, when="on_demand")) == (["- a: Plain."], [])


def test_skills_come_by_scope_and_commands_after_them_by_name(project):
    project.write(skills(B="B", a="a", same="root") | {".claude/commands/c/d.md": ""})
    project.write({"pkg/.claude/skills/same/SKILL.md": "near"})
    project.write_home(skills(z="z") | {".claude/commands/e.md": "e"})
    expected = ["- z: z", "- same: near", "- a: a", "- B: B", "- c:d: Custom command", "- e: e"]
    assert lines(project, "pkg") == expected


def test_a_subdirectorys_skill_is_listed_later_with_its_place(project):
    project.write({"web/.claude/skills/a/SKILL.md": "A."})
    note = "(from web/.claude/skills — applies when working on files under web/)"
    assert lines(project, when="on_demand") == [f"- a: A. {note}"]


def test_a_worktree_without_skills_has_those_of_the_main_tree(project):
    project.commit()
    project.git("worktree", "add", "-q", "--detach", project.base / "tree")
    assert lines(project.write(skills(a="A.")), "../tree") == ["- a: A."]


def test_used_skills_keep_their_text_first_then_any_that_fits(folder):
    long = with_frontmatter(f"description: {'x' * 900}")
    folder.write(skills(a=long, b=long, c=long, d="Short."))
    usage = {"c": {"usageCount": 1, "lastUsedAt": time.time() * 1000}}
    folder.write_home({".claude.json": json.dumps({"skillUsage": usage})})
    listed = lines(folder, model="claude-haiku-4-5")
    assert listed == ["- a", "- b", f"- c: {'x' * 900}", "- d: Short."]


@pytest.mark.parametrize("picture", ["語", "👩‍💻", "⚙️"])
def test_the_budget_counts_columns(folder, picture):
    folder.write(skills(a=with_frontmatter(f"description: {picture * 10}")))
    folder.write({".claude/settings.json": '{"disableBundledSkills": true}'})

    def is_described(budget):
        repository = folder.open(SLASH_COMMAND_TOOL_CHAR_BUDGET=str(budget))
        return not fit_listing(repository, model_profile()).shrunk

    assert (is_described(293), is_described(303)) == (False, True)


def test_a_lower_cap_shortens_the_clients_own_skills_too(folder):
    folder.write(
        skills(**{f"s{n}": with_frontmatter(f"description: {'x' * 900}") for n in range(12)})
    )
    folder.write({".claude/settings.json": '{"skillListingMaxDescChars": 300}'})
    assert [line[-1] for line in lines(folder, model="claude-haiku-4-5")] == ["…"] * 12


@pytest.mark.parametrize(
    ("fields", "tools"),
    [
        ("tools: Read Bash(git add:*, x)", "Read, Bash(git add:*, x)"),
        ("tools: Read, *", "All tools"),
        ("disallowedTools: [Write, Edit]", "All tools except Write, Edit"),
        ("tools: Write\ndisallowedTools: Write", "None"),
        ("tools: Read\nmemory: project", "Read, Write, Edit"),
    ],
)
def test_an_agents_line(folder, fields, tools):
    text = with_frontmatter(f"name: a\ndescription: one\\n<two>\n{fields}")
    [agent] = load_agents(folder.write({".claude/agents/a.md": text}).open()).entries
    assert agent.text == f"- a: one\n<two> (Tools: {tools})"

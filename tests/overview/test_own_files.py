"""A budget's number, and whatever is published, are the same on every machine."""

import json

import pytest

from checks.core.config import BASELINE_FILE
from tests.support.project import Project, write_files

TEXT = "Keep every change small, and test it.\n\n" * 30
DEAD = "SECRET [x](SECRET.md)\n@SECRET/missing.md\n"


def skill(description):
    return f"---\nname: ship\ndescription: {description}\n---\nSECRET\n"


SHARED = {
    ".gitignore": "ignored*\n",
    ".ctxscope.yaml": "budget: {max_resident_tokens: 5000}\n",
    "AGENTS.md": f"{TEXT}@docs/a.md\n@ignored.md\n@~/notes.md\n@../outside.md\n",
    "docs/a.md": TEXT,
    ".claude/rules/style.md": "Use tabs.\n\nWrap at 100.\n",
    ".claude/skills/ship/SKILL.md": skill("Ships a release to every region."),
    ".claude/agents/reviewer.md": "---\nname: reviewer\ndescription: Reviews.\n---\n",
}
EXCLUDE_ALL = json.dumps({"claudeMdExcludes": ["**/*.md"], "skillOverrides": {"ship": "off"}})
MACHINES = {
    "an ancestor hides AGENTS.md": {"CLAUDE.md": DEAD},
    "an ancestor has rules and servers": {
        ".claude/rules/SECRET.md": DEAD,
        ".mcp.json": '{"mcpServers": {"SECRET": {"command": "SECRET"}}}',
    },
    "a user skill shadows": {"home/.claude/skills/ship/SKILL.md": skill("SECRET")},
    "user files": {"home/.claude/CLAUDE.md": DEAD, "home/notes.md": TEXT, "outside.md": TEXT},
    "user settings": {"home/.claude/settings.json": EXCLUDE_ALL},
    "managed policy": {"managed/CLAUDE.md": DEAD, "managed/managed-settings.json": EXCLUDE_ALL},
    "a local file hides AGENTS.md": {"repo/CLAUDE.local.md": DEAD},
    "local settings": {"repo/.claude/settings.local.json": EXCLUDE_ALL},
    "ignored files": {
        "repo/ignored.md": DEAD,
        "repo/.claude/rules/ignored.md": DEAD,
        "repo/.claude/commands/ignored.md": DEAD,
        "repo/.claude/skills/ignored/SKILL.md": skill("SECRET"),
        "repo/.claude/agents/ignored.md": "---\nname: SECRET\ndescription: SECRET\n---\n",
    },
    "CRLF on checkout": {
        f"repo/{path}": SHARED[path].replace("\n", "\r\n") for path in ("AGENTS.md", "docs/a.md")
    },
}


def own_tokens(project, **variables):
    return project.record(**variables)["budget"]["tokens"]


@pytest.mark.parametrize("machine", MACHINES)
def test_the_machine_changes_no_budget_and_reaches_nothing_published(project, machine):
    project.commit(SHARED)
    plain = project.record()
    assert plain["budget"]["tokens"] > 500
    write_files(project.base, MACHINES[machine])
    here = project.record()
    assert here["resident"] != plain["resident"] or "CRLF" in machine
    assert here["budget"] == plain["budget"]
    assert not any(found["gates"] and "SECRET" in str(found) for found in here["findings"])

    published = [project.cli("--format", form).stdout for form in ("sarif", "markdown", "github")]
    project.cli("--write-baseline")
    for output in (*published, (project.root / BASELINE_FILE).read_text()):
        assert "SECRET" not in output
        assert "~/.claude" not in output
        assert str(project.base) not in output


def test_variables_change_no_budget(project):
    project.commit(SHARED)
    write_files(project.base, {"elsewhere/settings.json": EXCLUDE_ALL})
    variables = {
        "CLAUDE_CODE_DISABLE_CLAUDE_MDS": "1",
        "SLASH_COMMAND_TOOL_CHAR_BUDGET": "1",
        "CLAUDE_CONFIG_DIR": str(project.base / "elsewhere"),
    }
    assert own_tokens(project, **variables) == own_tokens(project)


def test_where_the_clone_lies_changes_no_budget(tmp_path):
    counts = set()
    for parent in ("work", "scratch"):
        project = Project(tmp_path.resolve() / parent).init()
        absolute = f"@{tmp_path.resolve()}/work/repo/docs/b.md\n"
        settings = json.dumps({"claudeMdExcludes": ["**/scratch/**"]})
        extra = {"docs/a.md": absolute, "docs/b.md": TEXT, ".claude/settings.json": settings}
        project.commit(SHARED | extra)
        counts.add(own_tokens(project))
    assert len(counts) == 1


def test_a_link_counts_only_if_it_and_its_target_are_shared(project):
    project.commit({".gitignore": "/.claude\n", "skills/ship/SKILL.md": skill("Ships.")})
    project.write({".ctxscope.yaml": SHARED[".ctxscope.yaml"]}).link(".claude/skills", "../skills")
    write_files(project.base, {"outside.md": TEXT})
    project.link("CLAUDE.md", "../outside.md")
    assert own_tokens(project) == 0
    project.write({".gitignore": ""})
    assert 0 < own_tokens(project) < 20


def test_committed_settings_and_a_subdirectory_start_are_treated_alike_everywhere(project):
    project.commit(SHARED)
    assert project.record("docs")["budget"] == project.record()["budget"]
    project.commit({".claude/settings.json": EXCLUDE_ALL})
    assert own_tokens(project) < 50

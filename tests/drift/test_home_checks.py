"""memory-gate and skill-shadowing, which read the user's home and never gate."""

import pytest

from checks.clients.claude.locations import memory_dir
from tests.support.drift import BRIDGE, found, skill, status
from tests.support.project import write_files

LOCAL = skill("build", root=".claude/skills")


def remember(project, **notes):
    write_files(memory_dir(project.open()), {f"{name}.md": text for name, text in notes.items()})


@pytest.mark.parametrize(
    ("line", "is_gate"),
    [
        ("We NEVER deploy zebras.", True),
        ("- **Always** deploy zebras.", True),
        ("Fine. Niemals Zebras ausliefern.", True),
        ("You must never deploy zebras.", True),
        ("If zebras fail → revert them.", True),
        ("Wenn Zebras kommen, dann warten.", True),
        ("Zebras were never deployed, if anyone asks.", False),
        ("Always-on zebras are `NEVER` here.", False),
    ],
)
def test_gates(project, run, line, is_gate):
    remember(project, note=f"---\nname: x\n---\n{line} A quagga.\n", MEMORY="NEVER read the index")
    report = run("memory-gate")
    assert found(report) == [("P2", "memory/note.md", 4)] * is_gate
    assert "quagga" not in report.model_dump_json()


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ("See feedback_deploys.", "pass"),
        ("See Staging first.", "pass"),
        ("Before you deploy anything,\nrun it on staging.", "pass"),
        ("Before you deploy anything,\n\nrun the staging job.", "pass"),
        ("Before lunch.\n\nDeploy often.\n\nStaging is slow.", "findings"),
    ],
)
def test_a_rule_file_covers_a_memory(project, run, rule, expected):
    remember(project, feedback_deploys="---\nname: Staging first\n---\nNEVER deploy before staging")
    assert status(run("memory-gate", {".claude/rules/a.md": rule})) == expected


def test_other_projects_memories_are_not_read(project, run):
    project.write_home({".claude/projects/-other/memory/a.md": "NEVER deploy zebras"})
    assert status(run("memory-gate")) == "not_applicable"


def test_only_the_users_own_settings_move_the_memory(project, run):
    moved = {".claude/settings.json": '{"autoMemoryDirectory": "~/notes"}'}
    project.write_home({"notes/a.md": "NEVER deploy zebras"})
    assert status(run("memory-gate", moved)) == "not_applicable"
    project.write_home(moved)
    assert status(run("memory-gate")) == "findings"


def link_skill(project, name, target):
    (project.home / ".claude/skills").mkdir(parents=True, exist_ok=True)
    (project.home / ".claude/skills" / name).symlink_to(target)


def severities(report):
    return {finding.target: finding.severity for finding in report.findings}


def test_unrelated_user_skills_pass(project, run):
    assert status(run("skill-shadowing", skill("build"))) == "not_applicable"
    assert status(run("skill-shadowing", LOCAL)) == "pass"
    project.write_home(skill("mine", "user", root=".claude/skills"))
    assert status(run("skill-shadowing")) == "pass"


def test_a_copy_overrides_and_is_worse_once_it_differs(project, run):
    project.write_home(LOCAL)
    assert found(run("skill-shadowing", LOCAL)) == [("P1", "~/.claude/skills/build", None)]
    project.write_home({".claude/skills/build/notes/a.md": "secret words"})
    report = run("skill-shadowing")
    assert severities(report) == {"build": "P0"}
    assert "notes/a.md" in report.findings[0].evidence
    assert report.checks["skill-shadowing"].notes == [
        "0 references from consumers: 0 live, 0 dead."
    ]
    assert report.exit_code == 0


def test_a_link_to_this_repository_spreads_its_skills(project, run):
    (project.home / ".claude").mkdir()
    (project.home / ".claude/skills").symlink_to(project.root / "skills")
    report = run("skill-shadowing", BRIDGE | skill("build") | skill("payroll", "user"))
    assert severities(report) == {"payroll": "P0", "build": "P1"}
    assert report.findings[0].fix.endswith("remove only the link ~/.claude/skills.")


def test_links_to_another_instance(project, run):
    other = project.base / "other"
    write_files(other, {"AGENTS.md": ""} | skill("build") | skill("crm", "org") | skill("shared"))
    for name in ("build", "crm", "shared"):
        link_skill(project, name, other / "skills" / name)
    link_skill(project, "dangling", other / "nothing")
    assert severities(run("skill-shadowing", LOCAL)) == {"build": "P0", "crm": "P1"}


def test_consumers_are_searched_after_a_finding(project, run):
    job = "[Service]\nWorkingDirectory={}\nExecStart=claude -p --setting-sources project,user\n"
    plist = "<string>--setting-sources</string>\n<string>user</string>\n"
    project.write_home(
        {
            "bin/live": 'TOKEN=hunter2\ncat "$HOME/.claude/skills/build/SKILL.md"\n',
            "scripts/dead": "~/.claude/skills/gone/run.sh\n# ~/.claude/skills/commented\n",
            "bin/inside": f"cd {project.root} && claude --setting-sources user\n",
            "bin/project-only": "claude --setting-sources project\n",
            ".config/systemd/user/away.service": job.format("%h"),
            ".config/systemd/user/here.service": job.format(project.root),
            "Library/LaunchAgents/a.plist": plist,
        }
    )
    (project.home / "bin/more").symlink_to("../scripts")
    (project.home / "bin/loop").symlink_to(".")
    assert status(run("skill-shadowing", LOCAL)) == "pass"
    project.write_home(LOCAL)
    report = run("skill-shadowing")
    assert [(path, line) for _, path, line in found(report)] == [
        ("~/.claude/skills/build", None),
        ("~/.config/systemd/user/away.service", 3),
        ("~/Library/LaunchAgents/a.plist", 1),
        ("~/bin/live", 2),
        ("~/bin/more/dead", 1),
    ]
    assert report.checks["skill-shadowing"].notes == [
        "2 references from consumers: 1 live, 1 dead."
    ]
    assert "hunter2" not in report.model_dump_json()
    assert len(run("skill-shadowing", consumer_dirs=["~/scripts"]).findings) == 2

import pytest

from checks.sources.roles import role_of


@pytest.mark.parametrize(
    ("role", "path", "near_miss"),
    [
        ("vendored", "third_party/zlib/CLAUDE.md", ".claude/skills/vendor/SKILL.md"),
        ("vendored", "ios/Pods/Kit/README.md", "src/pods/CLAUDE.md"),
        ("fixture", "tests/unit/cases/CLAUDE.md", "tests/CLAUDE.md"),
        ("fixture", "evals/refactor/CLAUDE.md", "evals/CLAUDE.md"),
        ("fixture", "skills/a/evals/context/AGENTS.md", "web/src/features/evals/v2/AGENTS.md"),
        ("fixture", "tools/evals/one/AGENTS.md", "packages/evals/runner/AGENTS.md"),
        ("archive", "docs/archive/CLAUDE.md", "packages/archive/CLAUDE.md"),
        ("template", "app-template/CLAUDE.md", "templating/CLAUDE.md"),
        ("sample", "example-app/CLAUDE.md", "scripts/seeder/CLAUDE.md"),
        ("i18n", "docs/i18n/de/README.md", "docs/i18n.md"),
        ("record", "CHANGELOG.md", "docs/changes-to-make.md"),
    ],
)
def test_a_path_has_its_role_and_a_near_miss_is_the_projects_own(role, path, near_miss):
    assert (role_of(path), role_of(near_miss)) == (role, "own")


@pytest.mark.parametrize(
    ("folder", "is_audited"),
    [("third_party/lib", False), ("evals/case", False), ("src/evals/v2", True)],
)
def test_every_audit_treats_a_folder_alike(project, folder, is_audited):
    project.commit({f"{folder}/CLAUDE.md": "@gone.md\n\nRead the the [guide](lost.md).\n"})
    for command in ("refs", "cost", "drift"):
        assert bool(project.record(command)["findings"]) == is_audited, command

"""Locations, settings, plugins and models."""

import json
from pathlib import Path

import pytest

from checks.clients.claude.listings import load_skills
from checks.clients.claude.locations import main_root, project_slug
from checks.clients.claude.models import model_profile, session_profile
from checks.clients.claude.plugins import load_plugins
from checks.clients.claude.settings import load_settings
from checks.core.errors import Refusal
from tests.support.client import model_requests
from tests.support.load_map import loads, with_frontmatter
from tests.support.project import write_files

KNOWN = ".claude/plugins/known_marketplaces.json"
CATALOGUE = "m/.claude-plugin/marketplace.json"
OFFER = '{"plugins": [{"name": "kit", "source": "./kit"}]}'


def test_a_slug_has_a_dash_for_each_utf16_unit():
    assert project_slug(Path("/w/my_app.v2 😀")) == "-w-my-app-v2---"


def test_a_long_slug_is_the_one_that_the_real_client_uses(folder, claude):
    start = folder.root / ("é😀" + "d" * 200)
    start.mkdir()
    claude.run(start, folder.home)
    assert [p.name for p in (folder.home / ".claude/projects").iterdir()] == [project_slug(start)]


def test_a_worktree_knows_its_main_root(project):
    project.commit()
    project.git("worktree", "add", "-q", "--detach", project.base / "tree")
    assert main_root(project.open("../tree")) == project.root


def test_layers_win_and_merge_in_order(project):
    def layer(name):
        return json.dumps({"model": name, "claudeMdExcludes": [name], "env": {name: "1"}})

    project.write_home({".claude/settings.json": layer("user")})
    project.write({".claude/settings.json": layer("project")})
    project.write({".claude/settings.local.json": "\ufeff" + layer("local")})
    write_files(project.base, {"managed/managed-settings.json": layer("managed")})
    settings = load_settings(project.open(user="0", other="x"))
    merged = [(name, at.scope) for name, at in settings.merged("claudeMdExcludes")]
    assert merged == [(name, name) for name in ("user", "project", "local", "managed")]
    assert settings.value("model") == "managed"
    assert (settings.variable("user").value, settings.variable("other").layer) == ("1", None)


def test_a_subdirectory_takes_the_roots_local_settings_only(project):
    project.write({".claude/settings.json": "{}", ".claude/settings.local.json": "{}", "pkg/a": ""})
    assert [layer.scope for layer in load_settings(project.open("pkg")).layers] == ["local"]


@pytest.mark.parametrize(
    "data",
    [
        {"claudeMdExcludes": "**/CLAUDE.md"},
        {"permissions": {"defaultMode": "ask"}},
        {"hooks": {"PreToolUse": [{"command": "x"}]}},
        {"skillOverrides": {"a": "hidden"}},
    ],
)
def test_one_value_of_the_wrong_type_costs_the_whole_file(project, data):
    project.write({".claude/settings.json": json.dumps({"model": "opus"} | data)})
    settings = load_settings(project.open())
    assert (settings.value("model"), len(settings.problems)) == (None, 1)


def test_unknown_keys_and_faults_that_the_client_forgives_cost_nothing(project):
    data = {"unknown": 1, "hooks": [], "permissions": {"allow": [5]}, "env": {"A": 1}}
    project.write({".claude/settings.json": json.dumps(data)})
    assert load_settings(project.open()).variable("A").value == "1"


@pytest.mark.parametrize(
    ("name", "vocabulary", "budget"),
    [
        (None, "current", 30_000),
        ("haiku", "current", 30_000),
        ("claude-haiku-4-5-20251001", "legacy", 8_000),
        ("claude-3-5-sonnet-20241022", "legacy", 8_000),
        ("claude-opus-4-20250514", "legacy", 8_000),
        ("claude-sonnet-4-6[1m]", "legacy", 40_000),
        ("us.anthropic.claude-opus-4-7-v1:0", "current", 30_000),
    ],
)
def test_a_model_is_placed(name, vocabulary, budget):
    profile = model_profile(name)
    assert (profile.vocabulary, profile.characters_in(0.01)) == (vocabulary, budget)


def test_an_unknown_model_is_refused():
    with pytest.raises(Refusal, match="gpt-5"):
        model_profile("gpt-5")


@pytest.mark.parametrize(
    ("configured", "variables", "name"),
    [
        (None, {}, "Opus 5.6"),
        ("claude-haiku-4-5", {"ANTHROPIC_MODEL": ""}, "Haiku 4.5"),
        ("claude-haiku-4-5", {"ANTHROPIC_MODEL": "claude-sonnet-4-5"}, "Sonnet 4.5"),
        ("sonnet", {"ANTHROPIC_DEFAULT_SONNET_MODEL": "claude-sonnet-4-5"}, "Sonnet 4.5"),
        (None, {"ANTHROPIC_DEFAULT_OPUS_MODEL": "claude-opus-4-1"}, "Opus 4.1"),
        ("our-gateway-large", {}, "Opus 5.6"),
    ],
)
def test_a_session_uses_the_configured_model_unless_one_is_named(
    project, configured, variables, name
):
    project.write(
        {".claude/settings.json": json.dumps({"model": configured} if configured else {})}
    )
    repository = project.open(**variables)
    assert session_profile(repository).name == name
    assert session_profile(repository, "claude-haiku-3-5").name == "Haiku 3.5"


def test_the_states_env_beats_the_shell_and_yields_to_settings(project):
    project.write_home({".claude.json": '{"env": {"A": "state", "B": "state"}}'})
    project.write_home({".claude/settings.json": '{"env": {"B": "settings"}}'})
    settings = load_settings(project.open(A="shell", B="shell"))
    assert [settings.variable(name).value for name in "AB"] == ["state", "settings"]
    assert settings.variable("A").layer.path == project.home / ".claude.json"


def install(project, files, **entry):
    root = project.home / ".claude/plugins/cache/m/kit/1"
    write_files(root, files)
    installed = {"version": 2, "plugins": {"kit@m": [{"installPath": str(root), **entry}]}}
    project.write_home({".claude/plugins/installed_plugins.json": json.dumps(installed)})
    project.write_home({".claude/settings.json": '{"enabledPlugins": {"kit@m": true}}'})
    known = {"m": {"source": {"source": "github"}, "installLocation": str(project.home / "m")}}
    project.write_home({KNOWN: json.dumps(known), CATALOGUE: OFFER})


@pytest.mark.parametrize("lacking", [KNOWN, CATALOGUE])
def test_an_installed_plugin_needs_a_known_marketplace_that_lists_it(project, lacking):
    install(project, {"README.md": ""})
    assert [plugin.id for plugin in load_plugins(project.open()).enabled] == ["kit@m"]
    (project.home / lacking).unlink()
    assert load_plugins(project.open()).enabled == ()


def test_a_local_marketplace_in_the_users_settings_needs_no_installation(project):
    market = {"m": {"source": {"source": "directory", "path": str(project.home / "m")}}}
    settings = json.dumps({"enabledPlugins": {"kit@m": True}, "extraKnownMarketplaces": market})
    project.write_home({CATALOGUE: OFFER, "m/kit/README.md": ""})
    project.write({".claude/settings.json": settings})
    assert load_plugins(project.open()).enabled == ()
    project.write_home({".claude/settings.json": settings})
    assert [p.root for p in load_plugins(project.open()).enabled] == [project.home / "m/kit"]


def test_a_plugins_command_keeps_its_group_in_its_second_name(project):
    install(project, {"commands/g/a.md": with_frontmatter("name: b\ndescription: A.")})
    assert [e.text for e in load_skills(project.open()).entries] == ["- kit:g:a (kit:g:b): A."]


def test_a_project_can_turn_a_users_plugin_off(project):
    install(project, {"skills/a/SKILL.md": with_frontmatter("description: A.")})
    assert loads(project) == {"~/.claude/plugins/cache/m/kit/1/skills/a/SKILL.md": "start"}
    project.write({".claude/settings.json": '{"enabledPlugins": {"kit@m": false}}'})
    assert loads(project) == {}


def test_a_plugin_among_the_skills_needs_no_installation_but_a_projects_needs_trust(project):
    project.write_home({".claude/skills/a/.claude-plugin/plugin.json": '{"name": "mine"}'})
    project.write({".claude/skills/b/.claude-plugin/plugin.json": '{"name": "ours"}'})
    assert [plugin.name for plugin in load_plugins(project.open()).enabled] == ["mine"]
    state = {"projects": {project.root.as_posix(): {"hasTrustDialogAccepted": True}}}
    project.write_home({".claude.json": json.dumps(state)})
    assert [plugin.name for plugin in load_plugins(project.open()).enabled] == ["mine", "ours"]


def test_a_plugin_installed_for_another_project_is_absent(project):
    install(project, {"README.md": ""}, scope="project", projectPath="/elsewhere")
    assert load_plugins(project.open()).enabled == ()


@pytest.mark.parametrize("manifest", ["{", '{"name": "kit", "skills": "more"}'])
def test_a_plugin_with_a_bad_manifest_is_named_and_left_out(project, manifest):
    install(project, {".claude-plugin/plugin.json": manifest})
    plugins = load_plugins(project.open())
    assert (plugins.enabled, [p.path.name for p in plugins.problems]) == ((), ["plugin.json"])


def test_a_plugin_that_the_real_client_installed_is_found_where_it_runs(folder, claude):
    market = folder.base / "market"
    catalogue = {"name": "m", "owner": {"name": "T"}, "plugins": [{"name": "kit", "source": "./"}]}
    skill = "skills/a/SKILL.md"
    write_files(market, {".claude-plugin/marketplace.json": json.dumps(catalogue), skill: "Old."})
    for words in (("marketplace", "add", str(market)), ("install", "kit@m")):
        assert claude.run(folder.root, folder.home, "plugin", *words, subcommand=True)["stdout"]
    write_files(market, {skill: with_frontmatter("description: New.")})
    assert "- kit:a: New." in json.dumps(model_requests(claude.run(folder.root, folder.home)))
    assert loads(folder) == {(market / skill).as_posix(): "start"}

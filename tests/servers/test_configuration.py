"""Which servers start, and the faults in their configuration."""

import pytest

from tests.support.project import rules_of
from tests.support.servers import (
    as_file,
    by_name,
    configure,
    configure_user,
    gaps,
    install_plugin,
)

SECRET = "s3cr3t-value"
DB = {"command": "db-server"}
ONE_SERVER = as_file({"mcpServers": {"db": DB}})


def states(record):
    return [(server["scope"], server["state"]) for server in record["servers"]]


def located(record):
    return [(finding["rule"], finding["path"], finding["line"]) for finding in record["findings"]]


def test_nothing_configured_is_a_stated_zero(folder):
    record = folder.record("mcp")
    assert (record["headline"], record["resident_tokens"]) == ("No MCP server is configured.", 0)
    assert (record["outcome"], record["not_measured"]) == ("clean", [])


@pytest.mark.parametrize(
    "path",
    [
        ".claude/settings.json",
        ".claude/settings.local.json",
        ".claude/.mcp.json",
        ".claude/mcp.json",
        "~/.claude/mcp.json",
        "~/.claude/settings.json",
    ],
)
def test_servers_in_the_wrong_file_count_zero(project, path):
    record = project.write({path.replace("~", "../home"): ONE_SERVER}).record("mcp")
    assert located(record) == [("misplaced-mcp-servers", path, 2)]
    assert (record["servers"], record["resident_tokens"]) == ([], 0)


@pytest.mark.parametrize("data", [{"db": DB}, {"servers": {"db": DB}}])
def test_a_project_file_needs_the_wrapper(project, data):
    record = project.write({".mcp.json": as_file(data)}).record("mcp")
    assert located(record) == [("misplaced-mcp-servers", ".mcp.json", 1)]


def test_empty_tables_links_and_other_editors_files_are_not_misplaced(project):
    empty = as_file({"mcpServers": {}})
    project.write({".claude/settings.json": empty, ".cursor/mcp.json": ONE_SERVER})
    project.write({".claude/mcp.json": ONE_SERVER}).link(".mcp.json", ".claude/mcp.json")
    record = project.record("mcp")
    assert (rules_of(record), states(record)) == ([], [("project", "pending approval")])


@pytest.mark.parametrize(
    ("content", "line"),
    [
        ('{\n"mcpServers": {"db": {"command": "x", "env": {},}}\n}', 2),
        ("{\n\n// the database\n}", 3),
        ("[]", 1),
        ('{\n"mcpServers": []}', 2),
        (ONE_SERVER.encode("utf-16"), 1),
        ("[" * 100_000, None),
    ],
    ids=["comma", "comment", "list", "table", "utf-16", "deep"],
)
def test_a_broken_file_is_located_and_spoils_no_other(project, content, line):
    record = project.write({".mcp.json": content}).record("mcp")
    assert located(record) == [("broken-mcp-config", ".mcp.json", line)]
    assert "could not be read" in record["headline"]
    assert states(configure_user(project, {"db": DB}).record("mcp")) == [("user", "enabled")]


def test_broken_user_state_never_reads_as_nothing_configured(project):
    record = project.write_home({".claude.json": '{\n"env":{},}'}).record("mcp")
    assert gaps(record)["~/.claude.json"].startswith("line 2: invalid JSON")
    assert "could not be read" in record["headline"]


@pytest.mark.parametrize(
    ("entry", "cause", "line"),
    [
        ({"url": "https://example.test"}, 'a "url" but no "type"', 4),
        ({"type": "http"}, '"url" is missing', 3),
        ({**DB, "type": "local"}, '"type" is not', 5),
        ({**DB, "args": "--all"}, '"args" is not a list', 5),
        ({**DB, "env": {"PORT": 5432}}, '"env" is not an object of strings', 5),
        ({**DB, "alwaysLoad": "true"}, '"alwaysLoad" is not true or false', 5),
        ({**DB, "timeout": 0}, '"timeout" is not a number', 5),
        ({"command": ""}, '"command" is empty', 4),
        (None, "not an object", 3),
    ],
)
def test_an_invalid_entry_is_located_and_spoils_no_other(project, entry, cause, line):
    record = configure(project, {"bad": entry, "db": DB | {"note": 1}}).record("mcp")
    assert located(record) == [("invalid-mcp-server", ".mcp.json", line)]
    assert cause in record["findings"][0]["message"]
    assert states(record) == [("project", "pending approval"), ("project", "invalid")]


def test_lines_survive_crlf_a_bom_and_lookalike_keys(project):
    servers = {"first": {"command": "x", "args": ["é"], "env": {"é": "}"}}, "é": {"command": 1}}
    text = "\ufeff" + as_file({"mcpServers": servers}).replace("\n", " \r\n")
    record = project.write({".mcp.json": text}).record("mcp")
    assert (by_name(record)["é"]["line"], record["findings"][0]["line"]) == (12, 13)


def test_an_unset_variable_is_named_and_no_value_appears(project):
    local = {"command": "${BIN:-node}", "args": [SECRET], "env": {"A": SECRET, "B": "${KEY}"}}
    address = f"https://me:{SECRET}@example.test/${{SET}}"
    remote = {"type": "http", "url": address, "headers": {"X": f"{SECRET} ${{input:token}}"}}
    configure(project, {"db": local, "docs": remote})
    record = project.record("mcp", SET=SECRET)
    found = [(finding["target"], finding["line"]) for finding in record["findings"]]
    assert found == [("db:KEY", 10), ("docs:input:token", 17)]
    assert SECRET not in str(record) + project.cli("mcp", SET=SECRET).stdout


def test_variables_that_something_supplies_are_silent(project):
    servers = {
        "shell": {"command": "/bin/sh", "args": ["-c", "dir=x; run ${dir}"]},
        "bridge": {"command": "npx", "args": ["Auth:${AUTH}"], "env": {"AUTH": "${EMPTY}"}},
        "user": {"command": "${MINE}"},
        "off": {"command": "${UNSET}"},
    }
    settings = {"env": {"MINE": "x"}, "disabledMcpjsonServers": ["off"]}
    configure(project, servers).write_home({".claude/settings.json": as_file(settings)})
    assert rules_of(project.record("mcp", EMPTY="")) == []


def test_the_project_directory_expands_only_in_a_plugin(project):
    entry = {"command": "${CLAUDE_PROJECT_DIR}/run"}
    install_plugin(project, "kit", files={".mcp.json": {"s": entry}})
    project.write_home({".claude/settings.json": as_file({"enabledPlugins": {"kit@market": True}})})
    record = configure(project, {"db": entry}).record("mcp", CLAUDE_PROJECT_DIR="/inherited")
    assert [finding["target"] for finding in record["findings"]] == ["db:CLAUDE_PROJECT_DIR"]
    assert by_name(record)["plugin:kit:s"]["state"] == "enabled"


def test_keys_of_other_editors_are_reported_where_they_mean_something(project):
    servers = {
        "off": DB | {"disabled": True},
        "on": DB | {"disabled": False, "cwd": "."},
        "moved": DB | {"cwd": "tools"},
        "authors": DB | {"cwd": "/home/someone/project"},
    }
    found = configure(project, servers).write({"tools/run": ""}).record("mcp")["findings"]
    assert [(f["rule"], f["target"]) for f in found] == [
        ("ignored-mcp-key", "off:disabled"),
        ("ignored-mcp-key", "moved:cwd"),
    ]


@pytest.mark.parametrize("wrap", [lambda servers: {"mcpServers": servers}, dict])
def test_a_plugins_own_repository_may_write_its_file_for_the_plugin(project, wrap):
    project.write({".mcp.json": as_file(wrap({"db": {"command": "${CLAUDE_PLUGIN_ROOT}/run"}}))})
    assert len(rules_of(project.record("mcp"))) == 1
    assert rules_of(project.write({".claude-plugin/plugin.json": "{}"}).record("mcp")) == []


def test_an_empty_url_is_a_placeholder(project):
    record = configure(project, {"crm": {"type": "http", "url": ""}}).record("mcp")
    assert (states(record), rules_of(record)) == ([("project", "disabled")], [])


def test_the_local_entry_wins_whole(project):
    configure(project, {"db": DB | {"alwaysLoad": True}})
    configure_user(project, {"db": DB}, mcpServers={"db": DB})
    project.write({"db.json": as_file([{"name": "t", "inputSchema": {"type": "object"}}])})
    record = project.record("mcp", "--tools", "db=db.json")
    assert states(record) == [("local", "enabled"), ("project", "shadowed"), ("user", "shadowed")]
    winner = record["servers"][0]
    assert (winner["resident_tool_count"], winner["line"]) == (0, 5)
    assert record["resident_tokens"] == winner["resident_tokens"] > 0


@pytest.mark.parametrize(
    ("user", "shared", "state", "expected"),
    [
        ({"enableAllProjectMcpServers": True}, {}, {}, "enabled"),
        ({"enabledMcpjsonServers": ["other"]}, {}, {}, "pending approval"),
        ({"enabledMcpjsonServers": "db"}, {}, {}, "pending approval"),
        ({}, {}, {"enabledMcpjsonServers": ["db"]}, "pending approval"),
        ({}, {}, {"enabledMcpjsonServers": ["db"], "hasTrustDialogAccepted": True}, "enabled"),
        (
            {"enableAllProjectMcpServers": True},
            {"enableAllProjectMcpServers": False},
            {"hasTrustDialogAccepted": True},
            "pending approval",
        ),
        ({"enableAllProjectMcpServers": True}, {"disabledMcpjsonServers": ["db"]}, {}, "disabled"),
        ({}, {}, {"disabledMcpServers": ["db"]}, "disabled"),
        ({"deniedMcpServers": [{"serverCommand": ["db-server"]}]}, {}, {}, "disabled"),
        ({"allowedMcpServers": []}, {}, {}, "disabled"),
        ({"allowedMcpServers": [{"serverName": "db"}]}, {}, {}, "pending approval"),
    ],
)
def test_approval(project, user, shared, state, expected):
    configure_user(configure(project, {"db": DB}), **state)
    project.write_home({".claude/settings.json": as_file(user)})
    project.write({".claude/settings.json": as_file(shared)})
    assert states(project.record("mcp")) == [("project", expected)]


def test_a_managed_file_rules_out_the_others(project):
    configure_user(project, {"mine": DB}).write({"../managed/managed-mcp.json": ONE_SERVER})
    assert states(project.record("mcp")) == [("managed", "enabled"), ("user", "disabled")]


def test_a_plugins_copy_of_a_server_is_shadowed_and_its_bundle_unmeasured(project):
    install_plugin(project, "kit", {"mcpServers": [{"s": DB}, "./more.mcpb"]})
    project.write_home({".claude/settings.json": as_file({"enabledPlugins": {"kit@market": True}})})
    record = configure(project, {"db": DB}).record("mcp")
    assert states(record) == [("project", "pending approval"), ("plugin", "shadowed")]
    assert "bundle" in gaps(record)["MCP servers of plugin 'kit'"]

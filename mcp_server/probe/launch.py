"""Which servers a probe may reach, and what each is given."""

from dataclasses import dataclass, replace
from pathlib import Path

from mcp.client.stdio import DEFAULT_INHERITED_ENV_VARS

from checks.clients.claude.servers.approval import is_trusted
from checks.clients.claude.servers.configuration import (
    ConfiguredServer,
    load_configuration,
    variable_value,
)
from checks.clients.claude.servers.entries import Entry
from checks.clients.claude.settings import Settings, load_settings
from checks.core.usage import usage
from checks.cost.servers.lists import NoList
from checks.sources.programs import ProgramSearch
from checks.sources.repository import Repository
from mcp_server.probe.failures import explain_failure

_INHERITED = (*DEFAULT_INHERITED_ENV_VARS, "LANG", "LC_ALL", "TMPDIR")
_CREDENTIALS = ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN")


@dataclass(frozen=True)
class Launch:
    entry: Entry
    """Expanded. Its `env` is the child's whole environment."""
    cwd: Path


def plan_launches(repository: Repository, *, trust: bool) -> dict[str, Launch | NoList]:
    """For each server that a session would start, how to reach it or why not."""
    settings = repository.derived(load_settings)
    # A stranger's settings must not switch on a plugin, any more than approve a server.
    vouched = settings if is_trusted(settings) else settings.without_repository()
    plans: dict[str, Launch | NoList] = {}
    for server in repository.derived(load_configuration).servers:
        if server.entry is None or not server.starts:
            continue
        plugin = server.declaration.plugin_id
        is_vouched_for = plugin is None or bool(vouched.mapping("enabledPlugins").get(plugin))
        if not trust and (server.state == "pending approval" or not is_vouched_for):
            plans[server.name] = NoList(
                "not probed, because it is not approved; approve it in Claude Code, or read its "
                + usage("entry and run 'ctxscope mcp --probe --trust'")
            )
        elif server.entry.transport == "ws":
            plans[server.name] = NoList("not probed, because the probe does not speak WebSocket")
        else:
            plans[server.name] = _launch(server, server.entry, settings, repository)
    return plans


def _launch(
    server: ConfiguredServer, entry: Entry, settings: Settings, repository: Repository
) -> Launch | NoList:
    def lookup(name: str) -> str | None:
        is_withheld = name.upper() in _CREDENTIALS
        return None if is_withheld else variable_value(server.declaration, settings, name)

    expanded, start = entry.expanded(lookup), repository.start
    variables = {name: settings.shell[name] for name in _INHERITED if name in settings.shell}
    variables |= {"CLAUDE_PROJECT_DIR": str(start), **server.declaration.provided, **expanded.env}
    if entry.transport != "stdio":
        return Launch(replace(expanded, env=variables), start)
    search = ProgramSearch(variables, is_windows=repository.environment.platform == "win32")
    if command := search.find(expanded.command, start):
        return Launch(replace(expanded, command=command, env=search.variables), start)
    return explain_failure(FileNotFoundError(), ())

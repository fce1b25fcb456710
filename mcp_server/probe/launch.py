"""Which servers a probe may reach, and what each is given."""

import os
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
from checks.cost.servers.lists import NoList
from checks.sources.repository import Repository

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
                "entry and run 'ctxscope mcp --probe --trust'"
            )
        elif server.entry.transport == "ws":
            plans[server.name] = NoList("not probed, because the probe does not speak WebSocket")
        else:
            plans[server.name] = _launch(server, server.entry, settings, repository.start)
    return plans


def _launch(server: ConfiguredServer, entry: Entry, settings: Settings, start: Path) -> Launch:
    def lookup(name: str) -> str | None:
        is_withheld = name.upper() in _CREDENTIALS
        return None if is_withheld else variable_value(server.declaration, settings, name)

    expanded = entry.expanded(lookup)
    variables = {name: settings.shell[name] for name in _INHERITED if name in settings.shell}
    # A relative entry would find a program inside the repository.
    search = variables.get("PATH", os.defpath).split(os.pathsep)
    variables["PATH"] = os.pathsep.join(filter(os.path.isabs, search))
    variables |= {"CLAUDE_PROJECT_DIR": str(start), **server.declaration.provided, **expanded.env}
    return Launch(replace(expanded, env=variables), start)

"""Whether the user and the organisation let a server start."""

from fnmatch import fnmatchcase
from typing import Any

from checks.clients.claude.servers.declarations import Declaration
from checks.clients.claude.servers.entries import Entry
from checks.clients.claude.settings import Settings


def is_trusted(settings: Settings) -> bool:
    """Whether the user has accepted the trust dialog for this very project."""
    return settings.project_state.get("hasTrustDialogAccepted") is True


def is_approved(name: str, settings: Settings) -> bool:
    """Whether a project server starts unasked. An untrusted folder cannot approve its own."""
    trusted = is_trusted(settings)
    layers = (settings if trusted else settings.without_repository()).layers
    holders = [*([settings.project_state] if trusted else []), *(layer.data for layer in layers)]
    switches = [holder.get("enableAllProjectMcpServers") for holder in reversed(holders)]
    approves_all = next((switch for switch in switches if switch is not None), None) is True
    return approves_all or any(_lists(holder, "enabledMcpjsonServers", name) for holder in holders)


def rejected_by(declaration: Declaration, settings: Settings) -> str | None:
    """The setting that rejects a project server, which frees its name for another scope."""
    key = "disabledMcpjsonServers"
    holders = [settings.project_state, *(layer.data for layer in settings.layers)]
    is_rejected = any(_lists(holder, key, declaration.name) for holder in holders)
    return key if declaration.scope == "project" and is_rejected else None


def switched_off_by(name: str, entry: Entry, settings: Settings) -> str | None:
    """The setting that keeps a server of any scope from starting."""
    if _lists(settings.project_state, "disabledMcpServers", name):
        return "disabledMcpServers"
    if any(_matches(rule, name, entry) for rule in _rules(settings, "deniedMcpServers")):
        return "deniedMcpServers"
    if settings.winner("allowedMcpServers") is None:
        return None
    rules = _rules(settings, "allowedMcpServers")
    # Once a rule names an endpoint of this kind, a name alone no longer lets a server in.
    exact = "serverCommand" if entry.transport == "stdio" else "serverUrl"
    deciding = [rule for rule in rules if exact in rule] or rules
    return None if any(_matches(rule, name, entry) for rule in deciding) else "allowedMcpServers"


def _lists(holder: dict[str, Any], key: str, name: str) -> bool:
    names = holder.get(key)
    return isinstance(names, list) and name in names


def _rules(settings: Settings, key: str) -> list[dict[str, Any]]:
    return [rule for rule, _ in settings.merged(key) if isinstance(rule, dict)]


def _matches(rule: dict[str, Any], name: str, entry: Entry) -> bool:
    if rule.get("serverName") == name:
        return True
    if entry.transport == "stdio":
        return rule.get("serverCommand") == list(entry.endpoint)
    pattern = rule.get("serverUrl")
    return isinstance(pattern, str) and fnmatchcase(entry.url, pattern)

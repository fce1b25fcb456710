"""`ctxscope mcp`: what each MCP server costs, deferred or resident."""

from checks.clients.claude import CLIENT_VERSION
from checks.clients.claude.models import session_profile
from checks.clients.claude.plugins import load_plugins
from checks.clients.claude.settings import load_settings
from checks.core.text import counted
from checks.cost.servers.lists import read_saved_lists
from checks.cost.servers.measure import ServerCosts, measure_servers
from checks.cost.servers.report import ServersOptions, ServersReport
from checks.sources.repository import Repository
from checks.sources.tokens import token_counter


def audit_servers(repository: Repository, options: ServersOptions) -> ServersReport:
    """Reports the MCP servers of a session started in `repository.start`, and what each costs.

    It starts none, unless `options.probe` does. Raises `Refusal` for an unknown model, an absent
    counter or a saved list that cannot be used.
    """
    profile = session_profile(repository, options.model)
    counter = token_counter(options.tokenizer, profile.vocabulary)
    saved = read_saved_lists(options.tools, repository.environment)
    probed = options.probe(repository) if options.probe else None
    costs = measure_servers(repository, counter, profile, saved, probed)
    settings, plugins = repository.derived(load_settings), repository.derived(load_plugins)
    gaps = [problem.as_gap(repository) for problem in (*settings.problems, *plugins.problems)]
    gaps += costs.not_measured
    is_known = bool(costs.resident_tokens) or not costs.unknown
    report = ServersReport(
        headline=_headline(costs, has_gaps=bool(gaps)),
        mode=costs.mode,
        decided_by=costs.decided_by,
        resident_tokens=costs.resident_tokens if is_known else None,
        sessions=costs.sessions,
        client_version=CLIENT_VERSION,
        model=profile.name,
        tokenizer=counter.description,
        servers=costs.servers,
        findings=costs.findings,
        not_measured=gaps,
    )
    return repository.conclude(report, needs_git=False)


def _headline(costs: ServerCosts, *, has_gaps: bool) -> str:
    starting = [server for server in costs.servers if server.starts]
    if not starting:
        if has_gaps:
            return "No MCP server starts, but some of the configuration could not be read."
        if costs.servers or costs.findings:
            return "No MCP server starts, though some are declared."
        return "No MCP server is configured."
    subject = counted(len(starting), "MCP server")
    if costs.unknown and not costs.resident_tokens:
        return f"The cost of {counted(len(costs.unknown), 'MCP server')} is unknown."
    resident = sum(server.resident_tool_count or 0 for server in starting)
    deferred = sum(len(server.tools) for server in starting) - resident
    verb = "adds" if len(starting) == 1 else "add"
    bound = "at least " if costs.not_measured else ""
    unknown = f", {counted(len(costs.unknown), 'server')} not measured" if costs.unknown else ""
    return (
        f"{subject} {verb} {bound}{counted(costs.resident_tokens, 'token')} to every request: "
        f"{counted(resident, 'tool')} resident, {deferred:,} deferred{unknown}."
    )

"""What each lever cost in past sessions."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from checks.claude.models import ModelProfile
from checks.claude.transcripts import latest_snapshot
from checks.claude.transcripts.injections import Kind
from checks.claude.transcripts.offers import server_of
from checks.sessions.files import file_rows
from checks.sessions.tallies import History
from checks.sessions.unused import unused_rows
from checks.sources.repository import Repository
from checks.sources.tokens import TokenCounter


@dataclass(frozen=True)
class Observed:
    """Tokens that entered an average session, each counted once however long it was carried."""

    schemas: int = 0
    instructions: int = 0
    listings: int = 0
    searches: int = 0
    rereads: int = 0
    files: Mapping[str, int] = field(default_factory=dict)
    most_reread: str | None = None
    unused: frozenset[str] = frozenset()
    """Skills and agents that enough sessions passed over to count as evidence."""


def observe(
    repository: Repository, history: History, counter: TokenCounter, profile: ModelProfile
) -> Observed | None:
    """None without history, which differs from a measured zero."""
    if not history.sessions:
        return None

    def average(tokens: float) -> int:
        return round(tokens / len(history.sessions))

    def injected(*kinds: Kind) -> int:
        return average(sum(t.tokens for kind, t in history.injected.items() if kind in kinds))

    files = file_rows(repository, history)
    reread = [row for row in files if row.verdict not in (None, "active-work")]
    unused = (row for row in unused_rows(repository, history, profile) if row.kind != "server")
    return Observed(
        schemas=_resident_schemas(repository, counter)
        + injected("server_instructions", "tool_definitions"),
        instructions=injected("instructions", "nested_memory"),
        listings=injected("skill_listing", "agent_listing"),
        searches=average(history.searches.tokens),
        rereads=average(sum(row.tokens for row in reread)),
        files={row.path: average(row.tokens) for row in files},
        most_reread=reread[0].path if reread else None,
        unused=frozenset(row.name for row in unused if row.is_evidence),
    )


def _resident_schemas(repository: Repository, counter: TokenCounter) -> int:
    snapshot = latest_snapshot(repository)
    tools = (snapshot.resident_tools if snapshot else None) or ()
    return sum(counter.estimate(tool.as_sent) for tool in tools if server_of(tool.name))

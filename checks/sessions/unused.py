"""Skills, agents and servers that every request carries, and that no session used."""

from collections.abc import Iterator

from checks.claude.transcripts import Snapshot, latest_snapshot
from checks.claude.transcripts.offers import server_label, server_of
from checks.core.report import Finding
from checks.sessions.report import UnusedRow
from checks.sessions.rules import UNUSED_EXTENSION
from checks.sessions.tallies import History
from checks.sources.repository import Repository
from checks.sources.tokens import token_counter

SESSIONS_FOR_ADVICE = 10
TOKENS_FOR_ADVICE = 100


def unused_rows(repository: Repository, history: History) -> tuple[UnusedRow, ...]:
    """Only what was on offer in a session that called tools: nothing else is evidence."""
    snapshot = latest_snapshot(repository)
    if snapshot is None:
        return ()
    estimate, rows = token_counter("estimate", history.vocabulary).estimate, []
    for label, (name, text) in _servers(snapshot).items():
        sessions = len(history.offered_in.get(("server", label), set()) & history.working)
        if sessions and ("server", label) not in history.invoked:
            rows.append(
                UnusedRow(kind="server", name=name, tokens=estimate(text), sessions=sessions)
            )
    return tuple(sorted(rows, key=lambda row: (-row.tokens, row.kind, row.name)))


def unused_findings(repository: Repository, rows: tuple[UnusedRow, ...]) -> Iterator[Finding]:
    for row in rows:
        if row.sessions >= SESSIONS_FOR_ADVICE and row.tokens >= TOKENS_FOR_ADVICE:
            message = (
                f"The {row.kind} '{row.name}' was on offer in {row.sessions:,} sessions that "
                "called tools, and none of them used it."
            )
            yield Finding.of(
                UNUSED_EXTENSION, row.path or ".", None, message, target=row.name, tokens=row.tokens
            )


def _servers(snapshot: Snapshot) -> dict[str, tuple[str, str]]:
    """By label: the server's name, and all the text that it adds to a request."""
    names = {server_label(name): name for name in snapshot.server_instructions}
    parts = {server_label(name): [text] for name, text in snapshot.server_instructions.items()}
    for tool in snapshot.resident_tools or ():
        if label := server_of(tool.name):
            parts.setdefault(label, []).append(tool.as_sent)
            names.setdefault(label, tool.server or label)
    for name in sorted(snapshot.deferred_names):
        if label := server_of(name):
            parts.setdefault(label, []).append(name)
    return {label: (names.get(label, label), "\n".join(texts)) for label, texts in parts.items()}

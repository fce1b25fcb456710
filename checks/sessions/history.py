"""Reads a window of sessions in one pass, whose totals the audits of a run share."""

import os
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import NamedTuple

from checks.clients.claude.transcripts import Session, project_sessions
from checks.clients.claude.transcripts.records import (
    lines_of,
    opened,
    own_request_usage,
    parse_record,
)
from checks.core.errors import Unreadable
from checks.core.report import noting_gap
from checks.core.text import counted
from checks.sessions.attribution import Attribution
from checks.sessions.ledger import Ledger
from checks.sessions.report import DEFAULT_SESSIONS
from checks.sessions.sampling import Sampler
from checks.sessions.tallies import SessionHistory
from checks.sessions.thread import Shared, Thread
from checks.sources.repository import Repository
from checks.sources.tokens import Vocabulary, token_counter

_MB = 1024 * 1024


class _Scope(NamedTuple):
    cap: int | None
    since: datetime | None
    vocabulary: Vocabulary


def session_history(
    repository: Repository,
    vocabulary: Vocabulary = "current",
    *,
    cap: int | None = DEFAULT_SESSIONS,
    since: datetime | None = None,
) -> SessionHistory:
    """The totals of the newest `cap` sessions active since a time. They are read once a run."""
    return repository.derived(_reader)(_Scope(cap, since, vocabulary))


def _reader(repository: Repository) -> Callable[[_Scope], SessionHistory]:
    return cache(lambda scope: _Pass(repository, scope).read())


class _Pass:
    """Reads each transcript of the window once, into one `SessionHistory`."""

    def __init__(self, repository: Repository, scope: _Scope) -> None:
        cap, since, vocabulary = scope
        index = project_sessions(repository)
        recent = [s for s in index.sessions if since is None or s.ended >= since]
        self._repository = repository
        self._history = SessionHistory(tuple(recent[:cap]), vocabulary)
        self._history.not_measured += index.not_measured
        sampler = Sampler(token_counter("estimate", vocabulary))
        self._shared = Shared(self._history, Attribution(repository, index.roots), sampler)
        self._done = self._total = 0

    def read(self) -> SessionHistory:
        # Originals before their forks, whose copies of the records have lost their `cwd`.
        sessions = sorted(self._history.sessions, key=lambda s: (s.created, s.ended))
        files = [(s, path) for s in sessions for path in (s.path, *s.subagents)]
        for _, path in files:
            with suppress(OSError):
                self._total += os.path.getsize(path)
        for session, path in files:
            with noting_gap(self._history.not_measured, self._repository.display(path)):
                self._read_file(session, path)
        for path in filter(None, (session.model_calls for session in sessions)):
            with noting_gap(self._history.not_measured, self._repository.display(path)):
                self._read_housekeeping(path)
        return self._history

    def _read_housekeeping(self, path: Path) -> None:
        ledger = Ledger(self._history.housekeeping, self._shared.replies)
        with opened(path) as file:
            for line in lines_of(file):
                if request := own_request_usage(parse_record(line) or {}):
                    ledger.note_reply(*request)

    def _read_file(self, session: Session, path: Path) -> None:
        """Adds a transcript to the totals. Raises `Unreadable` if any of it had to be skipped."""
        thread = Thread(self._shared, session, is_subagent=path != session.path)
        # Early clients wrote a subagent's records among those of its session.
        sidechain = thread if path != session.path else Thread(self._shared, session, True)
        done = due = self._done
        number, damaged, first_damaged = 0, 0, 0
        try:
            with opened(path) as file:
                for number, line in enumerate(lines_of(file), 1):
                    if (done := done + len(line)) > due:
                        due = done + _MB
                        self._report_progress(done)
                    record = parse_record(line)
                    if record is None:
                        is_sound = line.isspace()
                    else:
                        is_sound = (sidechain if record.get("isSidechain") else thread).take(record)
                    if not is_sound:
                        damaged, first_damaged = damaged + 1, first_damaged or number
        finally:
            for each in dict.fromkeys((thread, sidechain)):
                each.finish()
            self._done = done
            self._history.lines.update(read=number, damaged=damaged)
        if damaged:
            skipped = counted(damaged, "cut or damaged line")
            raise Unreadable(f"{skipped} skipped, from line {first_damaged:,}")

    def _report_progress(self, done: int) -> None:
        total = max(self._total, done) // _MB
        self._repository.progress("Reading transcripts, MB", done // _MB, total or None)

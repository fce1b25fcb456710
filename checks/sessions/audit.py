"""The sessions audit."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict
from itertools import accumulate
from typing import Any, TypeVar

from checks.clients.claude.models import ModelProfile, session_profile
from checks.clients.claude.transcripts import project_sessions
from checks.clients.claude.transcripts.offers import server_of
from checks.clients.claude.transcripts.records import parse_time
from checks.core.errors import Refusal
from checks.core.report import NotMeasured
from checks.core.text import counted, excerpt
from checks.sessions.files import file_findings, file_rows
from checks.sessions.history import session_history
from checks.sessions.report import (
    DEFAULT_SESSIONS,
    VERDICT_MEANINGS,
    CommandRow,
    FileRow,
    InjectedRow,
    Lines,
    NamedRow,
    ReadRow,
    SessionOptions,
    SessionsReport,
    SourceRow,
    Subagents,
    ToolRow,
    Usage,
    Volume,
    Window,
)
from checks.sessions.tallies import SessionHistory, Tally
from checks.sessions.unused import unused_findings, unused_rows
from checks.sources.repository import Repository
from checks.sources.tokens import token_counter

_Row = TypeVar("_Row", ToolRow, NamedRow, CommandRow, ReadRow, InjectedRow, SourceRow)


def audit_sessions(repository: Repository, options: SessionOptions) -> SessionsReport:
    """Reports what this machine's past sessions of the repository pulled into context.

    Raises `Refusal` for a date or a model that cannot be read.
    """
    since = parse_time((options.since or "").strip())
    if options.since and since is None:
        raise Refusal(f"'{excerpt(options.since)}' is not a date. Give one such as 2026-03-31.")
    cap = options.sessions or (None if since else DEFAULT_SESSIONS)
    profile = session_profile(repository, options.model)
    history = session_history(repository, profile.vocabulary, cap=cap, since=since)
    window = Window(
        sessions=len(history.sessions),
        first=min((s.started.replace(microsecond=0) for s in history.sessions), default=None),
        last=max((s.ended.replace(microsecond=0) for s in history.sessions), default=None),
        cap=cap,
        available=len(project_sessions(repository).sessions),
    )
    if not history.sessions:
        return repository.conclude(_without_history(repository, history, window))
    report = repository.conclude(_measured(repository, history, window, profile))
    dearest_first = sorted(report.findings, key=lambda finding: -(finding.tokens or 0))
    return report.updated(findings=dearest_first)


def _without_history(
    repository: Repository, history: SessionHistory, window: Window
) -> SessionsReport:
    if window.available:
        reason = f"this project has {counted(window.available, 'session')}, all before that date"
    else:
        folder = repository.display(repository.environment.config_dir / "projects")
        which = "readable transcript" if history.not_measured else "transcript"
        reason = f"{folder} holds no {which} of a session started in this project"
    return SessionsReport(
        headline=f"No history: {reason}.",
        window=window,
        not_measured=[NotMeasured(what="past sessions", reason=reason), *history.not_measured],
    )


def _measured(
    repository: Repository, history: SessionHistory, window: Window, profile: ModelProfile
) -> SessionsReport:
    files, unused = file_rows(repository, history), unused_rows(repository, history, profile)
    main, subagents = history.main, history.subagents
    usage = Usage(**{k: n + getattr(subagents.usage, k) for k, n in asdict(main.usage).items()})
    results = _volume(main.results, subagents.results)
    bash_chars = sum(tally.chars for tally in history.commands.values())
    read_only_chars = sum(tally.read_only_chars for tally in history.commands.values())
    read_chars = sum(tally.chars for tally in history.reads.values())
    attributed_chars = sum(tally.chars for tally in history.files.values())
    verdicts = {row.verdict for row in files}
    gaps = list(history.not_measured)
    if not results.calls:
        reason = f"not observed, since no tool was called {_dates(window)}"
        gaps.insert(0, NotMeasured(what="use of files, skills, agents and servers", reason=reason))
    return SessionsReport(
        headline=_headline(window, usage, results, files),
        findings=[*file_findings(files, history), *unused_findings(unused)],
        not_measured=gaps,
        window=window,
        usage=usage,
        results=results,
        subagents=_subagents(history, usage),
        housekeeping=Usage(**asdict(own)) if (own := history.housekeeping.usage).requests else None,
        bash_read_only_share=_share(read_only_chars, bash_chars),
        attributed_share=_share(attributed_chars, bash_chars + read_chars),
        lines=Lines(**{key: history.lines[key] for key in Lines.model_fields}),
        notes=(
            token_counter("estimate", history.vocabulary).description,
            "A command that names several files splits its cost evenly between them.",
            "Carried tokens count a text once for each later request that held it.",
        ),
        tools=_tools(history),
        servers=_servers(history),
        commands=_heaviest(
            CommandRow(
                name=name, read_only_share=_share(t.read_only_chars, t.chars) or 0, **_size(t)
            )
            for name, t in history.commands.items()
        ),
        reads=_heaviest(ReadRow(path=path, **_size(t)) for path, t in history.reads.items()),
        injected=_heaviest(
            InjectedRow(kind=k, **_injected(t)) for k, t in history.injected.items()
        ),
        injected_sources=_heaviest(
            SourceRow(kind=kind, name=name, **_injected(tally))
            for (kind, name), tally in history.sources.items()
        ),
        unused=unused,
        verdicts={name: meaning for name, meaning in VERDICT_MEANINGS.items() if name in verdicts},
        files=files,
    )


def _headline(window: Window, usage: Usage, results: Volume, files: tuple[FileRow, ...]) -> str:
    sessions = f"{counted(window.sessions, 'session')} {_dates(window)}"
    if not results.calls:
        return (
            f"Not observed: {sessions} made {counted(usage.requests, 'request')} and no tool call."
        )
    calls = f"{counted(results.calls, 'tool call')} returned {counted(results.tokens, 'token')}"
    heaviest = f"; the heaviest file is {files[0].path} ({files[0].tokens:,})" if files else ""
    return f"In {sessions}, {calls}{heaviest}."


def _dates(window: Window) -> str:
    first, last = (f"{time:%Y-%m-%d}" for time in (window.first, window.last))
    return f"on {first}" if first == last else f"from {first} to {last}"


def _subagents(history: SessionHistory, total: Usage) -> Subagents:
    side = history.subagents
    usage = Usage(**asdict(side.usage))
    share = _share(usage.tokens, total.tokens)
    return Subagents(threads=side.threads, usage=usage, results=_volume(side.results), share=share)


def _tools(history: SessionHistory) -> tuple[ToolRow, ...]:
    return _heaviest(
        ToolRow(
            name=name,
            median_chars=_median(tally.call_chars),
            median_tokens=_median(tally.call_tokens),
            carried_tokens=round(tally.carried_tokens),
            images=tally.images or None,
            errors=tally.errors or None,
            **_size(tally),
        )
        for name, tally in history.tools.items()
    )


def _servers(history: SessionHistory) -> tuple[NamedRow, ...]:
    tallies: dict[str, list[Tally]] = {}
    for tool, tally in history.tools.items():
        if server := server_of(tool):
            tallies.setdefault(server, []).append(tally)
    return _heaviest(NamedRow(name=name, **_size(*tools)) for name, tools in tallies.items())


def _heaviest(rows: Iterable[_Row]) -> tuple[_Row, ...]:
    return tuple(sorted(rows, key=lambda row: (-row.tokens, tuple(map(str, vars(row).values())))))


def _size(*tallies: Tally) -> dict[str, Any]:
    return {
        "calls": sum(tally.calls for tally in tallies),
        "chars": round(sum(tally.chars for tally in tallies)),
        "tokens": round(sum(tally.tokens for tally in tallies)),
    }


def _volume(*tallies: Tally) -> Volume:
    return Volume(carried_tokens=round(sum(t.carried_tokens for t in tallies)), **_size(*tallies))


def _injected(tally: Tally) -> dict[str, Any]:
    size = _size(tally)
    return {"count": size.pop("calls"), "carried_tokens": round(tally.carried_tokens), **size}


def _share(part: float, whole: float) -> float | None:
    return round(part / whole, 3) if whole else None


def _median(counts: Counter[int]) -> int | None:
    """None where no call has a result yet."""
    sizes, total = sorted(counts), counts.total()
    ranks = list(accumulate(counts[size] for size in sizes))
    middle = ((total - 1) // 2, total // 2)
    return round(sum(sizes[bisect_right(ranks, rank)] for rank in middle) / 2) if total else None

"""Folds the oldest runs into one summary for each month."""

import os
from collections import defaultdict
from datetime import timedelta
from pathlib import Path
from typing import Any

from checks.core.errors import Unreadable
from checks.core.report import NotMeasured
from checks.core.text import counted
from checks.drift.history.proposals import pending_evidence
from checks.drift.history.recording import WINDOW_RUNS
from checks.drift.history.runs import Run, as_stored, read_runs, read_stored
from checks.drift.history.state import State
from checks.drift.report import DriftReport, RollUp, Totals, timestamp
from checks.sources.repository import Repository
from checks.sources.writing import write_file

FOLDED_SPAN = timedelta(days=30)


def roll_up(repository: Repository, report: DriftReport) -> DriftReport:
    """The report with its `roll_up`. A month that cannot be written keeps its runs."""
    folded, summaries, gaps = 0, [], []
    try:
        state = State(repository)
        with state.locked():
            for month, runs in _foldable(state).items():
                path = state.runs / f"{month}-monthly.json"
                write_file(path, _merged(state, path, month, runs), within=state.boundary)
                summaries.append(state.display(path))
                for run in runs:
                    run.path.unlink()
                    folded += 1
    except (Unreadable, OSError) as error:
        gaps.append(NotMeasured(what="roll-up", reason=f"stopped: {error}"))
    result = RollUp(runs_folded=folded, summaries=summaries)
    return report.amended(f"Folded {counted(folded, 'run')}.", gaps, roll_up=result)


def _foldable(state: State) -> dict[str, list[Run]]:
    cited = pending_evidence(state.proposals)
    runs = [run for run in read_runs(state.runs)[:-WINDOW_RUNS] if run.path.name not in cited]
    by_month = defaultdict(list)
    for run in runs:
        if run.ran_at - runs[0].ran_at < FOLDED_SPAN:
            by_month[run.ran_at.strftime("%Y-%m")].append(run)
    return by_month


def _merged(state: State, path: Path, month: str, runs: list[Run]) -> bytes:
    """Raises `Unreadable` for an existing summary that writing would lose something of."""
    try:
        real = Path(os.path.realpath(path))
        if not real.is_relative_to(state.boundary):
            raise Unreadable("it leads outside the repository")
        existing = read_stored(real) if os.path.lexists(path) else {"runs": [], "fingerprints": {}}
        return as_stored(_summary(existing, month, runs))
    except Unreadable as error:
        raise Unreadable(f"{state.display(path)}: {error}") from error
    except (AttributeError, KeyError, TypeError) as error:
        raise Unreadable(f"{state.display(path)}: not a monthly summary") from error


def _summary(existing: dict[str, Any], month: str, runs: list[Run]) -> dict[str, Any]:
    from statistics import median  # Slow to import.

    entries = list(existing["runs"])
    seen = {**existing["fingerprints"]}
    for run in runs:
        ran_at = timestamp(run.ran_at)
        entry = {"file": run.path.name, "ran_at": ran_at, "totals": run.totals}
        # It is there already if an earlier roll-up was killed between writing and deleting.
        if entry not in entries:
            entries.append(entry)
        for fingerprint in run.fingerprints:
            known = seen.get(fingerprint, {"first_seen": ran_at, "last_seen": ran_at})
            seen[fingerprint] = {
                "first_seen": min(known["first_seen"], ran_at),
                "last_seen": max(known["last_seen"], ran_at),
            }
    counts = {
        key: [entry["totals"].get(key, 0) for entry in entries] for key in Totals.model_fields
    }
    return existing | {
        "month": month,
        "runs": sorted(entries, key=lambda entry: entry["ran_at"]),
        "min": {key: min(values) for key, values in counts.items()},
        "max": {key: max(values) for key, values in counts.items()},
        "median": {key: median(values) for key, values in counts.items()},
        "fingerprints": dict(sorted(seen.items())),
    }

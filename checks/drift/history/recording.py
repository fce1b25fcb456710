"""Records a run, and proposes a change for each finding that has come back too often."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from checks.core.errors import Unreadable
from checks.core.report import NotMeasured
from checks.core.text import counted
from checks.core.usage import usage
from checks.drift.history.proposals import proposal_id, proposal_text, proposed
from checks.drift.history.runs import Run, as_stored, free_paths, read_runs, run_files, run_record
from checks.drift.history.state import State
from checks.drift.project import Project
from checks.drift.report import (
    DriftFinding,
    DriftOptions,
    DriftReport,
    History,
    Recurring,
    timestamp,
)
from checks.drift.rulebook import Rulebook
from checks.sources.repository import Repository
from checks.sources.writing import create_file

WINDOW_RUNS = 10
RECURRING_RUNS = 3
MAX_RUN_FILES = 365
MAX_HISTORY_BYTES = 50_000_000


def record_run(
    repository: Repository,
    report: DriftReport,
    arguments: Sequence[str],
    *,
    scan: bool = True,
    only_if_configured: bool = False,
) -> DriftReport:
    """The report with its `history`. If nothing could be written, it says why instead."""
    try:
        if only_if_configured and not Rulebook(repository).records_by_default():
            return report
        state = State(repository)
        with state.locked():
            history = _record(repository, state, report, arguments, scan)
    except (Unreadable, OSError) as error:
        gap = NotMeasured(what="history", reason=f"not recorded: {error}")
        return report.amended("The run was not recorded.", [gap])
    proposals = len(history.new_proposals)
    new = f", with {counted(proposals, 'new proposal')}" if proposals else ""
    return report.amended(f"Recorded{new}.", history=history)


def _record(
    repository: Repository, state: State, report: DriftReport, arguments: Sequence[str], scan: bool
) -> History:
    paths = free_paths(state.runs, report.ran_at)
    path = next(paths)
    recurring, written = _propose(repository, state, report, path) if scan else ([], [])
    data = as_stored(run_record(report, arguments, recurring))
    while True:
        try:
            create_file(path, data)
            break
        except FileExistsError:
            path = next(paths)
    return History(
        run=state.display(path), recurring=recurring, new_proposals=written, advice=_advice(state)
    )


def _propose(
    repository: Repository, state: State, report: DriftReport, this_run: Path
) -> tuple[list[Recurring], list[str]]:
    earlier = read_runs(state.runs)[-(WINDOW_RUNS - 1) :]
    known, day = proposed(state.proposals), report.ran_at.date().isoformat()
    project = Project(repository, DriftOptions())
    recurring, written = [], []
    for finding in report.findings:
        streak = _streak(finding, earlier)
        if len(streak) + 1 < RECURRING_RUNS or report.checks[finding.rule].status == "error":
            continue
        if finding.fingerprint not in known:
            path = state.proposals / f"{proposal_id(finding, day)}.md"
            runs = [*(state.display(run.path) for run in streak), state.display(this_run)]
            state.proposals.mkdir(exist_ok=True)
            with suppress(FileExistsError):
                create_file(path, proposal_text(project, finding, day, runs).encode())
                known[finding.fingerprint] = path.stem
                written.append(state.display(path))
        recurring.append(
            Recurring(
                rule=finding.rule,
                path=finding.path,
                fingerprint=finding.fingerprint,
                first_seen=timestamp(streak[0].ran_at),
                consecutive_runs=len(streak) + 1,
                proposal_id=known.get(finding.fingerprint),
            )
        )
    return recurring, written


def _streak(finding: DriftFinding, earlier: list[Run]) -> list[Run]:
    """The runs that reported the finding since the last that looked for it in vain."""
    streak: list[Run] = []
    for run in earlier:
        if finding.rule in run.completed:
            streak = [*streak, run] if finding.fingerprint in run.fingerprints else []
    return streak


def _advice(state: State) -> str | None:
    files = run_files(state.runs)
    size = sum(path.stat().st_size for path in files)
    if len(files) <= MAX_RUN_FILES and size <= MAX_HISTORY_BYTES:
        return None
    held = f"{counted(len(files), 'run')} in {size / 1e6:.1f} MB"
    remedy = usage("To fold the oldest 30 days, run 'ctxscope drift --roll-up'.")
    return f"The history holds {held}. {remedy}"

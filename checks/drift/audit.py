"""Runs the drift checks and settles what they found. It writes nothing."""

import time
from collections import defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime
from importlib import import_module

from checks.core.errors import Refusal, Unreadable, did_you_mean
from checks.core.report import NotMeasured
from checks.core.text import counted, excerpt
from checks.drift.fingerprint import fingerprint
from checks.drift.fixes import plan_fixes
from checks.drift.outcomes import NotApplicable, Note
from checks.drift.project import Project
from checks.drift.report import (
    CHECKS,
    UPSTREAM_CHECKS,
    CheckResult,
    DriftFinding,
    DriftOptions,
    DriftReport,
    Totals,
)
from checks.sources.git import GitError
from checks.sources.repository import Repository

MAX_HITS_PER_CHECK = 20_000
_OTHER_LINES_SHOWN = 10


def audit_drift(repository: Repository, options: DriftOptions) -> DriftReport:
    """Raises `Refusal` for an unknown check. A check that fails costs only itself."""
    started, ran_at = time.monotonic(), datetime.now(UTC)
    selected = _selected(options)
    project = Project(repository, options)
    results = {name: CheckResult(status="not_run") for name in CHECKS}
    hits: list[DriftFinding] = []
    for done, name in enumerate(selected):
        repository.progress(f"Checking {name}", done, len(selected))
        results[name], found = _run(name, project)
        hits += found
    failures = [
        NotMeasured(what=name, reason=result.reason or "")
        for name, result in results.items()
        if result.status == "error"
    ]
    # Hits are suppressed before they merge, so that a marker on one line hides no other.
    report = repository.conclude(
        DriftReport(
            repo=repository.root.name,
            branch=_branch(repository),
            ran_at=ran_at,
            findings=[_identified(hit, repository) for hit in hits],
            not_measured=[*failures, *project.gaps],
            suppressed=project.suppressed,
        )
    )
    findings, patches = plan_fixes(repository, _merged(report.findings))
    for name in {finding.rule for finding in findings}:
        if results[name].status == "pass":
            results[name] = results[name].model_copy(update={"status": "findings"})
    return report.model_copy(
        update={
            "headline": _headline(findings, list(results.values())),
            "findings": findings,
            "totals": Totals.of(findings),
            "checks": results,
            "diff": "".join(patch.diff for patch in patches) or None,
            "patches": tuple(patches),
            "duration_ms": round((time.monotonic() - started) * 1000),
        }
    )


def _selected(options: DriftOptions) -> list[str]:
    for name in (*options.checks, *options.skip):
        if name not in (*CHECKS, "all"):
            raise Refusal(
                f"No check is named '{excerpt(name)}'.{did_you_mean(name, CHECKS)} "
                f"The checks are: {', '.join(CHECKS)}."
            )
        if name in options.checks and name in UPSTREAM_CHECKS and not options.cross_repo:
            raise Refusal(
                f"{name} fetches the upstreams: add --cross-repo, or call audit_upstreams."
            )
    modes = {UPSTREAM_CHECKS: options.cross_repo, ("strict-oss",): options.strict_oss}
    chosen = set(options.checks)
    if not chosen or "all" in chosen:
        chosen |= set(CHECKS).difference(*modes)
    for names, is_on in modes.items():
        if is_on and chosen.isdisjoint(names):
            chosen.update(names)
    return [name for name in CHECKS if name in chosen and name not in options.skip]


def _run(name: str, project: Project) -> tuple[CheckResult, list[DriftFinding]]:
    """A check that fails half way keeps what it had found."""
    check = import_module(f"checks.drift.comparisons.{name.replace('-', '_')}").check
    hits: list[DriftFinding] = []
    notes: list[Note] = []
    result = CheckResult(status="pass")
    try:
        for outcome in check(project):
            if isinstance(outcome, Note):
                notes.append(outcome)
            elif len(hits) < MAX_HITS_PER_CHECK:
                hits.append(outcome)
            else:
                raise Unreadable(f"stopped after {MAX_HITS_PER_CHECK:,} hits, at {outcome.path}")
    except NotApplicable as reason:
        result = CheckResult(status="not_applicable", reason=str(reason))
    except (Unreadable, OSError) as error:
        result = CheckResult(status="error", reason=str(error))
    unverified = next((note.unverified for note in notes if note.unverified is not None), None)
    update = {"notes": [note.text for note in notes], "unverified": unverified}
    return result.model_copy(update=update), hits


def _identified(hit: DriftFinding, repository: Repository) -> DriftFinding:
    root, home = repository.root, repository.environment.home
    identity = fingerprint(hit.rule, hit.path, hit.message, root=root, home=home)
    gates = hit.gates and hit.severity in ("P0", "P1")
    return hit.model_copy(update={"fingerprint": identity, "gates": gates})


def _merged(hits: Sequence[DriftFinding]) -> list[DriftFinding]:
    groups: dict[str, list[DriftFinding]] = defaultdict(list)
    for hit in sorted(hits, key=lambda hit: (hit.severity, hit.rule, hit.path, hit.line or 0)):
        groups[hit.fingerprint].append(hit)
    return [_as_one(group) if len(group) > 1 else group[0] for group in groups.values()]


def _as_one(group: list[DriftFinding]) -> DriftFinding:
    first = group[0]
    evidence = first.evidence
    if lines := sorted({hit.line for hit in group if hit.line and hit.line != first.line}):
        listed = ", ".join(map(str, lines[:_OTHER_LINES_SHOWN]))
        if len(lines) > _OTHER_LINES_SHOWN:
            listed += f" and {len(lines) - _OTHER_LINES_SHOWN:,} more"
        evidence = f"{evidence or ''} Also on line{'s' * (len(lines) > 1)} {listed}.".lstrip()
    edits = tuple(edit for hit in group for edit in hit.edits)
    return first.model_copy(update={"evidence": evidence, "edits": edits})


def _branch(repository: Repository) -> str | None:
    if repository.git is None:
        return None
    try:
        return repository.git.text("branch", "--show-current") or None
    except GitError:
        return None


def _headline(findings: Sequence[DriftFinding], results: Sequence[CheckResult]) -> str:
    severities = [finding.severity for finding in findings]
    shares = ", ".join(f"{severities.count(level):,} {level}" for level in sorted(set(severities)))
    statuses = [result.status for result in results]
    completed = statuses.count("pass") + statuses.count("findings")
    checks = f" by {counted(completed, 'check')}" if completed else ""
    if findings:
        parts = [f"{counted(len(findings), 'drift finding')} ({shares}){checks}"]
    else:
        parts = [f"No drift found{checks}" if completed else "Nothing was compared"]
    if failed := statuses.count("error"):
        parts.append(f"{counted(failed, 'check')} could not finish")
    if idle := statuses.count("not_applicable"):
        parts.append(f"{idle} did not apply")
    if fixable := sum(finding.auto_fixable for finding in findings):
        parts.append(f"{counted(fixable, 'finding')} with a safe fix")
    return "; ".join(parts) + "."

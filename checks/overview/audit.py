"""`ctxscope check`: every audit that applies, judged as one."""

from collections import Counter
from collections.abc import Sequence

from checks.clients.claude import CLIENT_VERSION
from checks.core.conclusion import conclude
from checks.core.errors import Refusal
from checks.core.report import NotMeasured
from checks.core.suppression import Suppression
from checks.overview.baseline import baseline_use, read_baseline, renew_baseline, split_by_baseline
from checks.overview.breakdown import breakdown, levers
from checks.overview.budget import budget_findings, own_tokens
from checks.overview.duplicates import once_each
from checks.overview.merge_base import compare, resolve_base
from checks.overview.own import OwnFiles
from checks.overview.report import BudgetUse, OverviewFinding, OverviewOptions, OverviewReport
from checks.overview.runner import Part, Plan, run_parts
from checks.overview.summary import audit_lines, gaps_of, summed_up, without_machine_paths
from checks.sources.repository import Repository


def audit_overview(repository: Repository, options: OverviewOptions) -> OverviewReport:
    """Writes the baseline if asked to, and nothing else. Raises `Refusal`."""
    if options.only_new and options.base is None:
        raise Refusal("--only-new needs --base, to know what is new.")
    if repository.path != repository.root:
        repository = Repository(repository.root, repository.environment, repository.progress)
    own, limits = OwnFiles(repository), repository.config.budget
    base = None if options.base is None else resolve_base(repository, options.base)
    recorded = None if options.baseline == "ignore" else read_baseline(repository)
    is_writing = options.baseline == "write"
    repo_only = options.repo_only or is_writing or base is not None

    every_file = OwnFiles(repository, as_uncommitted=True) if is_writing else None
    parts = run_parts(Plan(own if repo_only else repository, options.base, every_file))
    found, gaps = _findings(parts, own, repo_only), gaps_of(parts, own, repo_only)

    is_budgeted = repo_only or any(limit is not None for _, limit in limits)
    tokens = own_tokens(own) if is_budgeted else Counter[str]()
    budget = BudgetUse(tokens=tokens.total(), **dict(limits)) if is_budgeted else None
    change = None
    if base:
        comparison = compare(repository, base, tokens, found)
        found, change, gaps = comparison.findings, comparison.change, comparison.gaps + gaps
    elif limits.max_growth_tokens is not None:
        gaps.insert(0, NotMeasured(what="the growth budget", reason="it needs --base"))

    faults, unsure = once_each(found), _unsure(parts, repository)
    if is_writing:
        recorded = renew_baseline(repository, recorded, faults, unsure)
    shown, hidden = split_by_baseline(faults, recorded)
    if options.only_new:
        shown = [fault if fault.new else _as_advice(fault) for fault in shown]

    report = OverviewReport(
        findings=[*(budget_findings(own, budget, tokens, change) if budget else ()), *shown],
        not_measured=gaps,
        suppressed=sum(part.report.suppressed for part in parts if part.report),
        repo_only=repo_only,
        budget=budget,
        change=change,
        baseline=baseline_use(recorded, faults, unsure, written=is_writing),
        audits=audit_lines(parts, shown, hidden),
        client_version=CLIENT_VERSION,
        **breakdown(parts),
    )
    report = _unless_a_gate_failed(summed_up(_concluded(report, repository), levers(parts)), parts)
    return without_machine_paths(report, repository) if repo_only else report


def _findings(parts: Sequence[Part], own: OwnFiles, repo_only: bool) -> list[OverviewFinding]:
    """What other clones cannot see never gates, and is left out of a report made for them."""
    found = [finding for part in parts for finding in part.findings]
    personal = {path for path in {finding.path for finding in found} if own.is_personal(path)}
    if repo_only:
        return [finding for finding in found if finding.path not in personal]
    return [_as_advice(finding) if finding.path in personal else finding for finding in found]


def _concluded(report: OverviewReport, repository: Repository) -> OverviewReport:
    """The audits have suppressed their own. No `ignore.paths` glob may turn off a budget too."""
    by_name = repository.config.ignore.model_copy(update={"paths": []})
    return conclude(report, repository.root.as_posix(), Suppression(by_name, lambda path: ()))


def _unless_a_gate_failed(report: OverviewReport, parts: Sequence[Part]) -> OverviewReport:
    """A run cannot pass while an audit that could have failed it gave no result."""
    missing = [part.audit for part in parts if part.can_gate and part.failed and not part.report]
    if report.exit_code or not missing:
        return report
    reason = f"There is no verdict without {' and '.join(missing)}, which could not run."
    return report.model_copy(update={"outcome": "refused", "reason": reason})


def _unsure(parts: Sequence[Part], repository: Repository) -> set[str]:
    """The audits whose silence does not show that a recorded finding was mended."""
    lacks_history = repository.git_root is not None and (
        repository.git is None or repository.git.is_shallow
    )
    return {p.audit for p in parts if p.failed or (p.audit == "refs" and lacks_history)}


def _as_advice(finding: OverviewFinding) -> OverviewFinding:
    return finding.model_copy(update={"gates": False})

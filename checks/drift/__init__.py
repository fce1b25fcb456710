"""The drift audit: where a repository says one thing and contains another."""

from checks.core.audit import Audit, Lazy, Part, Plan
from checks.core.errors import NotApplicable


def _in_overview(plan: Plan) -> Part:
    # `xrefs` reads every document, which takes as long again, and by default only advises.
    left_out = [] if plan.repository.policy.chosen(["xrefs"], AUDIT.name) else ["xrefs"]
    personal = [rule.id for rule in AUDIT.rules if rule.personal and plan.repo_only]
    report = AUDIT.run(plan.repository, AUDIT.options(skip=[*left_out, *personal]))
    statuses = {check.status for check in report.checks.values()}
    if statuses <= {"not_applicable", "not_run"}:
        raise NotApplicable("None of its checks has anything to compare.")
    return Part(report, left_out=left_out, is_finished="error" not in statuses)


AUDIT = Audit(
    name="drift",
    summary="where the repository says one thing and contains another",
    options=Lazy("checks.drift.report:DriftOptions"),
    report=Lazy("checks.drift.report:DriftReport"),
    run=Lazy("checks.drift.audit:audit_drift"),
    rules_in=Lazy("checks.drift.rules"),
    in_overview=_in_overview,
)

"""Validates a CONTEXT.yaml, and scores how complete and specific it is."""

from checks.core.audit import Audit, Lazy, Part, Plan
from checks.core.errors import NotApplicable


def _in_overview(plan: Plan) -> Part:
    if plan.repository.files.has_entry(plan.repository.root / "CONTEXT.yaml"):
        from checks.score.audit import is_adopted

        if is_adopted(plan.repository):
            return Part(AUDIT.run(plan.repository, AUDIT.options()))
    raise NotApplicable("No CONTEXT.yaml in the ktext format.")


AUDIT = Audit(
    name="score",
    summary="validate and score a CONTEXT.yaml",
    path="a CONTEXT.yaml, or its directory",
    options=Lazy("checks.score.report:ScoreOptions"),
    report=Lazy("checks.score.report:ScoreReport"),
    run=Lazy("checks.score.audit:audit_score"),
    rules_in=Lazy("checks.score.rules"),
    in_overview=_in_overview,
)

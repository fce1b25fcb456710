"""Audits indexed context folders, the citations of them, and the architecture record."""

from checks.core.audit import Audit, Lazy, Part, Plan
from checks.core.errors import NotApplicable


def _in_overview(plan: Plan) -> Part:
    repository = plan.repository
    # A first look, since importing the audit is most of its cost.
    base = repository.root / repository.config.folders.base
    if repository.listing.absent or repository.listing.text_links or any(base.glob("*/index.md")):
        from checks.folders.audit import is_adopted

        if is_adopted(repository):
            return Part(AUDIT.run(repository, AUDIT.options()))
    raise NotApplicable("No context folder has an index.")


AUDIT = Audit(
    name="folders",
    summary="indexed context folders and the architecture record",
    path="the root, which holds .claude/",
    options=Lazy("checks.folders.report:FoldersOptions"),
    report=Lazy("checks.folders.report:FoldersReport"),
    run=Lazy("checks.folders.audit:audit_folders"),
    rules_in=Lazy("checks.folders.rules"),
    in_overview=_in_overview,
)

"""Authoring standards: changed Markdown against the standards that claim it, and the whole tree."""

from typing import TYPE_CHECKING

from checks.core.audit import Audit, Lazy, Part, Plan
from checks.core.errors import NotApplicable

if TYPE_CHECKING:
    from checks.standards.catalog import Standard
    from checks.standards.report import BanFinding


def _standards_in_overview(plan: Plan) -> Part:
    _own_standards(plan)
    if plan.every_file:
        return Part(STANDARDS.run(plan.every_file, STANDARDS.options()))
    report = STANDARDS.run(plan.repository, STANDARDS.options(base=plan.base))
    return Part(report, is_exhaustive=False)


def _markdown_in_overview(plan: Plan) -> Part:
    banning = [standard for standard in _own_standards(plan) if standard.bans]
    if not banning:
        raise NotApplicable("None of its standards bans a term.")
    report = MARKDOWN.run(plan.repository, MARKDOWN.options())
    findings = [_within_scope(finding, banning) for finding in report.findings]
    return Part(report.updated(findings=findings))


def _within_scope(finding: "BanFinding", standards: list["Standard"]) -> "BanFinding":
    """`markdown` applies each ban to the whole tree. A gate holds a file only to its standards."""
    governing = (standard for standard in standards if standard.governs(finding.path))
    if not finding.term or any(ban.term == finding.term for s in governing for ban in s.bans):
        return finding
    message = f"{finding.message}, in a file outside the scope of {finding.standard}"
    return finding.updated(severity="P3", message=message)


def _own_standards(plan: Plan) -> list["Standard"]:
    """Raises `NotApplicable` unless there are some, and git to name the files that they govern."""
    repository, own = plan.repository, []
    # A first look, since importing the catalog is most of its cost.
    folders = (repository.root / base / "standards" for base in (".", ".claude"))
    if any(map(repository.files.is_dir, folders)):
        from checks.standards.catalog import catalog, is_adopted

        adopted = catalog(repository) if is_adopted(repository) else []
        own = [s for s in adopted if s.path and repository.sees(repository.root / s.path)]
    if not own:
        raise NotApplicable("It has no standard of its own.")
    if repository.git_root is None:
        raise NotApplicable("It needs a git repository.")
    return own


STANDARDS = Audit(
    name="standards",
    summary="changed Markdown against the repository's authoring standards",
    options=Lazy("checks.standards.report:StandardsOptions"),
    report=Lazy("checks.standards.report:StandardsReport"),
    run=Lazy("checks.standards.audit:audit_standards"),
    rules_in=Lazy("checks.standards.rules:OF_STANDARDS"),
    in_overview=_standards_in_overview,
)
MARKDOWN = Audit(
    name="markdown",
    summary="banned terms and heavy structure in all Markdown",
    options=Lazy("checks.standards.report:MarkdownOptions"),
    report=Lazy("checks.standards.report:MarkdownReport"),
    run=Lazy("checks.standards.markdown:audit_markdown"),
    rules_in=Lazy("checks.standards.rules:OF_MARKDOWN"),
    in_overview=_markdown_in_overview,
    advice="style",
)

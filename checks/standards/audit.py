"""The standards audit: changed Markdown against each standard that claims its path."""

from collections import Counter
from collections.abc import Iterator

from checks.core.errors import Refusal
from checks.core.report import NotMeasured, noting_gap
from checks.core.text import counted
from checks.sources.quotable import quotable_document
from checks.sources.repository import Repository
from checks.standards import rules
from checks.standards.bans import as_sets
from checks.standards.catalog import BASE_STANDARD, Standard, catalog, catalog_gaps
from checks.standards.changed import ChangedFiles, changed_files
from checks.standards.reading import require_git, same_file, second_routes
from checks.standards.report import (
    AuditedFile,
    BanFinding,
    Review,
    StandardsOptions,
    StandardsReport,
)
from checks.standards.scan import scan
from checks.standards.scope import scope_statement

BASELINE_WARNING = "⚠ Baseline unusable. Audited the uncommitted set only."
NO_CHANGES = "✅ No markdown changes to audit."
NO_VIOLATIONS = "✅ No violations."


def audit_standards(repository: Repository, options: StandardsOptions) -> StandardsReport:
    """Checks the Markdown that changed since the base against the standards that govern it.

    Raises `Refusal` outside git and for an invalid base, and `GitError` if git fails.
    """
    changes = changed_files(repository, require_git(repository), options.base)
    baseline = changes.baseline
    if changes.paths:
        report = repository.conclude(_checked(repository, changes))
        headline = _headline(report)
        verdict = NO_VIOLATIONS if report.files and not report.findings else None
    else:
        report = repository.conclude(StandardsReport(baseline=baseline, skipped=changes.skipped))
        headline, verdict = _headline_without_files(report), NO_CHANGES
    if baseline.reason:
        gap = NotMeasured(what="committed changes", reason=baseline.reason)
        report = report.updated(warning=BASELINE_WARNING, not_measured=[gap, *report.not_measured])
    return report.updated(headline=headline, verdict=verdict)


def _checked(repository: Repository, changes: ChangedFiles) -> StandardsReport:
    standards = catalog(repository)
    if not any(s.filename == BASE_STANDARD and (s.path or s.document) for s in standards):
        raise Refusal(
            f"The standard {BASE_STANDARD} is in neither standards/ nor .claude/standards/, and "
            "the bundled one is missing. Add your own, or reinstall ctxscope."
        )
    findings = list(_faults_of_standards(standards))
    gaps = list(catalog_gaps(standards))
    files, repeats = [], second_routes(repository, changes.paths)
    mapped = _mapping(standards, changes.paths, repeats)
    for done, (path, governing) in enumerate(mapped.items()):
        repository.progress("Checking standards", done, len(mapped))
        bans = tuple(ban for standard in governing for ban in standard.bans)
        with noting_gap(gaps, path):
            findings += scan(path, quotable_document(repository, path), bans)
            findings += [_unreadable(standard, path) for standard in governing if standard.problem]
            files.append(AuditedFile(path=path, standards=[s.filename for s in governing]))
    uses = Counter(filename for file in files for filename in file.standards)
    applied = [s for s in standards if s.filename in uses and s.document is not None]
    sets = as_sets(ban for standard in applied for ban in standard.bans)
    if files and not sets.total:
        gaps.append(NotMeasured(what="pattern rules", reason="no applicable standard bans a term"))
    if applied:
        reason = "phrases, voice and structure need a reader; `explain` gives each standard's text"
        gaps.append(NotMeasured(what="judgment rules", reason=reason))
    return StandardsReport(
        findings=findings,
        not_measured=gaps,
        baseline=changes.baseline,
        files=files,
        skipped=[*changes.skipped, *(same_file(link, first) for link, first in repeats.items())],
        bans=sets,
        bundled=[standard.filename for standard in applied if standard.path is None],
        review=[Review(standard=s.filename, path=s.path, files=uses[s.filename]) for s in applied],
    )


def _mapping(
    standards: list[Standard], paths: list[str], repeats: dict[str, str]
) -> dict[str, list[Standard]]:
    """A file that links lead to is read once, against the standards of all its names."""
    names = {path: [path] for path in paths if path not in repeats}
    for link, first in repeats.items():
        names[first].append(link)
    return {
        path: [standard for standard in standards if any(map(standard.governs, aliases))]
        for path, aliases in names.items()
    }


def _faults_of_standards(standards: list[Standard]) -> Iterator[BanFinding]:
    for standard in standards:
        if standard.applies_to or standard.path is None:
            continue
        if standard.document is None:
            yield _unreadable(standard, standard.path)
            continue
        statement = scope_statement(standard.document)
        cause = (
            "the first sentence of its `## Scope` names no path"
            if statement
            else "it has no `## Scope` statement"
        )
        line, message = statement.line if statement else 1, f"applies to no file: {cause}"
        yield BanFinding.of(rules.UNSCOPED_STANDARD, standard.path, line, message, **_of(standard))


def _unreadable(standard: Standard, path: str) -> BanFinding:
    rule, message = rules.UNREADABLE_STANDARD, f"the standard cannot be read: {standard.problem}"
    return BanFinding.of(rule, path, None, message, evidence=standard.path, **_of(standard))


def _of(standard: Standard) -> dict[str, str]:
    """The fields of a finding that is about a standard itself."""
    return {"target": standard.filename, "standard": standard.filename}


def _headline(report: StandardsReport) -> str:
    if not report.files:
        return "None of the changed Markdown files could be read."
    found = counted(len(report.findings), "finding") if report.findings else "No findings"
    noun = "changed file" if report.baseline.usable else "uncommitted file"
    files = counted(len(report.files), noun)
    bans = counted(report.bans.total if report.bans else 0, "ban")
    standards = counted(len(report.review), "standard")
    return f"{found} in {files}, with {bans} loaded and {standards} left for judgment review."


def _headline_without_files(report: StandardsReport) -> str:
    if report.baseline.usable:
        return f"No Markdown to audit has changed since {report.baseline.ref}."
    return "No uncommitted Markdown to audit, and no baseline for what is committed."

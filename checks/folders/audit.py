"""The folder audit: resolves the scope and runs the mode's checks."""

from collections.abc import Sequence

from checks.core.config.folders import FoldersConfig
from checks.core.errors import Refusal
from checks.core.report import Finding, NotMeasured
from checks.core.text import counted
from checks.folders import rules
from checks.folders.architecture import ceiling_findings, measure_record
from checks.folders.citations import citation_findings, scan_citations
from checks.folders.content import Content, measure_content
from checks.folders.entries import LONG_ENTRY_LINES, REQUIRED_SECTIONS, long_entries
from checks.folders.report import (
    BEYOND_CITATIONS,
    AllCheckpoints,
    Architecture,
    Checkpoints,
    Citations,
    CitationsReport,
    FolderRow,
    FoldersOptions,
    FoldersReport,
)
from checks.folders.scope import DEFAULT_NAMES, GOVERNED_NAME, Scope, has_index, resolve_scope
from checks.sources.markdown.visible import RENDER_WIDTH
from checks.sources.repository import Repository

_CHECKPOINTS = Checkpoints(
    lines=LONG_ENTRY_LINES,
    render_width=RENDER_WIDTH,
    provenance_folder=GOVERNED_NAME,
    required_sections=REQUIRED_SECTIONS,
)
_STRUCTURAL = {rules.MISSING_SECTION.id, rules.UNLISTED_ENTRY.id, rules.DEAD_INDEX_ROW.id}


def is_adopted(repository: Repository) -> bool:
    """Whether one of the default folders has an index."""
    base = repository.root / repository.config.folders.base
    return any(has_index(repository, base / name) for name in DEFAULT_NAMES)


def audit_folders(
    repository: Repository, options: FoldersOptions, config: FoldersConfig | None = None
) -> CitationsReport:
    """Reports on the indexed context folders and the architecture record at the root.

    Returns a `FoldersReport`, unless only citations are asked for. `config` stands in for the
    repository's own, for a template that has none. Raises `Refusal` without git or a folder.
    """
    config = config or repository.config.folders
    scope = resolve_scope(repository, config.base, options.folders)
    if repository.git is None:
        raise Refusal(
            f"Citations are checked in the files that git lists, and it cannot list them: "
            f"{repository.git_problem}."
        )
    report = _citations_report(repository, config, scope, options)
    if options.mode == "citations-only":
        gaps = [BEYOND_CITATIONS, *report.not_measured]
        return repository.conclude(report.updated(not_measured=gaps))
    return repository.conclude(_full_report(repository, config.base, scope, options, report))


def _citations_report(
    repository: Repository, config: FoldersConfig, scope: Scope, options: FoldersOptions
) -> CitationsReport:
    names = list(dict.fromkeys(f.name for f in scope.folders if f.base == config.base))
    out_of_scope = f"out of scope, as no folder resolved under {config.base}/"
    if names:
        citations, gaps = scan_citations(repository, config, names)
        total = counted(citations.total, "citation")
        verdict = f"{len(citations.unresolved):,} of {total} unresolved"
    elif options.mode == "citations-only":
        raise Refusal(f"Citations are {out_of_scope}. Run the whole audit instead.")
    else:
        citations, gaps = Citations(), [NotMeasured(what="citations", reason=out_of_scope)]
        verdict = "citations out of scope"
    absent = f"no such folder has an index, in {config.base}/ or the root"
    entries = counted(sum(len(folder.entries) for folder in scope.folders), "entry", "entries")
    return CitationsReport(
        headline=f"{counted(len(scope.folders), 'folder')} with {entries}: {verdict}.",
        folders=[
            FolderRow(
                path=f.path, base=f.base, entries=len(f.entries), governs_content=f.is_governed
            )
            for f in scope.folders
        ],
        unresolved_folders=scope.unresolved,
        citations=citations,
        checkpoints=_CHECKPOINTS,
        findings=list(citation_findings(citations, scope.folders)),
        not_measured=[*(NotMeasured(what=name, reason=absent) for name in scope.unresolved), *gaps],
    )


def _full_report(
    repository: Repository, base: str, scope: Scope, options: FoldersOptions, cited: CitationsReport
) -> FoldersReport:
    record = measure_record(repository, base)
    content = measure_content(repository, base, scope)
    findings = [*cited.findings, *content.findings, *(ceiling_findings(record) if record else ())]
    gaps = [*cited.not_measured, *scope.gaps, *content.gaps]
    if record and record.ceiling is None:
        reason = "it does not state both an 'N-line frame' and 'M lines a decision'"
        gaps.append(NotMeasured(what=f"the ceiling of {record.rel}", reason=reason))
    return FoldersReport(
        headline=_headline(cited, content, record),
        folders=cited.folders,
        unresolved_folders=cited.unresolved_folders,
        citations=cited.citations,
        entries=content.entries,
        length=long_entries(content.entries),
        missing_sections=content.missing_sections,
        index_drift=content.index_drift,
        architecture=record,
        checkpoints=AllCheckpoints(**dict(_CHECKPOINTS), narration=content.vocabulary),
        findings=_raised(findings) if options.mode == "gate" else findings,
        not_measured=gaps,
    )


def _headline(cited: CitationsReport, content: Content, record: Architecture | None) -> str:
    parts = [cited.headline.removesuffix(".")]
    if record and record.excess:
        parts.append(f"the record {counted(record.excess, 'line')} over its ceiling")
    if content.missing_sections:
        parts.append(f"sections missing in {counted(len(content.missing_sections), 'place')}")
    if drifted := sum(len(drift.unlisted) + len(drift.missing) for drift in content.index_drift):
        parts.append(counted(drifted, "index fault"))
    advisories = sum(finding.rule not in _STRUCTURAL for finding in content.findings)
    return ", ".join([*parts, counted(advisories, "advisory", "advisories")]) + "."


def _raised(findings: Sequence[Finding]) -> list[Finding]:
    """Raises the structural findings to P1, which is all that it takes to make them gate."""
    return [f.updated(severity="P1") if f.rule in _STRUCTURAL else f for f in findings]

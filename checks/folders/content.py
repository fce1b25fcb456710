"""Reads each folder's index and entries, and gathers what they show."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from checks.core.report import Finding, NotMeasured, noting_gap
from checks.folders import rules
from checks.folders.entries import entry_findings, measure_entry, missing_sections, section_finding
from checks.folders.indexes import absent_fields, check_index
from checks.folders.narration import PRONOUNS_HEADING, VERBS_HEADING, find_vocabulary
from checks.folders.report import Entry, IndexDrift, MissingSections, Vocabulary
from checks.folders.scope import INDEX, Folder, Scope
from checks.sources.markdown import Document
from checks.sources.quotable import quotable_document
from checks.sources.repository import Repository

_NO_VOCABULARY = NotMeasured(
    what="narration",
    reason=f"not scanned, as no rule file has '## {PRONOUNS_HEADING}' and '## {VERBS_HEADING}'",
)


@dataclass
class Content:
    """What the indexes and entries of all the audited folders show."""

    vocabulary: Vocabulary | None = None
    entries: list[Entry] = field(default_factory=list)
    missing_sections: list[MissingSections] = field(default_factory=list)
    index_drift: list[IndexDrift] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    gaps: list[NotMeasured] = field(default_factory=list)


def measure_content(repository: Repository, base: str, scope: Scope) -> Content:
    """Checks the index and measures the entries of each folder in scope."""
    content = Content()
    content.vocabulary = find_vocabulary(repository, base, content.gaps)
    if content.vocabulary is None and any(folder.is_governed for folder in scope.folders):
        content.gaps.append(_NO_VOCABULARY)
    children = _children(scope.folders)
    total = sum(len(folder.entries) for folder in scope.folders)
    for folder in scope.folders:
        if index := _read(repository, folder.index, content):
            drift, findings = check_index(repository, folder, index, children[folder.path])
            content.index_drift.append(drift)
            content.findings += findings
        _add_entries(repository, folder, content, total)
    for path in scope.unindexed:
        message = f"Holds Markdown but no {INDEX}, so its files are neither listed nor audited."
        finding = Finding.of(rules.UNINDEXED_FOLDER, path, None, message, target=INDEX)
        content.findings.append(finding)
    return content


def _add_entries(repository: Repository, folder: Folder, content: Content, total: int) -> None:
    known = len(content.entries)
    for name in folder.entries:
        repository.progress("Measuring entries", len(content.entries), total)
        if document := _read(repository, f"{folder.path}/{name}", content):
            entry = measure_entry(folder, name, document, content.vocabulary)
            content.entries.append(entry)
            content.findings += absent_fields(entry.rel, document, ("title", "description"))
            content.findings += entry_findings(entry)
    for lack in missing_sections(folder, content.entries[known:]):
        content.missing_sections.append(lack)
        content.findings.append(section_finding(folder, lack))


def _read(repository: Repository, path: str, content: Content) -> Document | None:
    with noting_gap(content.gaps, path):
        return quotable_document(repository, path)
    return None


def _children(folders: Sequence[Folder]) -> dict[str, list[Folder]]:
    """Each split folder, under the nearest indexed folder above it."""
    children: dict[str, list[Folder]] = {folder.path: [] for folder in folders}
    for folder in folders:
        if folder.is_split:
            above = map(str, PurePosixPath(folder.path).parents)
            children[next(path for path in above if path in children)].append(folder)
    return children

"""The terminal reports of `folders`."""

from collections import Counter
from collections.abc import Iterator, Sequence

from checks.core.report import Finding
from checks.core.text import counted
from checks.folders import rules
from checks.folders.report import (
    BEYOND_CITATIONS,
    Architecture,
    CitationsReport,
    FoldersReport,
    TemplatesReport,
)
from mcp_server.render.screen import Screen, bar

_Check = tuple[str, int | str, str]
"""A check, what it found, and how far it looked."""

_LONGEST = 10
_PER_ADVISORY_RULE = 5


def render(report: CitationsReport, screen: Screen) -> None:
    if not report.findings and list(report.not_measured) == [BEYOND_CITATIONS]:
        return  # A hook that checks citations on every push should pass in silence.
    screen.headline(report.headline)
    if isinstance(report, FoldersReport):
        screen.line()
        screen.table(("folder", "entries"), [(f.path, f.entries) for f in report.folders])
        screen.line()
        screen.table(("check", "found", "reach"), _checks(report))
    _faults(report.findings, screen)
    if isinstance(report, FoldersReport):
        _longest(report, screen)
        _advisories([f for f in report.findings if f.rule != rules.LONG_ENTRY.id], screen)
    screen.footer(report)


def render_templates(report: TemplatesReport, screen: Screen) -> None:
    screen.headline(report.headline)
    if report.templates:
        screen.line()
        rows = [(t.root, t.entries, t.outcome) for t in report.templates]
        screen.table(("template", ">entries", "outcome"), rows)
    _faults(report.findings, screen)
    _advisories(report.findings, screen)
    screen.footer(report)


def _checks(report: FoldersReport) -> Iterator[_Check]:
    citations, entries = report.citations, report.entries
    if all(folder.base == "." for folder in report.folders):
        yield "unresolved citations", "-", "out of scope"
    else:
        reach = f"{counted(citations.total, 'citation')} in {counted(citations.scanned, 'file')}"
        yield "unresolved citations", len(citations.unresolved), reach
    drifted = sum(len(drift.unlisted) + len(drift.missing) for drift in report.index_drift)
    yield "index drift", drifted, counted(len(report.index_drift), "index", "indexes")
    everywhere = counted(len(entries), "entry", "entries")
    yield "long entries", len(report.length), everywhere
    yield "catalogue tables", sum(len(entry.catalog_tables) for entry in entries), everywhere
    yield from _governed_checks(report)
    yield from _record_checks(report.architecture)


def _record_checks(record: Architecture | None) -> Iterator[_Check]:
    if record is None:
        yield "architecture record", "-", "out of scope: there is none"
        return
    limit = "no ceiling" if record.ceiling is None else f"ceiling {record.ceiling:,}"
    size = f"{counted(record.lines, 'line')} in {record.rel}, {limit}"
    yield "lines over the ceiling", "-" if record.excess is None else record.excess, size
    claims = counted(len(record.decisions), "decision")
    yield "testable decisions", len(record.testable), claims
    if record.testable:
        yield "of those, with a check", len(record.checked), f"{len(record.testable):,} testable"


def _governed_checks(report: FoldersReport) -> Iterator[_Check]:
    name, vocabulary = report.checkpoints.provenance_folder, report.checkpoints.narration
    entries = [entry for entry in report.entries if entry.governed]
    if not entries:
        yield "sections and history", "-", f"out of scope: no entries under {name}"
        return
    reach = f"{counted(len(entries), 'entry', 'entries')} under {name}"
    yield "missing sections", len(report.missing_sections), reach
    yield "provenance markers", sum(len(entry.provenance) for entry in entries), reach
    if vocabulary is None:
        yield "narration", "-", "not scanned"
    else:
        narrated = sum(len(entry.narration) for entry in entries)
        yield "narration", narrated, f"{reach}, by {vocabulary.source}"
    bare = sum(len(entry.bare_references) for entry in entries)
    yield "bare references", bare, f"split folders under {name}"


def _longest(report: FoldersReport, screen: Screen) -> None:
    shown = {finding.path for finding in report.findings if finding.rule == rules.LONG_ENTRY.id}
    entries = [entry for entry in report.length if entry.rel in shown]
    if not entries:
        return
    screen.heading(f"Entries over {report.checkpoints.lines} rendered lines")
    rows = [
        (
            entry.lines,
            bar(entry.lines, entries[0].lines, 12),
            entry.causes[-1].markers or "",
            entry.rel,
        )
        for entry in entries[:_LONGEST]
    ]
    screen.table(("lines", "", ">history", "entry"), rows)
    if len(entries) > _LONGEST:
        screen.note(f"and {len(entries) - _LONGEST:,} more; --json lists them all")
    screen.note("Ask of each: is it one domain, does it repeat the code, does it tell history?")


def _faults(findings: Sequence[Finding], screen: Screen) -> None:
    if faults := [finding for finding in findings if finding.severity != "P3"]:
        screen.heading("Findings")
        screen.findings(faults)


def _advisories(findings: Sequence[Finding], screen: Screen) -> None:
    minor = [finding for finding in findings if finding.severity == "P3"]
    for rule, count in Counter(finding.rule for finding in minor).items():
        screen.heading(f"Advisory: {rule} ({count:,})")
        screen.findings([finding for finding in minor if finding.rule == rule], _PER_ADVISORY_RULE)

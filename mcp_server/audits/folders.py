"""The `folders` command, the `audit_context_folders` tool, and their text."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Annotated, Any, Literal

from checks.core.errors import Refusal
from checks.core.options import Flag
from checks.core.report import Finding, Report
from checks.core.text import counted
from checks.folders import AUDIT, rules
from checks.folders.report import (
    BEYOND_CITATIONS,
    MODE,
    Architecture,
    CitationsReport,
    FoldersOptions,
    FoldersReport,
    Mode,
    StrippedFile,
    TemplatesReport,
)
from mcp_server.command import Call, Command
from mcp_server.paging import Layout
from mcp_server.screen import Screen, bar
from mcp_server.tool import Tool

_Check = tuple[str, int | str, str]
"""A check, what it found, and how far it looked."""

_LONGEST = 10
_PER_ADVISORY_RULE = 5


class _Options(FoldersOptions):
    mode: Annotated[Literal[Mode, "templates"], MODE] = "default"  # type: ignore[assignment]
    templates: Annotated[bool, Flag("gate each tooling/*/seeds as a root of its own")] = False
    strip_stub: Annotated[str | None, Flag("print FILE without its 'stub: true' line", "FILE")] = (
        None
    )


class _WithTotals(FoldersReport):
    totals: dict[str, int]
    """What a reader of the whole record could count, and a reader of one page cannot."""


class _AnyMode(_WithTotals, TemplatesReport):
    """Only for the output schema, which has the keys of every mode."""


def _run(options: _Options, call: Call) -> Any:
    from checks.folders.stubs import strip_stub
    from checks.folders.templates import audit_templates

    if options.templates and (options.mode == "citations-only" or options.strip_stub is not None):
        raise Refusal("--templates always gates, so it takes no --citations-only or --strip-stub.")
    if options.strip_stub is not None and options.mode != "default":
        raise Refusal(f"--strip-stub is not allowed with --{options.mode}: it audits nothing.")
    if options.strip_stub is not None:
        return strip_stub(call.open(options.strip_stub))
    if options.templates or options.mode == "templates":
        return audit_templates(call.open(as_root=True), options.folders)
    return AUDIT.run(call.open(as_root=True), options)


def _with_totals(report: Report) -> Report:
    if not isinstance(report, FoldersReport):
        return report
    totals = dict(Counter(finding.rule for finding in report.findings))
    if record := report.architecture:
        totals["decisions"] = len(record.decisions)
        totals["testable decisions"] = len(record.testable)
        totals["testable decisions that name a check"] = len(record.checked)
    return _WithTotals(**dict(report), totals=totals)


def render(report: Report, screen: Screen) -> None:
    if isinstance(report, StrippedFile):
        screen.file(report.data, report.text)
    else:
        _log(report, screen)


def _log(report: Report, screen: Screen) -> None:
    """As aitk does, so that a CI log stays readable while a script takes the record."""
    if isinstance(report, TemplatesReport):
        _templates(report, screen)
    elif isinstance(report, CitationsReport):
        _folders(report, screen)


def _folders(report: CitationsReport, screen: Screen) -> None:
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


def _templates(report: TemplatesReport, screen: Screen) -> None:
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
        (row.lines, bar(row.lines, entries[0].lines, 12), row.causes[-1].markers or "", row.rel)
        for row in entries[:_LONGEST]
    ]
    screen.table(("lines", "", ">history", "entry"), rows)
    screen.more(len(entries) - _LONGEST)
    screen.note("Ask of each: is it one domain, does it repeat the code, does it tell history?")


def _faults(findings: Sequence[Finding], screen: Screen) -> None:
    screen.section("Findings", [finding for finding in findings if finding.severity != "P3"])


def _advisories(findings: Sequence[Finding], screen: Screen) -> None:
    minor = [finding for finding in findings if finding.severity == "P3"]
    for rule, count in Counter(finding.rule for finding in minor).items():
        of_rule = [finding for finding in minor if finding.rule == rule]
        screen.section(f"Advisory: {rule} ({count:,})", of_rule, _PER_ADVISORY_RULE)


COMMAND = Command.of(AUDIT, options=_Options, run=_run, render=render, log=_log)
TOOLS = (
    Tool(
        name="audit_context_folders",
        title="Audit context folders",
        description=(
            "Audits indexed folders (.claude/context, diagrams, wireframes) and ARCHITECTURE.md: "
            "dead citations, index drift, missing sections, length, history. path: the root."
        ),
        command=COMMAND,
        read_only=True,
        shape=_with_totals,
        result=_AnyMode,
        # The findings already say what is wrong in the lists that are only counted.
        layout=Layout(
            rows={
                "findings": 20,
                "folders": 15,
                "citations.unresolved": 5,
                "missingSections": 5,
                "indexDrift": 0,
                "entries": 0,
                "length": 4,
                "architecture.decisions": 0,
                "checkpoints.narration.pronouns": 20,
                "checkpoints.narration.verbs": 20,
            }
        ),
    ),
)

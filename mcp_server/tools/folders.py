"""The `audit_context_folders` tool."""

from collections import Counter
from typing import Literal

from checks.core.report import Report
from checks.folders.report import FoldersOptions, FoldersReport, Mode, TemplatesReport
from mcp_server.paging import Layout
from mcp_server.tool import Arguments, Call, Strings, Tool


class FoldersArguments(Arguments):
    folders: Strings | None = None
    mode: Literal[Mode, "templates"] = "default"


class _WithTotals(FoldersReport):
    totals: dict[str, int]
    """What a reader of the whole record could count, and a reader of one page cannot."""


class _AnyMode(_WithTotals, TemplatesReport):
    """Only for the output schema, which has the keys of every mode."""


def _audit(arguments: FoldersArguments, call: Call) -> Report:
    from checks.folders.audit import audit_folders
    from checks.folders.templates import audit_templates

    repository = call.open(arguments.path, as_root=True)
    if arguments.mode == "templates":
        return audit_templates(repository, arguments.folders)
    options = FoldersOptions(folders=arguments.folders, mode=arguments.mode)
    report = audit_folders(repository, options)
    return _with_totals(report) if isinstance(report, FoldersReport) else report


def _with_totals(report: FoldersReport) -> _WithTotals:
    totals = dict(Counter(finding.rule for finding in report.findings))
    if record := report.architecture:
        totals["decisions"] = len(record.decisions)
        totals["testable decisions"] = len(record.testable)
        totals["testable decisions that name a check"] = len(record.checked)
    return _WithTotals(**dict(report), totals=totals)


TOOLS = (
    Tool(
        name="audit_context_folders",
        title="Audit context folders",
        description=(
            "Audits indexed folders (.claude/context, diagrams, wireframes) and ARCHITECTURE.md: "
            "dead citations, index drift, missing sections, length, history. path: the root. "
            "folders: other names. gate also fails drift and sections."
        ),
        arguments=FoldersArguments,
        result=_AnyMode,
        run=_audit,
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

"""The `audit_references` tool."""

from pydantic import Field

from checks.references.report import ReferencesOptions, ReferencesReport
from mcp_server.paging import Layout
from mcp_server.tool import Arguments, Call, Strings, Tool


class ReferencesArguments(Arguments):
    paths: Strings = Field(default_factory=list)
    all: bool = False
    strict: bool = False


def _audit_references(arguments: ReferencesArguments, call: Call) -> ReferencesReport:
    from checks.references.audit import audit_references

    repository = call.open(arguments.path)
    paths = [str(repository.start / path) for path in arguments.paths]
    if arguments.path and not paths:
        paths = [str(repository.path)]
    options = ReferencesOptions(paths=paths, all=arguments.all, strict=arguments.strict)
    return audit_references(repository, options)


TOOLS = (
    Tool(
        name="audit_references",
        title="Find stale references",
        description=(
            "Dead paths, links, imports, scripts and skill names in agent instructions, with proof"
            " from git. Use after moving or deleting files. paths: only these documents; all: all"
            " Markdown; strict: also unproved mentions."
        ),
        arguments=ReferencesArguments,
        result=ReferencesReport,
        run=_audit_references,
        layout=Layout(rows={"findings": 20, "by_document": 5}),
    ),
)

"""The `audit_standards` and `audit_markdown` tools."""

from pydantic import Field

from checks.standards.report import (
    MarkdownOptions,
    MarkdownReport,
    StandardsOptions,
    StandardsReport,
)
from mcp_server.paging import Layout
from mcp_server.tool import Arguments, Call, Strings, Tool


class StandardsArguments(Arguments):
    base: str | None = Field(default=None, description="Git ref; default: the default branch")


class MarkdownArguments(Arguments):
    paths: Strings = Field(default_factory=list, description="Files, directories or globs in path")


def _audit_standards(arguments: StandardsArguments, call: Call) -> StandardsReport:
    from checks.standards.audit import audit_standards

    return audit_standards(call.open(arguments.path), StandardsOptions(base=arguments.base))


def _audit_markdown(arguments: MarkdownArguments, call: Call) -> MarkdownReport:
    from checks.standards.markdown import audit_markdown
    from checks.standards.selection import starting_point

    if arguments.path and arguments.paths:
        return audit_markdown(call.open(arguments.path), MarkdownOptions(paths=arguments.paths))
    paths = [arguments.path] if arguments.path else arguments.paths
    repository = call.open(str(starting_point(call.environment, paths)))
    options = MarkdownOptions(paths=paths, directory=str(call.environment.cwd))
    return audit_markdown(repository, options)


TOOLS = (
    Tool(
        name="audit_standards",
        title="Audit changed Markdown against standards",
        description=(
            "Checks the Markdown changed on this branch against the repository's authoring "
            "standards. Settles banned characters, words and spellings, and lists each file's "
            "standards: read those with explain to judge their other rules."
        ),
        arguments=StandardsArguments,
        result=StandardsReport,
        run=_audit_standards,
        layout=Layout(
            rows={
                "findings": 20,
                "files": 30,
                "files.standards": 100,
                "review": 100,
                "bundled": 100,
                "not_measured": 20,
                "bans.characters": 30,
                "bans.words": 30,
                "bans.spellings": 30,
            }
        ),
    ),
    Tool(
        name="audit_markdown",
        title="Audit all Markdown",
        description=(
            "Scans all Markdown, changed or not, for banned characters, words and spellings, and "
            "measures heavy bullets and paragraphs, long runs without a heading, and cadence."
        ),
        arguments=MarkdownArguments,
        result=MarkdownReport,
        run=_audit_markdown,
        layout=Layout(
            rows={
                "findings": 20,
                "files": 0,
                "entries": 0,
                "bans.characters": 30,
                "bans.words": 30,
                "bans.spellings": 30,
            }
        ),
    ),
)

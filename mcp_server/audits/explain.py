"""The `explain` command and tool."""

from typing import Annotated

from checks.core.options import Option
from checks.core.report import Model
from checks.explain import Explanation, explain
from mcp_server.command import Command
from mcp_server.paging import Layout
from mcp_server.tool import Tool


class _Options(Model):
    name: Annotated[str, Option("a rule or a standard, as a finding names it", flags=("name",))]


COMMAND = Command(
    name="explain",
    summary="a rule's documentation, or a standard's text",
    path="a directory in the repository whose standard is meant",
    options=_Options,
    report=Explanation,
    run=lambda options, call: explain(options.name, call.open),
    render=lambda explanation, screen: screen.block(explanation.text),
)
TOOLS = (
    Tool(
        name="explain",
        title="Explain a rule or a standard",
        description=(
            "What a finding's rule means, why it matters and how to fix it, "
            "or the text of an authoring standard, such as markdown.md."
        ),
        command=COMMAND,
        read_only=True,
        layout=Layout(main="text"),
    ),
)

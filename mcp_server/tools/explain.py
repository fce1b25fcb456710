"""The `explain` tool."""

from checks.explain import Explanation, explain
from mcp_server.paging import Layout
from mcp_server.tool import Arguments, Call, Tool


class ExplainArguments(Arguments):
    name: str


def _explain(arguments: ExplainArguments, call: Call) -> Explanation:
    return explain(arguments.name, lambda: call.open(arguments.path))


TOOLS = (
    Tool(
        name="explain",
        title="Explain a rule or a standard",
        description=(
            "What a finding's rule means, why it matters and how to fix it, "
            "or the text of an authoring standard, such as markdown.md."
        ),
        arguments=ExplainArguments,
        result=Explanation,
        run=_explain,
        layout=Layout(main="text"),
    ),
)

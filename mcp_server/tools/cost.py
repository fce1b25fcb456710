"""The `context_cost` tool."""

from checks.cost.items import Item
from checks.cost.report import CostOptions, CostReport
from mcp_server.paging import Layout
from mcp_server.tool import Call, Tool
from mcp_server.tools.servers import CostArguments

_ROWS = {
    "findings": 12,
    "items": 12,
    "largest": 6,
    "levers": 100,  # So many that the six survive when a page shrinks.
    "reach.hidden_by_directory": 3,
    "sections": 5,
    "servers.tools": 0,
}


def _cost(arguments: CostArguments, call: Call) -> CostReport:
    from checks.cost.audit import audit_cost

    options = CostOptions(
        tokenizer=arguments.tokenizer, model=arguments.model, tools=arguments.tools
    )
    report = audit_cost(call.open(arguments.path), options)
    return report.model_copy(update={"items": sorted(report.items, key=_dearest_first)})


def _dearest_first(item: Item) -> tuple[bool, int]:
    return item.loads != "start", -item.tokens


TOOLS = (
    Tool(
        name="context_cost",
        title="Context cost",
        description=(
            "What a session started in path carries before the first prompt, what silently does "
            "not load, and which change would save most."
        ),
        arguments=CostArguments,
        result=CostReport,
        run=_cost,
        layout=Layout(rows=_ROWS),
    ),
)

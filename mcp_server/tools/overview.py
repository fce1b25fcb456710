"""The `audit_overview` tool."""

from pydantic import Field

from checks.overview.report import OverviewOptions, OverviewReport
from mcp_server.paging import Layout
from mcp_server.tool import Arguments, Call, Tool


class OverviewArguments(Arguments):
    base: str | None = Field(None, description="A git ref: report growth and new findings since")


def _audit(arguments: OverviewArguments, call: Call) -> OverviewReport:
    from checks.overview.audit import audit_overview

    return audit_overview(call.open(arguments.path), OverviewOptions(base=arguments.base or None))


TOOLS = (
    Tool(
        name="audit_overview",
        title="Audit the agent context",
        description=(
            "Start here. Runs every audit that applies: tokens loaded at session start, the five "
            "things most worth doing, budgets, and a line per audit."
        ),
        arguments=OverviewArguments,
        result=OverviewReport,
        run=_audit,
        layout=Layout(
            # The actions already lead with the first findings. The counts above the real lengths
            # keep the short lists whole when a full page shortens everything alike.
            rows={
                "actions": 50,
                "audits": 100,
                "resident_by_kind": 50,
                "findings": 5,
                "resident": 5,
                "servers": 3,
                "reread": 3,
                "not_measured": 5,
            }
        ),
    ),
)

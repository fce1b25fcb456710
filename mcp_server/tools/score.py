"""The `score_context_yaml` tool."""

from checks.score.report import DEFAULT_THRESHOLD, ScoreOptions, ScoreReport, Threshold
from mcp_server.paging import Layout
from mcp_server.tool import Arguments, Call, Tool


class ScoreArguments(Arguments):
    threshold: Threshold = DEFAULT_THRESHOLD


def _score(arguments: ScoreArguments, call: Call) -> ScoreReport:
    from checks.score.audit import audit_score

    options = ScoreOptions(threshold=arguments.threshold, search_upward=False)
    return audit_score(call.open(arguments.path), options)


TOOLS = (
    Tool(
        name="score_context_yaml",
        title="Score a CONTEXT.yaml",
        description=(
            "Validates a CONTEXT.yaml (ktext format) and scores its completeness and wording out "
            "of 100, with fixes and next steps ranked by points. path: the file or its directory."
        ),
        arguments=ScoreArguments,
        result=ScoreReport,
        run=_score,
        # The findings repeat `errors`, `fixes` and `warnings`.
        layout=Layout(
            main="fixes",
            rows={
                "errors": 30,
                "findings": 2,
                "fixes": 25,
                "sections": 32,
                "sections.details": 28,
                "sections.fixes": 10,
                "next_steps": 32,
            },
        ),
    ),
)

"""The figures that the overview takes from the cost and sessions audits."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from checks.cost.report import CostReport, Lever
from checks.overview.report import KindTotal, RereadRow, ResidentRow, ServerRow
from checks.overview.runner import Part
from checks.sessions.report import SessionsReport

REREAD_ROWS = 10


def breakdown(parts: Sequence[Part]) -> dict[str, Any]:
    """Fields of the report. Those of an audit that did not run are left unknown."""
    fields: dict[str, Any] = {}
    for part in parts:
        if isinstance(part.report, CostReport):
            fields |= _resident(part.report)
        elif isinstance(part.report, SessionsReport):
            fields["reread"] = _reread(part.report)
    return fields


def levers(parts: Sequence[Part]) -> Sequence[Lever]:
    return next((part.report.levers for part in parts if isinstance(part.report, CostReport)), ())


def _resident(cost: CostReport) -> dict[str, Any]:
    rows = [
        ResidentRow(kind=it.kind, scope=it.scope, path=it.path, name=it.name, tokens=it.tokens)
        for it in cost.items
        if it.loads == "start"
    ]
    rows += [
        ResidentRow(kind="mcp", scope=s.scope, path=s.path or s.name, name=s.name, tokens=tokens)
        for s in cost.servers
        if (tokens := s.resident_tokens)
    ]
    return {
        "resident_tokens": cost.resident_tokens,
        "lower_bound": cost.lower_bound,
        "resident_by_kind": _by_kind(rows),
        "resident": sorted(rows, key=lambda row: (-row.tokens, row.path)),
        "servers": [
            ServerRow(**{key: getattr(server, key) for key in ServerRow.model_fields})
            for server in cost.servers
        ],
        "counter": cost.tokenizer,
    }


def _reread(sessions: SessionsReport) -> list[RereadRow]:
    files = [file for file in sessions.files if file.opens > 1][:REREAD_ROWS]
    return [RereadRow(**{key: getattr(f, key) for key in RereadRow.model_fields}) for f in files]


def _by_kind(rows: Sequence[ResidentRow]) -> list[KindTotal]:
    counts, tokens = Counter(row.kind for row in rows), Counter[str]()
    for row in rows:
        tokens[row.kind] += row.tokens
    return [KindTotal(kind=kind, count=counts[kind], tokens=n) for kind, n in tokens.most_common()]

"""The page's figures, charts and tables."""

from collections.abc import Iterable, Sequence

from checks.core.text import counted
from checks.overview.report import Action, AuditLine, OverviewReport, ServerRow
from mcp_server.formats import wording
from mcp_server.formats.html.markup import Child, Html, prose, tag
from mcp_server.formats.html.treemap import treemap


def card(name: str, title: str, *body: Child) -> Html:
    heading = tag("h2", title, id=f"{name}-title")
    return tag("section", heading, body, id=name, aria_labelledby=f"{name}-title")


def empty(sentence: str) -> Html:
    return tag("p", prose(sentence), class_="empty")


def figures(report: OverviewReport) -> Html:
    gating = sum(finding.gates for finding in report.findings)
    resident = "≥ " * report.lower_bound + _number(report.resident_tokens)
    rows = [("Resident tokens", resident, "")] if report.has_all_audits else []
    if report.budget:
        used, limit = report.budget.tokens, report.budget.max_resident_tokens
        label = "Own files" + ("" if limit is None else f", budget {limit:,}")
        if limit is not None or used != report.resident_tokens:
            rows.append((label, f"{used:,}", "bad" if limit is not None and used > limit else ""))
    if report.change and report.change.growth is not None:
        rows.append((f"Since {report.change.base}", wording.signed(report.change.growth), ""))
    rows.append(("Gating findings", f"{gating:,}", "bad" if gating else ""))
    rows.append(("Advisory findings", f"{len(report.findings) - gating:,}", ""))
    cells = (
        tag("div", tag("dt", label), tag("dd", value, class_=tone or None))
        for label, value, tone in rows
    )
    return tag("dl", cells, class_="figures")


def resident(report: OverviewReport) -> Html:
    title = "What every session starts with"
    if not report.resident_tokens:
        is_known = report.resident_tokens is not None
        return card("resident", title, empty("Nothing loads." if is_known else "Not measured."))
    legend = (
        tag("li", wording.kind_label(row.kind), tag("b", f"{row.tokens:,}"), data_kind=row.kind)
        for row in report.resident_by_kind
    )
    rows = ((_path(row.path), row.kind, row.scope, row.tokens) for row in report.resident)
    return card(
        "resident",
        title,
        tag("ul", legend, class_="legend"),
        treemap(report, 1040, 320, "wide"),
        treemap(report, 340, 400, "narrow"),
        tag("p", "Area is tokens. Point at a tile, or use the arrow keys.", id="readout"),
        tag(
            "details",
            tag("summary", f"As a table ({counted(len(report.resident), 'row')})"),
            _table(("File", "Kind", "Scope", ">Tokens"), rows),
        ),
    )


def change(report: OverviewReport) -> Html | None:
    if report.change is None:
        return None
    rows = [
        (_path(file.path), file.before, file.after, wording.signed(file.change))
        for file in report.change.files
    ]
    table = _table(("File", ">Before", ">After", ">Change"), rows) if rows else None
    return card("change", "This branch", tag("p", wording.change_sentence(report)), table)


def actions(report: OverviewReport) -> Html:
    listed = tag("ol", map(_action, report.actions), class_="actions")
    return card("actions", "Most worth doing", listed if report.actions else empty("Nothing."))


def audits(report: OverviewReport) -> Html:
    return card("audits", "Audits", tag("ul", map(_audit, report.audits), class_="audits"))


def servers(report: OverviewReport) -> Html:
    title = "MCP tokens, deferred or resident"
    if not report.servers:
        return card("servers", title, empty("No server is configured."))
    whole = max(server.if_resident_tokens or 0 for server in report.servers)
    rows = (_server(server, whole) for server in report.servers)
    return card("servers", title, tag("ul", rows, class_="bars"))


def reread(report: OverviewReport) -> Html:
    title = "Most re-read files, in tokens"
    if not report.reread:
        lines = (line for line in report.audits if line.audit == "sessions")
        unread = (line.summary for line in lines if line.status in ("not_applicable", "error"))
        return card("reread", title, empty(next(unread, "No file was read twice.")))
    whole = max(file.tokens for file in report.reread)
    rows = (
        tag(
            "li",
            tag("div", _path(file.path), tag("span", file.verdict, class_="muted"), class_="row"),
            _bar(f"{file.opens:,}× in {counted(file.sessions, 'session')}", file.tokens, whole),
        )
        for file in report.reread
    )
    return card("reread", title, tag("ul", rows, class_="bars"))


def gaps(report: OverviewReport) -> Html | None:
    rows = [tag("li", tag("b", gap.what), ": ", prose(gap.reason)) for gap in report.not_measured]
    return card("gaps", "Not measured", tag("ul", rows, class_="gaps")) if rows else None


def _action(action: Action) -> Html:
    return tag(
        "li",
        tag(
            "div",
            tag("span", "gates", class_="badge bad") if action.gates else None,
            _path(wording.title(action)),
            tag("span", wording.labels(action), class_="muted"),
            class_="head",
        ),
        tag("p", prose(action.message)),
        tag("p", prose(action.evidence), class_="muted") if action.evidence else None,
        tag("p", prose(action.fix), class_="fix") if action.fix else None,
    )


def _audit(line: AuditLine) -> Html:
    clean = "quiet" if line.not_measured else "good"
    tones = {"clean": clean, "partial": "quiet", "not_applicable": "quiet", "error": "bad"}
    tone = tones.get(line.status, "bad" if line.gating else "warn")
    badge = tag("span", wording.result(line), class_=f"badge {tone}")
    return tag(
        "li",
        tag("div", _path(line.command), badge, class_="row"),
        tag("p", prose(wording.gist(line)), class_="muted"),
    )


def _server(server: ServerRow, whole: int) -> Html:
    deferred, resident, now = (
        server.if_deferred_tokens,
        server.if_resident_tokens,
        server.resident_tokens,
    )
    facts = f"{server.scope}, {server.state}"
    if deferred is None and resident is None:
        is_unknown = now is None
        body: Child = empty("Cost unknown: run `ctxscope mcp --probe`.") if is_unknown else None
    else:
        facts += f", {_number(now)} today"
        body = [_bar("Deferred", deferred, whole, "soft"), _bar("Resident", resident, whole)]
    head = tag("div", _path(server.name), tag("span", facts, class_="muted"), class_="row")
    return tag("li", head, body)


def _bar(label: str, value: int | None, whole: int, tone: str = "full") -> Html:
    share = max(100 * value / max(whole, value), 0.5) if value else 0
    drawing = tag(
        "svg", tag("rect", width=f"{share:.1f}%", height="100%", rx=2), aria_hidden="true"
    )
    return tag("div", tag("span", label), drawing, tag("b", _number(value)), class_=f"bar {tone}")


def _table(columns: Sequence[str], rows: Iterable[Sequence[str | int]]) -> Html:
    """A column whose name starts with `>` is set right."""
    styles = ["number" if name.startswith(">") else None for name in columns]

    def cells(element: str, values: Iterable[str | int]) -> Html:
        texts = (f"{value:,}" if isinstance(value, int) else value for value in values)
        pairs = zip(texts, styles, strict=True)
        return tag("tr", (tag(element, text, class_=style) for text, style in pairs))

    head = tag("thead", cells("th", (name.removeprefix(">") for name in columns)))
    return tag("table", head, tag("tbody", (cells("td", row) for row in rows)))


def _path(text: str) -> Html:
    return tag("span", text, class_="path")


def _number(value: int | None) -> str:
    return "unknown" if value is None else f"{value:,}"

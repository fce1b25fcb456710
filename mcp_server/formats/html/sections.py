"""The page's figures, charts and tables."""

from collections.abc import Iterable, Sequence

from checks.core.text import counted
from checks.overview.report import Action, AuditLine, OverviewFinding, OverviewReport, ServerRow
from mcp_server.formats import wording
from mcp_server.formats.html.markup import Child, Html, prose, tag
from mcp_server.formats.html.treemap import treemap


def card(name: str, title: str, *body: Child) -> Html:
    """A titled section of the page. `name` is its id."""
    heading = tag("h2", title, id=f"{name}-title")
    return tag("section", heading, body, id=name, aria_labelledby=f"{name}-title")


def empty(sentence: str) -> Html:
    """The sentence that a section shows when it has nothing to list."""
    return tag("p", prose(sentence), class_="empty")


def figures(report: OverviewReport) -> Html:
    """The row of large numbers at the top of the page."""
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
    """The treemap of what loads at start, with the same rows as a table."""
    title = "What every session starts with"
    if not report.resident_tokens:
        is_known = report.resident_tokens is not None
        return card("resident", title, empty("Nothing loads." if is_known else "Not measured."))
    legend = (
        tag("li", wording.kind_label(row.kind), tag("b", f"{row.tokens:,}"), data_kind=row.kind)
        for row in report.resident_by_kind
    )
    rows = ((_path(row.path), row.kind, row.scope, row.tokens) for row in report.resident)
    summary = tag("summary", f"As a table ({counted(len(report.resident), 'row')})")
    return card(
        "resident",
        title,
        tag("ul", legend, class_="legend"),
        treemap(report, 1040, 320, "wide"),
        treemap(report, 340, 400, "narrow"),
        tag("p", "Area is tokens. Point at a tile, or use the arrow keys.", id="readout"),
        tag("details", summary, _table(("File", "Kind", "Scope", ">Tokens"), rows)),
    )


def change(report: OverviewReport) -> Html | None:
    """The growth of each file since the base, if there is a base."""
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
    """Bars that compare each server's cost when deferred and when resident."""
    title = "MCP tokens, deferred or resident"
    if not report.servers:
        return card("servers", title, empty("No server is configured."))
    whole = max(server.if_resident_tokens or 0 for server in report.servers)
    rows = (_server(server, whole) for server in report.servers)
    return card("servers", title, tag("ul", rows, class_="bars"))


def reread(report: OverviewReport) -> Html:
    """Bars for the files that past sessions read most often."""
    title = "Most re-read files, in tokens"
    if not report.reread:
        lines = (line for line in report.audits if line.audit == "sessions")
        unread = (line.summary for line in lines if line.status in ("not_applicable", "error"))
        return card("reread", title, empty(next(unread, "No file was read twice.")))
    whole = max(file.tokens for file in report.reread)
    rows = []
    for file in report.reread:
        head = tag("div", _path(file.path), tag("span", file.verdict, class_="muted"), class_="row")
        opens = f"{file.opens:,}× in {counted(file.sessions, 'session')}"
        rows.append(tag("li", head, _bar(opens, file.tokens, whole)))
    return card("reread", title, tag("ul", rows, class_="bars"))


def gaps(report: OverviewReport) -> Html | None:
    """The list of what was not measured, if anything."""
    rows = [tag("li", tag("b", gap.what), ": ", prose(gap.reason)) for gap in report.not_measured]
    return card("gaps", "Not measured", tag("ul", rows, class_="gaps")) if rows else None


def details(item: Action | OverviewFinding) -> list[Child]:
    """The paragraphs below the title of an action or a finding."""
    return [
        tag("p", prose(item.message)),
        tag("p", prose(item.evidence), class_="muted") if item.evidence else None,
        tag("p", prose(item.fix), class_="fix") if item.fix else None,
    ]


def _action(action: Action) -> Html:
    badge = tag("span", "gates", class_="badge bad") if action.gates else None
    labels = tag("span", wording.labels(action), class_="muted")
    head = tag("div", badge, _path(wording.title(action)), labels, class_="head")
    return tag("li", head, details(action))


def _audit(line: AuditLine) -> Html:
    clean = "quiet" if line.not_measured else "good"
    tones = {"clean": clean, "partial": "quiet", "not_applicable": "quiet", "error": "bad"}
    tone = tones.get(line.status, "bad" if line.gating else "warn")
    badge = tag("span", wording.result(line), class_=f"badge {tone}")
    head = tag("div", _path(line.command), badge, class_="row")
    return tag("li", head, tag("p", prose(wording.gist(line)), class_="muted"))


def _server(server: ServerRow, whole: int) -> Html:
    deferred, resident = server.if_deferred_tokens, server.if_resident_tokens
    facts = f"{server.scope}, {server.state}"
    if deferred is None and resident is None:
        is_unknown = server.resident_tokens is None
        body: Child = empty("Cost unknown: run `ctxscope mcp --probe`.") if is_unknown else None
    else:
        facts += f", {_number(server.resident_tokens)} today"
        body = [_bar("Deferred", deferred, whole, "soft"), _bar("Resident", resident, whole)]
    head = tag("div", _path(server.name), tag("span", facts, class_="muted"), class_="row")
    return tag("li", head, body)


def _bar(label: str, value: int | None, whole: int, tone: str = "full") -> Html:
    share = max(100 * value / max(whole, value), 0.5) if value else 0
    filled = tag("rect", width=f"{share:.1f}%", height="100%", rx=2)
    drawing = tag("svg", filled, aria_hidden="true")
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

"""One self-contained page. Its policy forbids every request, and every script but its own."""

from base64 import b64encode
from hashlib import sha256
from importlib.resources import files
from pathlib import PurePosixPath

from checks.clients.claude import CLIENT_VERSION
from checks.overview.report import OverviewReport
from mcp_server import __version__
from mcp_server.formats import wording
from mcp_server.formats.html import findings, sections
from mcp_server.formats.html.markup import Html, prose, tag


def render(report: OverviewReport) -> str:
    name = PurePosixPath(report.root).name
    style, script = _asset("page.css"), _asset("page.js")
    policy = f"default-src 'none'; style-src {_digest(style)}; script-src {_digest(script)}"
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", http_equiv="Content-Security-Policy", content=policy),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("title", f"{name}: ctxscope"),
        tag("style", style),
    )
    costs = tag("div", sections.servers(report), sections.reread(report), class_="pair")
    main = tag(
        "main",
        sections.figures(report),
        sections.resident(report) if report.has_all_audits else None,
        sections.change(report),
        tag("div", sections.actions(report), sections.audits(report), class_="pair"),
        costs if report.has_all_audits else None,
        findings.section(report),
        sections.gaps(report),
    )
    body = tag("body", _header(report, name), main, _footer(report), tag("script", script))
    return f"<!doctype html>\n{tag('html', head, body, lang='en')}\n"


def _header(report: OverviewReport, name: str) -> Html:
    if any(finding.gates for finding in report.findings):
        tone, verdict = "bad", "Fails the gate"
    elif not report.is_complete:
        tone, verdict = "warn", "Incomplete"
    else:
        tone, verdict = "good", "Passes the gate"
    theme = tag("button", "Dark", id="theme", type="button", aria_pressed="false", hidden=True)
    return tag(
        "header",
        tag("div", tag("span", "ctxscope", class_="brand"), theme, class_="masthead"),
        tag("div", tag("h1", name), tag("span", verdict, class_=f"badge {tone}"), class_="title"),
        tag("p", prose(report.headline), class_="lead"),
    )


def _footer(report: OverviewReport) -> Html:
    scope = "The repository's own files only." if report.repo_only else None
    made = f"ctxscope {__version__}, modelling Claude Code {CLIENT_VERSION}."
    sentences = [*wording.hidden_sentences(report), scope, wording.counter_sentence(report), made]
    return tag("footer", " ".join(sentence for sentence in sentences if sentence))


def _asset(name: str) -> Html:
    return Html(files(__name__).joinpath(name).read_text(encoding="utf-8"))


def _digest(source: str) -> str:
    return f"'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'"

"""Workflow commands, which GitHub Actions turns into annotations."""

from checks.core.text import safe_line
from checks.overview.report import OverviewFinding, OverviewReport
from mcp_server.formats.wording import change_sentence, hidden_sentences, in_full

_IN_MESSAGE = str.maketrans({"%": "%25", "\n": "%0A"})
_IN_PROPERTY = str.maketrans({"%": "%25", ":": "%3A", ",": "%2C"})


def render(report: OverviewReport) -> str:
    """Every line is a command of ours, so the runner never looks for one in repository text."""
    summary = [report.headline, change_sentence(report), *hidden_sentences(report)]
    gaps = [f"{gap.what}: {gap.reason}" for gap in report.not_measured]
    # GitHub shows only the first ten annotations of each level, so the summary leads.
    lines = [_command("notice", [part for part in summary if part], title="ctxscope")]
    lines += [
        _command("warning", [line.summary], title=f"ctxscope {line.audit} is incomplete")
        for line in report.failed_audits
    ]
    if gaps:
        lines.append(_command("notice", gaps, title="ctxscope did not measure"))
    lines += map(_annotation, sorted(report.findings, key=lambda found: not found.new))
    if report.reason:
        lines.append(refusal(report.reason))
    return "".join(lines)


def refusal(reason: str) -> str:
    """Without it, the run's page would say only that a step ended with status 1."""
    return _command("error", [reason], title="ctxscope has no verdict")


def _annotation(finding: OverviewFinding) -> str:
    level = "error" if finding.gates else "notice" if finding.severity == "P3" else "warning"
    title = f"{finding.rule} ({finding.severity}{', new' if finding.new else ''})"
    return _command(level, in_full(finding), file=finding.path, line=finding.line, title=title)


def _command(level: str, lines: list[str], **properties: str | int | None) -> str:
    given = ",".join(
        f"{name}={safe_line(str(value)).translate(_IN_PROPERTY)}"
        for name, value in properties.items()
        if value is not None
    )
    message = "\n".join(map(safe_line, lines)).translate(_IN_MESSAGE)
    return f"::{level} {given}::{message}\n"

"""`ctxscope check`, the default command."""

import io
import os
import sys
from argparse import ArgumentParser, Namespace
from importlib import import_module
from pathlib import Path

from checks.core.config import BASELINE_FILE
from checks.core.errors import Refusal
from checks.overview.audit import audit_overview
from checks.overview.report import BaselineMode, OverviewOptions, OverviewReport
from checks.sources.writing import replace_file
from mcp_server.commands import add_path
from mcp_server.record import as_json
from mcp_server.render.overview import github, text
from mcp_server.terminal import Terminal

_FORMATS = ("text", "json", "markdown", "sarif", "github", "html")
_POSTED = ("markdown", "sarif", "github")
"""Made to be published, so nothing from outside the repository goes into them."""
_SUFFIXES = {
    "sarif": (".sarif", ".sarif.json"),
    "json": (".json",),
    "markdown": (".md", ".markdown"),
    "html": (".html", ".htm"),
}


def configure(parser: ArgumentParser) -> None:
    add_path(parser)
    add = parser.add_argument
    add("--base", metavar="REF", help="compare with the merge base of HEAD and REF")
    add("--only-new", action="store_true", help="with --base, gate only on new findings")
    add("--write-baseline", action="store_true", help=f"accept today's findings in {BASELINE_FILE}")
    add("--no-baseline", action="store_true", help="show what the baseline hides")
    add("--repo-only", action="store_true", help="leave out your home, sessions and ignored files")
    add("--format", choices=_FORMATS, help="default: by the suffix of --output, else text")
    add("--output", metavar="FILE", help="write the report to FILE")
    add("--verbose", "-v", action="store_true", help="list every finding in the text report")


def run(arguments: Namespace, terminal: Terminal) -> int:
    form = _format(arguments)
    try:
        report = _check(arguments, form, terminal)
    except Refusal as refusal:
        if form == "github":
            terminal.write(github.refusal(str(refusal)))
        raise
    if report.reason:
        terminal.screen(sys.stderr).line(f"ctxscope: {report.reason}")
    return report.exit_code


def _check(arguments: Namespace, form: str, terminal: Terminal) -> OverviewReport:
    destination = _destination(arguments.output, terminal)
    options = OverviewOptions(
        base=arguments.base,
        only_new=arguments.only_new,
        repo_only=arguments.repo_only or form in _POSTED,
        baseline=_baseline_mode(arguments),
    )
    report = audit_overview(terminal.open(arguments.path), options)
    if destination is None and form == "text":
        text.render(report, terminal.screen(), verbose=arguments.verbose)
    elif destination is None:
        terminal.write(_rendered(report, form, arguments, terminal))
    else:
        _save(destination, _rendered(report, form, arguments, terminal))
        terminal.screen(sys.stderr).line(f"{report.headline} Wrote {arguments.output}.")
    return report


def _format(arguments: Namespace) -> str:
    if arguments.json and arguments.format not in (None, "json"):
        raise Refusal(f"--json and --format {arguments.format} disagree. Give one of them.")
    name = (arguments.output or "").lower()
    by_suffix = next((form for form, ends in _SUFFIXES.items() if name.endswith(ends)), "text")
    return "json" if arguments.json else arguments.format or by_suffix


def _baseline_mode(arguments: Namespace) -> BaselineMode:
    if arguments.write_baseline and arguments.no_baseline:
        raise Refusal("--write-baseline and --no-baseline disagree. Give one of them.")
    return "write" if arguments.write_baseline else "ignore" if arguments.no_baseline else "read"


def _destination(output: str | None, terminal: Terminal) -> Path | None:
    """Checked first, so that a typing error does not cost a whole run."""
    if output in (None, "-", "/dev/stdout"):
        return None
    path = terminal.environment.locate(output)
    if os.path.isdir(path):
        raise Refusal(f"--output '{output}' is a directory. Name a file.")
    if not os.path.isdir(path.parent):
        raise Refusal(f"--output '{output}' is in a directory that does not exist.")
    return path


def _rendered(report: OverviewReport, form: str, arguments: Namespace, terminal: Terminal) -> str:
    if form == "json":
        return as_json(report) + "\n"
    if form == "text":
        stream = io.StringIO()
        text.render(report, terminal.screen(stream), verbose=arguments.verbose)
        return stream.getvalue()
    return str(import_module(f"mcp_server.render.overview.{form}").render(report))


def _save(path: Path, content: str) -> None:
    try:
        if path.exists() and not path.is_file():
            path.write_bytes(content.encode())  # A pipe or a device is written to, not replaced.
        else:
            replace_file(path, content.encode())
    except OSError as error:
        raise Refusal(f"{path} cannot be written: {error.strerror}.") from error

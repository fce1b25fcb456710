"""`ctxscope sessions`."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from functools import partial

from checks.sessions.audit import audit_sessions
from checks.sessions.report import DEFAULT_SESSIONS, SessionOptions
from mcp_server.commands import add_path
from mcp_server.render.sessions import DEFAULT_ROWS, render
from mcp_server.terminal import Terminal


def configure(parser: ArgumentParser) -> None:
    add_path(parser)
    parser.add_argument(
        "--sessions",
        type=_positive,
        metavar="N",
        help=f"read the newest N (default: {DEFAULT_SESSIONS}, or all with --since)",
    )
    parser.add_argument("--since", metavar="DATE", help="only those active on or after this date")
    parser.add_argument("--model", help="whose vocabulary to count in (default: the current one)")
    parser.add_argument(
        "--top",
        type=_positive,
        default=DEFAULT_ROWS,
        metavar="N",
        help=f"rows to show in each table (default: {DEFAULT_ROWS})",
    )


def run(arguments: Namespace, terminal: Terminal) -> int:
    options = SessionOptions(
        sessions=arguments.sessions, since=arguments.since, model=arguments.model
    )
    report = audit_sessions(terminal.open(arguments.path), options)
    return terminal.show(report, partial(render, top=arguments.top))


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError("give a whole number of 1 or more")
    return int(text)

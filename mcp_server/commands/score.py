"""`ctxscope score`."""

from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError, Namespace

from checks.score.audit import audit_score
from checks.score.report import DEFAULT_THRESHOLD, ScoreOptions
from mcp_server.commands import add_path
from mcp_server.render.score import render
from mcp_server.terminal import Terminal


def configure(parser: ArgumentParser) -> None:
    add_path(parser, "a CONTEXT.yaml, or its directory")
    # The spellings with one dash are ktext's, so that its users' scripts keep working.
    parser.add_argument(
        "--threshold",
        "-threshold",
        type=_threshold,
        default=DEFAULT_THRESHOLD,
        metavar="N",
        help=f"the lowest passing score, from 0 to 100 (default: {DEFAULT_THRESHOLD})",
    )
    parser.add_argument("-json", action="store_true", help=SUPPRESS)


def run(arguments: Namespace, terminal: Terminal) -> int:
    options = ScoreOptions(threshold=arguments.threshold, search_upward=False)
    return terminal.show(audit_score(terminal.open(arguments.path), options), render)


def _threshold(text: str) -> int:
    if not (text.isdecimal() and int(text) <= 100):
        raise ArgumentTypeError(f"must be a whole number from 0 to 100, not '{text}'")
    return int(text)

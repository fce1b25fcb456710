"""`ctxscope explain`."""

from argparse import ArgumentParser, Namespace

from checks.explain import explain
from mcp_server.commands import add_path
from mcp_server.record import as_json
from mcp_server.terminal import Terminal


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("name", help="a rule or a standard, as a finding names it")
    add_path(parser, "a directory in the repository whose standard is meant")


def run(arguments: Namespace, terminal: Terminal) -> int:
    explanation = explain(arguments.name, lambda: terminal.open(arguments.path))
    if terminal.as_json:
        terminal.write(as_json(explanation) + "\n")
    else:
        terminal.screen().block(explanation.text)
    return 0

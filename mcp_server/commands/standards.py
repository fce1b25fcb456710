"""`ctxscope standards`."""

from argparse import ArgumentParser, Namespace

from checks.standards.audit import audit_standards
from checks.standards.catalog import list_standards
from checks.standards.report import StandardsOptions
from mcp_server.commands import add_path
from mcp_server.render.standards import render, render_catalog
from mcp_server.terminal import Terminal


def configure(parser: ArgumentParser) -> None:
    add_path(parser)
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument(
        "--base", metavar="REF", help="the ref to compare with (default: the default branch)"
    )
    choice.add_argument(
        "--list", action="store_true", help="list the standards and their paths; audit nothing"
    )


def run(arguments: Namespace, terminal: Terminal) -> int:
    repository = terminal.open(arguments.path)
    if arguments.list:
        return terminal.show(list_standards(repository), render_catalog)
    return terminal.show(audit_standards(repository, StandardsOptions(base=arguments.base)), render)

"""`ctxscope markdown`."""

from argparse import ArgumentParser, Namespace

from checks.standards.markdown import audit_markdown
from checks.standards.report import MarkdownOptions
from checks.standards.selection import starting_point
from mcp_server.render.markdown import render
from mcp_server.terminal import Terminal


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "paths",
        nargs="*",
        metavar="PATH",
        help="a file, directory or glob (default: all the Markdown that git lists)",
    )


def run(arguments: Namespace, terminal: Terminal) -> int:
    environment = terminal.environment
    repository = terminal.open(starting_point(environment, arguments.paths))
    options = MarkdownOptions(paths=arguments.paths, directory=str(environment.cwd))
    return terminal.show(audit_markdown(repository, options), render)

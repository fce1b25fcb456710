"""`ctxscope cost`."""

from argparse import ArgumentParser, Namespace

from checks.cost.audit import audit_cost
from checks.cost.report import CostOptions
from mcp_server.commands import add_counting, add_path
from mcp_server.render.cost import render
from mcp_server.terminal import Terminal


def configure(parser: ArgumentParser) -> None:
    add_path(parser, "the directory that a session starts in")
    add_counting(parser)


def run(arguments: Namespace, terminal: Terminal) -> int:
    options = CostOptions(
        tokenizer=arguments.tokenizer, model=arguments.model, tools=arguments.tools
    )
    return terminal.show(audit_cost(terminal.open(arguments.path), options), render)

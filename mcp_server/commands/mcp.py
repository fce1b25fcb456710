"""`ctxscope mcp`."""

from argparse import ArgumentParser, Namespace
from functools import partial

from checks.core.errors import Refusal
from checks.cost.servers.audit import ServersOptions, audit_servers
from mcp_server.commands import add_counting, add_path
from mcp_server.probe import DEFAULT_SECONDS, MAX_SECONDS
from mcp_server.render.servers import render
from mcp_server.terminal import Terminal


def configure(parser: ArgumentParser) -> None:
    add_path(parser, "the directory that a session starts in")
    add = parser.add_argument
    add("--probe", action="store_true", help="start the approved servers and list their tools")
    add("--trust", action="store_true", help="with --probe, start unapproved project servers too")
    add("--timeout", type=float, metavar="S", help=f"per probe (default: {DEFAULT_SECONDS})")
    add_counting(parser)


def run(arguments: Namespace, terminal: Terminal) -> int:
    seconds = DEFAULT_SECONDS if arguments.timeout is None else arguments.timeout
    if not 0 < seconds <= MAX_SECONDS:
        raise Refusal(f"--timeout takes seconds, above 0 and up to {MAX_SECONDS}.")
    if arguments.trust and not arguments.probe:
        raise Refusal("--trust applies only to a probe. Add --probe to start the servers.")
    probe = None
    if arguments.probe:
        from mcp_server.probe.run import probe_servers  # The SDK takes a second to import.

        probe = partial(probe_servers, seconds=seconds, trust=arguments.trust)
    options = ServersOptions(arguments.tools, arguments.tokenizer, arguments.model, probe)
    return terminal.show(audit_servers(terminal.open(arguments.path), options), render)

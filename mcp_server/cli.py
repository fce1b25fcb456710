"""The command line: picks a command, and turns a refusal into a message and status 1."""

import argparse
import atexit
import gc
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import TYPE_CHECKING, NoReturn

from checks.core.environment import Environment
from checks.core.errors import Refusal, Unreadable, did_you_mean
from mcp_server import __version__
from mcp_server.environment import process_environment

if TYPE_CHECKING:
    from mcp_server.terminal import Terminal

COMMANDS = {
    "check": "every audit that applies, on one screen (the default)",
    "cost": "what a session carries before the first prompt, and what does not load",
    "mcp": "what each MCP server costs, deferred or resident",
    "sessions": "what past sessions pulled into context",
    "refs": "references to files, commands and skills that are gone",
    "drift": "where the repository says one thing and contains another",
    "folders": "indexed context folders and the architecture record",
    "standards": "changed Markdown against the repository's authoring standards",
    "markdown": "banned terms and heavy structure in all Markdown",
    "score": "validate and score a CONTEXT.yaml",
    "explain": "a rule's documentation, or a standard's text",
    "serve": "the stdio MCP server",
}
_INTERRUPTED = 130
_ALLOCATIONS_PER_COLLECTION = 200_000


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        # argparse would exit with 2, which here means a gating finding.
        raise Refusal(f"{message}. See '{self.prog} --help'.")


def main(argv: Sequence[str] | None = None, environment: Environment | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    if words[:1] in (["-h"], ["--help"], ["--version"]):
        print(f"ctxscope {__version__}" if words[0] == "--version" else _overview())
        return 0
    if argv is None:
        _tune_own_process()
    try:
        if words == ["serve"]:
            return _serve(environment or process_environment(serving=True))
        status = _run(words, environment or process_environment())
        sys.stdout.flush()
        return status
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:
        # The reader has left, as `head` does. Keep the interpreter's last flush quiet too.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1


def build_parser(name: str) -> argparse.ArgumentParser:
    """Each command is a module with `configure` and `run`, imported only when it is used."""
    parser = _Parser(prog=f"ctxscope {name}", description=COMMANDS[name], allow_abbrev=False)
    if name != "serve":
        import_module(f"mcp_server.commands.{name}").configure(parser)
        parser.add_argument("--json", action="store_true", help="print the complete record")
    return parser


def _tune_own_process() -> None:
    """Starting and ending are most of a usual run."""
    # Imports and parse trees leave little garbage: look for it rarely, and not at all on exit.
    gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
    atexit.register(gc.freeze)
    # Spares a search through every installed distribution.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")


def _run(words: list[str], environment: Environment) -> int:
    from mcp_server.terminal import Terminal  # `serve` and `--help` start sooner without it.

    is_named = bool(words) and words[0] in COMMANDS
    name, rest = (words[0], words[1:]) if is_named else ("check", words)
    terminal = Terminal(environment, as_json=_asks_for_json(rest))
    try:
        if not is_named:
            _check_not_misspelled(words, environment)
        return _dispatch(name, rest, terminal)
    except (Refusal, Unreadable) as error:
        return terminal.refuse(name, str(error))


def _dispatch(name: str, words: list[str], terminal: "Terminal") -> int:
    arguments = build_parser(name).parse_intermixed_args(words)
    with terminal:
        return int(import_module(f"mcp_server.commands.{name}").run(arguments, terminal))


def _serve(environment: Environment) -> int:
    import anyio  # With `mcp`, a second that no other command should pay.

    from mcp_server.server import create_server, serve

    server = create_server(environment)
    gc.freeze()
    gc.set_threshold(_ALLOCATIONS_PER_COLLECTION // 20)  # A server lives long, and must stay small.
    anyio.run(serve, server)
    return 0


def _asks_for_json(words: list[str]) -> bool:
    # Read before parsing, so that a usage error is a JSON record too.
    line = f" {' '.join(words)} "
    spellings = ("--json", "-json", "--format json", "--format=json")
    return any(f" {spelling} " in line for spelling in spellings)


def _check_not_misspelled(words: list[str], environment: Environment) -> None:
    if not words or words[0].startswith("-") or os.path.lexists(environment.locate(words[0])):
        return
    if nearest := did_you_mean(words[0], COMMANDS):
        raise Refusal(f"'{words[0]}' is neither a command nor a path.{nearest}")


def _overview() -> str:
    commands = "\n".join(f"  {name:<10} {summary}" for name, summary in COMMANDS.items())
    return (
        "usage: ctxscope [COMMAND] [PATH] [options]\n\n"
        "Audits a repository's agent context: what it costs, what silently fails to load,\n"
        f"and what is no longer true.\n\ncommands:\n{commands}\n\n"
        "Exit status: 0 nothing gates, 1 refused, 2 a gating finding.\n"
        "'ctxscope COMMAND --help' lists a command's options."
    )

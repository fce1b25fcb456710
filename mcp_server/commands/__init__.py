"""The commands. Each has `configure(parser)` and `run(arguments, terminal)`, giving the status."""

from argparse import ArgumentParser


def add_path(parser: ArgumentParser, meaning: str = "a directory in the repository") -> None:
    parser.add_argument("path", nargs="?", default=".", help=f"{meaning} (default: .)")


def add_counting(parser: ArgumentParser) -> None:
    """The options of the commands that price a session's start."""
    add = parser.add_argument
    add("--tools", action="append", default=[], metavar="NAME=FILE", help="a saved tools/list")
    add("--tokenizer", choices=("auto", "ctok", "estimate"), default="auto", help="the counter")
    add("--model", help="opus, sonnet, haiku or a model id (default: your session's)")

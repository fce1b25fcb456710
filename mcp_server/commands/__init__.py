"""The commands. Each has `configure(parser)` and `run(arguments, terminal)`, giving the status."""

from argparse import ArgumentParser


def add_path(parser: ArgumentParser, meaning: str = "a directory in the repository") -> None:
    parser.add_argument("path", nargs="?", default=".", help=f"{meaning} (default: .)")

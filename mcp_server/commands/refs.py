"""`ctxscope refs`."""

from argparse import ArgumentParser, Namespace

from checks.references.audit import audit_references
from checks.references.report import ReferencesOptions
from mcp_server.render.references import render
from mcp_server.terminal import Terminal


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "paths",
        nargs="*",
        metavar="PATH",
        help="read only these files and directories (default: the whole repository)",
    )
    parser.add_argument(
        "--all", action="store_true", help="read all Markdown, not only what agents read"
    )
    parser.add_argument(
        "--strict", action="store_true", help="also list unresolved mentions that lack proof"
    )


def run(arguments: Namespace, terminal: Terminal) -> int:
    paths = [terminal.environment.locate(path) for path in arguments.paths]
    # Outside git there is no root to find, and a document's links lead out of its own folder.
    cwd = terminal.environment.cwd
    repository = terminal.open(paths[0] if paths else cwd)
    if repository.git_root is None and all(path.resolve().is_relative_to(cwd) for path in paths):
        repository = terminal.open(cwd)
    options = ReferencesOptions(
        paths=[str(path) for path in paths], all=arguments.all, strict=arguments.strict
    )
    return terminal.show(audit_references(repository, options), render)

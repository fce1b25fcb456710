"""`ctxscope folders`."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable

from checks.core.conclusion import AnyReport
from checks.core.errors import Refusal
from checks.folders.audit import audit_folders
from checks.folders.report import FoldersOptions, StrippedFile
from checks.folders.stubs import installed_bytes
from checks.folders.templates import audit_templates
from checks.sources.files import decode
from mcp_server.commands import add_path
from mcp_server.render.folders import render, render_templates
from mcp_server.render.screen import Screen
from mcp_server.terminal import Terminal

_MODES = {
    "gate": "also gate on missing sections and index drift",
    "citations-only": "check only citations, and pass in silence",
}


def configure(parser: ArgumentParser) -> None:
    add_path(parser, "the root, which holds .claude/")
    parser.add_argument(
        "--folder",
        action="append",
        metavar="A,B",
        help="the folders to audit, each sought under .claude/ and then at the root "
        "(default: context, diagrams and wireframes, under .claude/ only)",
    )
    modes = parser.add_mutually_exclusive_group()
    for mode, summary in _MODES.items():
        modes.add_argument(f"--{mode}", dest="mode", action="store_const", const=mode, help=summary)
    parser.set_defaults(mode="default")
    modes.add_argument(
        "--strip-stub", metavar="FILE", help="print FILE without its 'stub: true' line"
    )
    parser.add_argument(
        "--templates", action="store_true", help="gate each tooling/*/seeds as a root of its own"
    )


def run(arguments: Namespace, terminal: Terminal) -> int:
    is_no_gate = arguments.mode == "citations-only" or arguments.strip_stub is not None
    if arguments.templates and is_no_gate:
        raise Refusal("--templates always gates, so it takes no --citations-only or --strip-stub.")
    if arguments.strip_stub is not None:
        return _strip_stub(arguments.strip_stub, terminal)
    repository = terminal.open(arguments.path, as_root=True)
    if arguments.templates:
        return _show(audit_templates(repository, arguments.folder), render_templates, terminal)
    options = FoldersOptions(folders=arguments.folder, mode=arguments.mode)
    return _show(audit_folders(repository, options), render, terminal)


def _show(
    report: AnyReport, renderer: Callable[[AnyReport, Screen], None], terminal: Terminal
) -> int:
    if terminal.as_json:
        # As aitk does, so that a CI log stays readable while a script takes the record.
        renderer(report, terminal.screen(sys.stderr))
    return terminal.show(report, renderer)


def _strip_stub(path: str, terminal: Terminal) -> int:
    repository = terminal.open(path)
    data = installed_bytes(repository)
    if not terminal.as_json and not sys.stdout.isatty() and hasattr(sys.stdout, "buffer"):
        sys.stdout.buffer.write(data)  # Bound for a file, so not one other byte may change.
        return 0
    file = repository.display(repository.path)
    report = StrippedFile(headline=f"{file} as installed.", file=file, text=decode(data))
    return terminal.show(
        repository.conclude(report), lambda shown, screen: screen.block(shown.text)
    )

"""`ctxscope drift`."""

from argparse import ArgumentParser, Namespace

from checks.drift.audit import audit_drift
from checks.drift.fixes import apply_fixes
from checks.drift.history.recording import record_run
from checks.drift.history.roll_up import roll_up
from checks.drift.report import CHECKS, DriftOptions
from mcp_server.commands import add_path
from mcp_server.render.drift import render
from mcp_server.terminal import Terminal

_SWITCHES = {
    "--cross-repo": "also fetch the upstreams and compare with them (uses the network)",
    "--strict-oss": "also look for internal vocabulary",
    "--fix": "apply the safe fixes",
    "--record": "add this run to the history",
    "--no-history": "do not record, whatever else asks for it",
    "--no-recurring-scan": "record without looking for recurring findings",
    "--roll-up": "fold the oldest 30 days of history into monthly summaries",
}


def configure(parser: ArgumentParser) -> None:
    add_path(parser)
    parser.add_argument(
        "--check",
        action="append",
        default=[],
        metavar="NAME",
        help=f"run only this check; may be repeated ({', '.join(CHECKS)})",
    )
    for switch, meaning in _SWITCHES.items():
        parser.add_argument(switch, action="store_true", help=meaning)
    parser.add_argument(
        "--upstream",
        action="append",
        default=[],
        metavar="[NAME=]PATH",
        help="compare with a local repository instead of the upstreams; implies --cross-repo",
    )
    parser.add_argument(
        "--consumer-dir",
        action="append",
        default=[],
        metavar="PATH",
        help="where skill-shadowing looks for scripts and jobs, instead of the usual places",
    )


def run(arguments: Namespace, terminal: Terminal) -> int:
    repository = terminal.open(arguments.path)
    options = DriftOptions(
        checks=[name for names in arguments.check for name in names.split(",")],
        cross_repo=arguments.cross_repo or bool(arguments.upstream),
        strict_oss=arguments.strict_oss,
        upstreams=arguments.upstream,
        consumer_dirs=arguments.consumer_dir,
    )
    report = audit_drift(repository, options)
    if arguments.fix:
        report = apply_fixes(repository, report)
    if arguments.roll_up:
        report = roll_up(repository, report)
    if not arguments.no_history:
        # Not the paths, which would put this machine's layout into a file that may be committed.
        words = [word for name in options.checks for word in ("--check", name)]
        words += [name for name in _SWITCHES if getattr(arguments, name[2:].replace("-", "_"))]
        scan, is_optional = not arguments.no_recurring_scan, not arguments.record
        report = record_run(repository, report, words, scan=scan, only_if_configured=is_optional)
    return terminal.show(report, render)

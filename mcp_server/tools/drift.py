"""The drift tools: one that only reads, one that uses the network and one that writes history."""

from pydantic import Field

from checks.drift.report import CHECKS, UPSTREAM_CHECKS, DriftOptions, DriftReport
from mcp_server.paging import Layout
from mcp_server.tool import Arguments, Call, Strings, Tool

_LOCAL_CHECKS = [name for name in CHECKS if name not in (*UPSTREAM_CHECKS, "strict-oss")]
_LAYOUT = Layout(rows={"findings": 15, "diff": 40, "history.recurring": 5})


class DriftArguments(Arguments):
    check: Strings = Field(default_factory=list)
    strict_oss: bool = False


class RecordArguments(DriftArguments):
    no_recurring_scan: bool = False


class UpstreamArguments(Arguments):
    upstream: Strings = Field(default_factory=list)


def _audit(arguments: DriftArguments, call: Call) -> DriftReport:
    from checks.drift.audit import audit_drift

    options = DriftOptions(checks=arguments.check, strict_oss=arguments.strict_oss)
    return audit_drift(call.open(arguments.path), options)


def _audit_upstreams(arguments: UpstreamArguments, call: Call) -> DriftReport:
    from checks.drift.audit import audit_drift

    options = DriftOptions(checks=UPSTREAM_CHECKS, cross_repo=True, upstreams=arguments.upstream)
    return audit_drift(call.open(arguments.path), options)


def _record(arguments: RecordArguments, call: Call) -> DriftReport:
    from checks.drift.audit import audit_drift
    from checks.drift.history.recording import record_run

    repository = call.open(arguments.path)
    options = DriftOptions(checks=arguments.check, strict_oss=arguments.strict_oss)
    words = [word for name in arguments.check for word in ("--check", name)]
    words += ["--strict-oss"] * arguments.strict_oss
    words += ["--no-recurring-scan"] * arguments.no_recurring_scan
    report = audit_drift(repository, options)
    return record_run(repository, report, words, scan=not arguments.no_recurring_scan)


TOOLS = (
    Tool(
        name="audit_drift",
        title="Audit drift",
        description=(
            "Finds where the repository says one thing and contains another, P0 to P3, with safe "
            f"fixes as a diff. check picks from: {', '.join(_LOCAL_CHECKS)}."
        ),
        arguments=DriftArguments,
        result=DriftReport,
        run=_audit,
        layout=_LAYOUT,
    ),
    Tool(
        name="audit_upstreams",
        title="Compare with upstreams",
        description=(
            "Fetches the configured upstream repositories over the network and compares skills, "
            "licence and root documents. upstream names local repositories to use instead."
        ),
        arguments=UpstreamArguments,
        result=DriftReport,
        run=_audit_upstreams,
        layout=_LAYOUT,
        open_world=True,
    ),
    Tool(
        name="record_drift",
        title="Record a drift audit",
        description=(
            "Runs audit_drift and writes the run to the drift history, plus a proposal for each "
            "finding seen three runs in a row. Every call adds a run: page with audit_drift."
        ),
        arguments=RecordArguments,
        result=DriftReport,
        run=_record,
        layout=_LAYOUT,
        read_only=False,
    ),
)

"""Runs each audit that applies. One that fails costs only its own part of the overview."""

import os
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from checks.core.errors import Refusal, Unreadable
from checks.core.report import Finding, Report
from checks.core.rules import Rule
from checks.core.text import counted
from checks.cost.report import CostOptions, CostReport
from checks.cost.servers import rules as server_rules
from checks.overview.own import OwnFiles
from checks.overview.report import OverviewFinding
from checks.sources.repository import Repository

if TYPE_CHECKING:
    from checks.standards.catalog import Standard
    from checks.standards.report import BanFinding


@dataclass(frozen=True)
class Part:
    """Without a `report` the audit did not apply, or it `failed`. The summary then says why."""

    audit: str
    summary: str
    report: Report | None = None
    failed: bool = False

    @property
    def can_gate(self) -> bool:
        return self.audit not in ("cost", "mcp", "sessions")

    @property
    def findings(self) -> Iterator[OverviewFinding]:
        for found in self.report.findings if self.report else ():
            common = {key: getattr(found, key) for key in Finding.model_fields}
            yield OverviewFinding(audit=self.audit, **common)


class _Inapplicable(Exception):
    """The repository has nothing for this audit. The message says what it lacks."""


@dataclass(frozen=True)
class Plan:
    repository: Repository
    base: str | None = None
    every_file: OwnFiles | None = None
    """Given where standards must cover all files, since any of them may change later."""

    @property
    def is_own(self) -> bool:
        return isinstance(self.repository, OwnFiles)


def run_parts(plan: Plan) -> list[Part]:
    cost, *others = (_part(name, audit, plan) for name, audit in _AUDITS.items())
    return [*_split_off_servers(cost), *others]


def _part(name: str, audit: Callable[[Plan], Report], plan: Plan) -> Part:
    plan.repository.progress(f"Running {name}", list(_AUDITS).index(name), len(_AUDITS))
    try:
        report = audit(plan)
    except _Inapplicable as reason:
        return Part(name, str(reason))
    except (Refusal, Unreadable) as error:
        return Part(name, str(error), failed=True)
    except Exception as error:
        summary = f"It hit a bug ({type(error).__name__}). Run it alone to see where."
        return Part(name, summary, failed=True)
    checks = getattr(report, "checks", {}).values()
    return Part(name, report.headline, report, any(check.status == "error" for check in checks))


def _split_off_servers(cost: Part) -> tuple[Part, Part]:
    """The cost audit measures the MCP servers too, but `mcp` is the command for their details."""
    whole = cost.report
    if not isinstance(whole, CostReport):
        return cost, replace(cost, audit="mcp")
    ids = {rule.id for rule in vars(server_rules).values() if isinstance(rule, Rule)}
    servers = Report(
        audit="mcp",
        findings=[found for found in whole.findings if found.rule in ids],
        not_measured=[gap for gap in whole.not_measured if gap.what.startswith("MCP ")],
    )
    rest = {
        "findings": [found for found in whole.findings if found.rule not in ids],
        "not_measured": [gap for gap in whole.not_measured if gap not in servers.not_measured],
    }
    files = Part("cost", _files_summary(whole), whole.model_copy(update=rest))
    if whole.servers or servers.findings or servers.not_measured:
        return files, Part("mcp", _servers_summary(whole), servers)
    return files, Part("mcp", "No MCP server is configured.")


def _files_summary(cost: CostReport) -> str:
    loads = Counter(item.loads for item in cost.items)
    listed = sum(item.loads == "start" and item.name is not None for item in cost.items)
    facts = [f"{counted(loads['start'] - listed, 'file loads', 'files load')} at start"]
    facts += [f"{listed:,} as a listing line"] if listed else []
    return ", ".join([*facts, f"{loads['on_demand']:,} on demand", f"{loads['never']:,} never."])


def _servers_summary(cost: CostReport) -> str:
    costs = [server.resident_tokens for server in cost.servers if server.starts]
    facts = [counted(len(costs), "server starts", "servers start")]
    if known := [tokens for tokens in costs if tokens is not None]:
        facts.append(f"{counted(sum(known), 'token')} resident")
    if unknown := costs.count(None):
        facts.append(f"{unknown:,} of unknown cost")
    return ", ".join(facts) + "."


# Each looks for a trace of its convention before it imports its audit, which is most of its cost.


def _cost(plan: Plan) -> Report:
    from checks.cost.audit import audit_cost

    options = CostOptions(tokenizer="estimate" if plan.is_own else "auto", files=False)
    return audit_cost(plan.repository, options)


def _sessions(plan: Plan) -> Report:
    from checks.clients.claude.transcripts import project_sessions

    if plan.is_own:
        raise _Inapplicable("Sessions are not in the repository.")
    found = project_sessions(plan.repository)
    if not found.sessions and not found.not_measured:
        raise _Inapplicable("No past session is on this machine.")
    from checks.sessions.audit import audit_sessions
    from checks.sessions.report import SessionOptions

    return audit_sessions(plan.repository, SessionOptions())


def _references(plan: Plan) -> Report:
    from checks.references.audit import audit_references
    from checks.references.documents import Documents
    from checks.references.report import ReferencesOptions

    if not plan.repository.derived(Documents).agent_facing():
        raise _Inapplicable("No document is written for agents.")
    return audit_references(plan.repository, ReferencesOptions())


def _drift(plan: Plan) -> Report:
    from checks.drift.audit import audit_drift
    from checks.drift.report import DriftOptions

    # `xrefs` would repeat `refs`, and add only advice on documents that agents do not read.
    skip = ["xrefs", *(["memory-gate", "skill-shadowing"] if plan.is_own else [])]
    report = audit_drift(plan.repository, DriftOptions(skip=skip))
    if all(check.status in ("not_applicable", "not_run") for check in report.checks.values()):
        raise _Inapplicable("None of its checks has anything to compare.")
    return report


def _folders(plan: Plan) -> Report:
    repository = plan.repository
    if any((repository.root / repository.config.folders.base).glob("*/index.md")):
        from checks.folders.audit import audit_folders, is_adopted
        from checks.folders.report import FoldersOptions

        if is_adopted(repository):
            return audit_folders(repository, FoldersOptions())
    raise _Inapplicable("No context folder has an index.")


def _markdown(plan: Plan) -> Report:
    banning = [standard for standard in _own_standards(plan.repository) if standard.bans]
    if not banning:
        raise _Inapplicable("None of its standards bans a term.")
    from checks.standards.markdown import audit_markdown
    from checks.standards.report import MarkdownOptions

    report = audit_markdown(plan.repository, MarkdownOptions())
    return report.model_copy(update={"findings": [_scoped(f, banning) for f in report.findings]})


def _scoped(finding: "BanFinding", standards: list["Standard"]) -> "BanFinding":
    """`markdown` applies each ban to the whole tree. A gate holds a file only to its standards."""
    governing = (standard for standard in standards if standard.governs(finding.path))
    if not finding.term or any(ban.term == finding.term for s in governing for ban in s.bans):
        return finding
    message = f"{finding.message}, in a file outside the scope of {finding.standard}"
    return finding.model_copy(update={"gates": False, "severity": "P3", "message": message})


def _standards(plan: Plan) -> Report:
    _own_standards(plan.repository)
    from checks.standards.audit import audit_standards
    from checks.standards.report import StandardsOptions

    if plan.every_file:
        return audit_standards(plan.every_file, StandardsOptions())
    return audit_standards(plan.repository, StandardsOptions(base=plan.base))


def _own_standards(repository: Repository) -> list["Standard"]:
    """Raises `_Inapplicable` unless there are some, and git to name the files that they govern."""
    own = []
    if any(os.path.isdir(repository.root / base / "standards") for base in (".", ".claude")):
        from checks.standards.catalog import catalog, is_adopted

        adopted = catalog(repository) if is_adopted(repository) else []
        own = [s for s in adopted if s.path and repository.sees(repository.root / s.path)]
    if not own:
        raise _Inapplicable("It has no standard of its own.")
    if repository.git_root is None:
        raise _Inapplicable("It needs a git repository.")
    return own


def _score(plan: Plan) -> Report:
    if os.path.lexists(plan.repository.root / "CONTEXT.yaml"):
        from checks.score.audit import audit_score, is_adopted
        from checks.score.report import ScoreOptions

        if is_adopted(plan.repository):
            return audit_score(plan.repository, ScoreOptions())
    raise _Inapplicable("No CONTEXT.yaml in the ktext format.")


_AUDITS: dict[str, Callable[[Plan], Report]] = {
    "cost": _cost,
    "sessions": _sessions,
    "refs": _references,
    "drift": _drift,
    "folders": _folders,
    "markdown": _markdown,
    "standards": _standards,
    "score": _score,
}

"""What a session carries at start, what it can pull in later, and what never reaches it."""

from collections.abc import Iterator
from dataclasses import dataclass

from checks.clients.claude.instructions import Instruction, load_instructions
from checks.clients.claude.listings import Listed, fit_listing, load_agents, load_skills
from checks.clients.claude.models import ModelProfile
from checks.clients.claude.plugins import load_plugins
from checks.core.report import Finding, NotMeasured
from checks.cost.items import Item, Section
from checks.cost.loading import find_loading_faults
from checks.cost.loading.context import RuleContext
from checks.cost.loading.misplaced import Unreached
from checks.cost.sections import LARGE_FILE_TOKENS, heaviest_sections
from checks.sources.repository import Repository
from checks.sources.tokens import TokenCounter

_LOAD_ORDER = ("start", "on_demand", "never")


@dataclass(frozen=True)
class LoadMap:
    items: tuple[Item, ...]
    """What loads at start in the client's order, then what loads on demand, then the rest."""
    sections: tuple[Section, ...]
    """Heaviest first."""
    findings: tuple[Finding, ...]
    not_measured: tuple[NotMeasured, ...]


def measure_load_map(
    repository: Repository, counter: TokenCounter, profile: ModelProfile
) -> LoadMap:
    context = RuleContext(
        repository,
        counter,
        repository.derived(load_instructions),
        fit_listing(repository, profile),
        repository.derived(load_agents).entries,
    )
    files, faults = context.instructions.files, find_loading_faults(context)
    rows = [_row(context, file, file.text) for file in files]
    large = [
        file
        for file, row in zip(files, rows, strict=True)
        if row.loads == "start" and row.tokens >= LARGE_FILE_TOKENS
    ]
    rows += [_listed_row(context, entry) for entry in (*context.agents, *context.listing.entries)]
    rows += [_unreached_row(context, unreached) for unreached in faults.unreached_files]
    return LoadMap(
        items=tuple(sorted(rows, key=lambda row: _LOAD_ORDER.index(row.loads))),
        sections=tuple(heaviest_sections(repository, counter, large)),
        findings=tuple(faults.findings),
        not_measured=tuple(_not_measured(repository)),
    )


def _listed_row(context: RuleContext, entry: Listed) -> Item:
    is_usable = entry.obstacle in (None, "manual", "undescribed")
    body = context.counter.estimate(entry.source.frontmatter.body.strip()) if is_usable else 0
    return _row(context, entry, entry.line).model_copy(
        update={"name": entry.name, "body_tokens": body}
    )


def _row(context: RuleContext, found: Instruction | Listed, text: str) -> Item:
    sent = "" if found.loads == "never" else text
    count = context.counter.count if found.loads == "start" else context.counter.estimate
    return Item(
        kind=found.kind,
        path=context.repository.display(found.path),
        scope=found.scope,
        loads=found.loads,
        why=found.why,
        chars=len(sent),
        tokens=count(sent) if sent else 0,
    )


def _unreached_row(context: RuleContext, unreached: Unreached) -> Item:
    path = context.repository.display(unreached.path)
    return Item(
        kind=unreached.kind,
        path=path,
        scope=unreached.scope,
        loads="never",
        why=unreached.why,
        chars=0,
        tokens=0,
    )


def _not_measured(repository: Repository) -> Iterator[NotMeasured]:
    for problem in (
        *repository.derived(load_instructions).problems,
        *repository.derived(load_skills).problems,
        *repository.derived(load_agents).problems,
        *repository.derived(load_plugins).problems,
    ):
        where = f"line {problem.line}: " if problem.line else ""
        yield NotMeasured(what=repository.display(problem.path), reason=where + problem.cause)

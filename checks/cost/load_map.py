"""What a session carries at start, what it can pull in later, and what never reaches it."""

from collections.abc import Iterator
from dataclasses import dataclass

from checks.claude.instructions import Instruction, load_instructions
from checks.claude.listings import Listed, fit_listing, load_agents, load_skills
from checks.claude.models import ModelProfile
from checks.claude.plugins import load_plugins
from checks.core.report import Finding, NotMeasured
from checks.cost.items import Item, Section
from checks.cost.sections import LARGE_FILE_TOKENS, heaviest_sections
from checks.cost.traps import find_traps
from checks.cost.traps.scene import Scene
from checks.cost.traps.strays import Stray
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
    scene = Scene(
        repository,
        counter,
        repository.derived(load_instructions),
        fit_listing(repository, profile),
        repository.derived(load_agents).entries,
    )
    files, traps = scene.instructions.files, find_traps(scene)
    rows = [_row(scene, file, file.text) for file in files]
    large = [
        file
        for file, row in zip(files, rows, strict=True)
        if row.loads == "start" and row.tokens >= LARGE_FILE_TOKENS
    ]
    rows += [_listed_row(scene, entry) for entry in (*scene.agents, *scene.listing.entries)]
    rows += [_stray_row(scene, stray) for stray in traps.strays]
    return LoadMap(
        items=tuple(sorted(rows, key=lambda row: _LOAD_ORDER.index(row.loads))),
        sections=tuple(heaviest_sections(repository, counter, large)),
        findings=tuple(traps.findings),
        not_measured=tuple(_not_measured(repository)),
    )


def _listed_row(scene: Scene, entry: Listed) -> Item:
    is_usable = entry.obstacle in (None, "manual", "undescribed")
    body = scene.counter.estimate(entry.source.frontmatter.body.strip()) if is_usable else 0
    return _row(scene, entry, entry.line).model_copy(
        update={"name": entry.name, "body_tokens": body}
    )


def _row(scene: Scene, found: Instruction | Listed, text: str) -> Item:
    sent = "" if found.loads == "never" else text
    count = scene.counter.count if found.loads == "start" else scene.counter.estimate
    return Item(
        kind=found.kind,
        path=scene.repository.display(found.path),
        scope=found.scope,
        loads=found.loads,
        why=found.why,
        chars=len(sent),
        tokens=count(sent) if sent else 0,
    )


def _stray_row(scene: Scene, stray: Stray) -> Item:
    path = scene.repository.display(stray.path)
    return Item(
        kind=stray.kind,
        path=path,
        scope=stray.scope,
        loads="never",
        why=stray.why,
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

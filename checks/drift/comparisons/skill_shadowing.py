"""User-level skills that hide this repository's, or carry them into every other project."""

import filecmp
import os
from pathlib import Path

from checks.clients.claude.frontmatter import read_frontmatter
from checks.clients.claude.listings.discovery import skills_in
from checks.clients.claude.listings.places import folders
from checks.clients.claude.reading import real_path
from checks.core.errors import NotApplicable, Unreadable
from checks.core.rules import Severity
from checks.core.text import excerpt
from checks.drift.consumers import find_consumers, instance_of, walk_files
from checks.drift.fields import Fields
from checks.drift.outcomes import Outcomes
from checks.drift.project import Project
from checks.drift.report import DriftFinding
from checks.drift.rules import SKILL_SHADOWING
from checks.drift.skills import SCOPE_FIELD, SCOPES, SKILL_FILE, scope_of
from checks.sources.files import decode, read_bytes
from checks.sources.repository import Repository


def check(project: Project) -> Outcomes:
    repository = project.repository
    roots = [folder for scope, folder in folders(repository, "skills") if scope == "project"]
    if project.is_bridge:
        roots += [repository.root / "skills"]
    local = {name: path for root in roots for name, path in _skills_in(repository, root).items()}
    if not local:
        raise NotApplicable("the client loads no skills from this repository")
    directory = repository.environment.config_dir / "skills"
    findings = [
        finding
        for name, real in _skills_in(repository, directory).items()
        if (finding := _finding(project, directory / name, real, local.get(name)))
    ]
    yield from findings
    if findings:
        yield from find_consumers(project)


def _skills_in(repository: Repository, folder: Path) -> dict[str, Path]:
    """Each skill's real directory, by the name under which the client would load it."""
    return {s.name: real_path(s.path.parent) for s in skills_in(repository, folder, "project")}


def _finding(project: Project, entry: Path, real: Path, local: Path | None) -> DriftFinding | None:
    repository, name = project.repository, entry.name
    link = next((path for path in (entry.parent, entry) if os.path.islink(path)), None)
    instance = instance_of(real, repository.environment)
    severity: Severity = "P1"
    evidence = f"It resolves to {repository.display(real)}."
    if real.is_relative_to(repository.root):
        if repository.environment.config_dir.is_relative_to(repository.root):
            return None  # The repository is the user's configuration, so its skills belong there.
        scope = _scope(project, real)
        severity = "P1" if scope == "core" else "P0"
        message = f"This repository's {scope} skill '{name}' loads in every project."
    elif local is not None and local != real:
        differing = _differing_files(local, real)
        severity = "P0" if instance or differing else "P1"
        owner = "Another instance's" if instance else "The user-level"
        message = f"{owner} skill '{name}' overrides this repository's."
        if differing:
            evidence += f" These files differ: {excerpt(', '.join(differing), 300)}."
        else:
            evidence += " The files are the same for now."
    elif instance and (scope := _scope(project, real)) != "core":
        message = f"Another instance's {scope} skill '{name}' loads in this repository."
    else:
        return None
    if link is None:
        fix = "Rename or move one of the two, after repointing any live consumers."
    else:
        fix = f"Repoint any live consumers, then remove only the link {repository.display(link)}."
    path = repository.display(entry)
    return DriftFinding.of(
        SKILL_SHADOWING,
        path,
        None,
        message,
        severity=severity,
        target=name,
        evidence=evidence,
        fix=fix,
    )


def _scope(project: Project, directory: Path) -> str:
    """Only a known name, since the file may lie outside the repository."""
    try:
        fields = read_frontmatter(decode(read_bytes(directory / SKILL_FILE))).fields
    except Unreadable as error:
        project.skip(project.repository.display(directory / SKILL_FILE), error)
        return "core"
    scope = scope_of(Fields(fields).get(SCOPE_FIELD), project.rulebook.org_aliases())
    return scope if scope in SCOPES else "non-core"


def _differing_files(one: Path, other: Path) -> list[str]:
    names = {
        path.relative_to(base).as_posix() for base in (one, other) for path in walk_files(base)
    }
    _, different, unmatched = filecmp.cmpfiles(one, other, sorted(names), shallow=False)
    return sorted([*different, *unmatched])

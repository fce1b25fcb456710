"""The repository's skills, and the scope that says how far each may travel."""

import posixpath
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from checks.drift.checkout import Checkout
from checks.drift.fields import Fields, read_fields
from checks.drift.outcomes import NotApplicable

SKILL_FILE = "SKILL.md"
SCOPE_FIELD = "metadata.scope"
SCOPES = ("core", "org", "user", "private")
_OTHER_VOCABULARY_SKILLS = 3


@dataclass(frozen=True)
class Skill:
    directory: str
    """Its real path."""
    _checkout: Checkout

    @property
    def name(self) -> str:
        return posixpath.basename(self.directory)

    @property
    def path(self) -> str:
        return f"{self.directory}/{SKILL_FILE}"

    @cached_property
    def fields(self) -> Fields:
        return read_fields(self._checkout, self.path)

    @property
    def declared_name(self) -> str:
        name = self.fields.get("name")
        return (isinstance(name, str) and name.strip()) or self.name

    @property
    def scope(self) -> str:
        return scope_of(self.fields.get(SCOPE_FIELD), self._checkout.rulebook.org_aliases())


def scope_of(declared: Any, org_aliases: Collection[str]) -> str:
    if declared in (None, ""):
        return "core"
    return "org" if str(declared) in org_aliases else str(declared)


def skill_roots(checkout: Checkout) -> list[str]:
    return [posixpath.normpath(root) for root in checkout.config.skill_roots]


def find_skills(checkout: Checkout) -> list[Skill]:
    """The tracked skills, each once however many links lead to it."""
    listing = checkout.repository.listing
    entries = (f"{root}/{n}" for root in skill_roots(checkout) for n in checkout.names_in(root))
    directories = dict.fromkeys(filter(None, map(checkout.real_path, entries)))
    skills = (Skill(directory, checkout) for directory in directories)
    return [s for s in skills if s.path in listing.tracked and checkout.includes(s.path)]


def required_skills(checkout: Checkout) -> list[Skill]:
    """Raises `NotApplicable` if there are none."""
    if skills := checkout.shared(find_skills):
        return skills
    raise NotApplicable(f"no skills in {', '.join(skill_roots(checkout))}")


def uses_scopes(checkout: Checkout) -> bool:
    """Whether scopes here say who may see a file."""
    if checkout.is_bridge or checkout.config.scopes or checkout.config.default_scope:
        return True
    skills = (s for s in checkout.shared(find_skills) if "scope" in checkout.text(s.path))
    declaring = [skill.fields for skill in skills if skill.fields.get(SCOPE_FIELD)]
    if any(fields.get(SCOPE_FIELD) in SCOPES for fields in declaring):
        return True
    # One unknown value is a slip. Many, or one beside a `role`, say what work a skill does.
    has_role = any(fields.get("metadata.role") for fields in declaring)
    return 0 < len(declaring) < _OTHER_VOCABULARY_SKILLS and not has_role

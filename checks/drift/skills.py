"""The repository's skills, and the scope that says how far each may travel."""

import posixpath
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from checks.drift.checkout import Checkout
from checks.drift.fields import Fields, read_fields

SKILL_FILE = "SKILL.md"
SCOPE_FIELD = "metadata.scope"
SCOPES = ("core", "org", "user", "private")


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


def uses_scopes(checkout: Checkout) -> bool:
    """Other projects give `metadata.scope` other meanings, so only one of our values counts."""
    if checkout.is_bridge or checkout.config.scopes or checkout.config.default_scope:
        return True
    skills = (s for s in checkout.shared(find_skills) if "scope" in checkout.text(s.path))
    return any(skill.fields.get(SCOPE_FIELD) in SCOPES for skill in skills)

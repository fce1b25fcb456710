"""Which files are read, and whose project each one speaks of."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property

from checks.clients.claude.imports import MAX_IMPORT_HOPS, find_imports
from checks.core.errors import Unreadable
from checks.references.index import joined
from checks.references.model import Referrer, is_under, lineage, parent
from checks.references.working_tree import WorkingTree
from checks.sources.markdown import MARKDOWN_SUFFIXES
from checks.sources.repository import Repository

_CLIENT_FOLDER = r"\.(?:claude|agents|cursor|github|gemini|codex)"
_STANDING = re.compile(
    r"""(?:^|/)(?:
        (?:CLAUDE|CLAUDE\.local|AGENTS|GEMINI)\.md | \.cursorrules | CONTEXT\.ya?ml
      | \.claude/rules/.+\.md | \.cursor/rules/.+\.mdc?
      | \.github/(?:copilot-instructions|instructions/.+\.instructions)\.md
    )$""",
    re.VERBOSE | re.DOTALL,
)
_ON_REQUEST = re.compile(
    rf"(?:^|/){_CLIENT_FOLDER}/(?:commands|agents|prompts|chatmodes|output-styles)/.+\.md$",
    re.DOTALL,
)
_CLIENT_SETTINGS = re.compile(r"(?:^|/)(?:\.claude/settings(?:\.local)?|\.mcp)\.json$")
_PLUGIN_PART = re.compile(
    r"(?:commands|agents|output-styles)/.+\.md|hooks/hooks\.json|\.claude-plugin/plugin\.json",
    re.DOTALL,
)
_IN_CLIENT_FOLDER = re.compile(rf"(?:^|/)(?:{_CLIENT_FOLDER}|\.\w+/skills)/")
_CLAUDE_FILE = re.compile(r"(?:^|/)(?:CLAUDE(?:\.local)?\.md|\.claude/rules/.+\.md)$", re.DOTALL)
_FOREIGN = re.compile(
    r"""(?:^|/)(?:
        _*(?:test[-_]?)?fixtures?_* | test[-_]?data | __snapshots__
      | (?:tests?|__tests__)/(?:.+/)?(?:goldens?|snapshots?|expected|mocks?|data|resources|cases)
      | node_modules | vendor(?:ed)? | third[-_]?party | site-packages
    )/""",
    re.VERBOSE | re.IGNORECASE,
)
# The client finds no skill there: one below a test folder is what a test reads or expects.
_TEST_SUBJECT = re.compile(r"(?:^|/)(?<!skills/)(?:tests?|__tests__)/(?!skills/|\.)")
# Deeper down, `archive` may be a package of the product.
_SHELVED = re.compile(r"(?:docs/|\.\w+/)?[._]?archived?/", re.IGNORECASE)
_SAMPLE = re.compile(
    r"""(?:^|/)(?:
        examples?|samples?|assets|starters?|seeds?|scaffolds?|boilerplate|(?:[^/]*[-_])?templates?
    )/[^/]+""",
    re.VERBOSE | re.IGNORECASE,
)
_SAMPLE_FILE = re.compile(
    r"(?:template|(?<![a-z])(?:sample|example)(?![a-z]))[^/]*$", re.IGNORECASE
)
_NOT_CURRENT = re.compile(
    r"""(?:^|/)(?:
        (?:i18n|l10n|locales?|translations?|(?:[^/]*[-_])?templates?|\.changeset|changelogs?)/
      | (?:history|archived?|archives)/ | \d{4}-\d\d-\d\d[^/]*$
      | (?:zh|ja|ko|fr|de|es|ru|pt)(?:[-_][a-z]{2,4})?/
      | [^/]*[._-](?:zh|ja|ko|fr|de|es|ru|pt)(?:[-_][a-z]{2,4})?\.mdx?$
      | (?:changelog|changes|history|release[-_]?notes)[^/]*$ | (?:[^/]*[._-])?template\.[^/]*$
    )""",
    re.VERBOSE | re.IGNORECASE,
)
# Git usually ignores these, so the listing lacks them.
_PRIVATE = ("CLAUDE.local.md", "CLAUDE.md", "AGENTS.md", ".claude/settings.local.json", ".mcp.json")


def is_foreign(path: str) -> bool:
    """Whether a path lies in test fixtures or vendored code."""
    # A skill may be called `fixtures`.
    return _FOREIGN.search(re.sub(r"(^|/)skills/[^/]+/", r"\1", path)) is not None


class Documents:
    """Get it through `repository.derived`."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._tree = repository.derived(WorkingTree)
        self._aliases: dict[str, list[str]] = defaultdict(list)
        routes = dict(self._routes())
        self._skills = {parent(route) for route in routes if f"/{route}".endswith("/SKILL.md")}
        self._plugins = {
            parent(directory)
            for directory in self._tree.directories
            if f"/{directory}".endswith("/.claude-plugin")
        }
        self._reached: dict[str, None] = {}
        for route, real in routes.items():
            is_read = self._is_agent_facing(route) and not _SHELVED.match(route)
            if is_read and not any(map(self._is_fixture, (route, real))):
                self._reached[real] = None
                if route != real:
                    self._aliases[real].append(route)

    def agent_facing(self) -> list[str]:
        return sorted({*self._reached, *self._loaded})

    def other_markdown(self) -> list[str]:
        """The rest, without translations, templates and records of the past."""
        listing = self._repository.listing
        return [
            path
            for path in listing.files
            if path.lower().endswith(MARKDOWN_SUFFIXES)
            and path not in listing.symlinks
            and not self._is_fixture(path)
            and not _NOT_CURRENT.search(path)
        ]

    def source(self, path: str) -> Referrer:
        routes = (path, *self._aliases.get(path, ()))
        skill = self._skill_of(path)
        bundles = [self._bundle(route, skill) for route in routes]
        bundle = None if None in bundles else bundles[0]
        is_standing = path in self._loaded or any(map(_STANDING.search, routes))
        inside = path.removeprefix(skill or "")
        return Referrer(
            path,
            aliases=routes[1:],
            is_agent_facing=path in self._reached or path in self._loaded,
            loads_imports=path in self._loaded,
            skill=skill,
            bundle=bundle,
            is_standing=is_standing and bundle is None,
            is_template=bool(_SAMPLE.search(inside) or _SAMPLE_FILE.search(inside)),
        )

    def _is_fixture(self, path: str) -> bool:
        return is_foreign(path) or bool(_TEST_SUBJECT.search(self._skill_of(path) or ""))

    def plugin_of(self, path: str) -> str | None:
        return next((folder for folder in lineage(parent(path)) if folder in self._plugins), None)

    def real_path(self, path: str) -> str:
        """With links followed, unless they lead outside or nowhere."""
        if not self._repository.contains(path) or not os.path.exists(self._repository.root / path):
            return path
        return self._repository.followed(path)

    def _bundle(self, path: str, skill: str | None) -> str | None:
        if skill is None and (sample := _SAMPLE.search(path)):
            return parent(path[: sample.end()])
        if _IN_CLIENT_FOLDER.search(path) and not _SAMPLE.search(skill or ""):
            return None
        plugin = self.plugin_of(path)
        if skill is not None:
            return plugin if plugin is not None else parent(skill)
        return plugin if self._is_plugin_part(path) else None

    def _is_plugin_part(self, path: str) -> bool:
        plugin = self.plugin_of(path)
        return plugin is not None and bool(_PLUGIN_PART.fullmatch(path[len(plugin) :].lstrip("/")))

    def _is_agent_facing(self, path: str) -> bool:
        if any(kind.search(path) for kind in (_STANDING, _ON_REQUEST, _CLIENT_SETTINGS)):
            return True
        if self._is_plugin_part(path):
            return True
        is_changelog = path.rpartition("/")[2].upper().startswith("CHANGELOG")
        return path.endswith(".md") and not is_changelog and self._skill_of(path) is not None

    def _skill_of(self, path: str) -> str | None:
        skill = next((folder for folder in lineage(parent(path)) if folder in self._skills), None)
        # A skill at the root would otherwise claim every document of the repository.
        return (
            skill if skill or path.startswith(("SKILL.md", "references/", "reference/")) else None
        )

    def _routes(self) -> Iterator[tuple[str, str]]:
        """Each path by which a document can be reached, with its real path."""
        listing, root = self._repository.listing, self._repository.root
        suffixes = (".md", ".mdc", ".json", ".cursorrules", "CONTEXT.yaml", "CONTEXT.yml")
        for path in listing.files:
            if path not in listing.symlinks:
                if path.endswith(suffixes):
                    yield path, path
            elif (real := self.real_path(path)) in self._tree.directories:
                inside = (file for file in self._tree.under(real) if file.endswith(suffixes))
                yield from ((path + file[len(real) :], file) for file in inside)
            elif path.endswith(suffixes):
                yield path, real
        homes = {parent(path) for path in listing.files if path.endswith("CLAUDE.md")}
        private = [*_PRIVATE, *(f"{home}/CLAUDE.local.md" for home in sorted(homes) if home)]
        for path in private:
            is_unlisted = path not in listing and not self._tree.in_other_case(path)
            if is_unlisted and os.path.isfile(root / path):
                yield path, self.real_path(path)

    @cached_property
    def _loaded(self) -> set[str]:
        """The Markdown whose imports Claude Code follows."""
        routes = {route: real for real in self._reached for route in (real, *self._aliases[real])}
        claimed = {
            re.sub(r"(?:^|/)(?:\.claude/)?[^/]+$", "", route)
            for route in routes
            if f"/{route}".endswith("/CLAUDE.md")
        }
        frontier = {
            real
            for route, real in routes.items()
            if _CLAUDE_FILE.search(route)
            or (f"/{route}".endswith("/AGENTS.md") and not any(is_under(route, c) for c in claimed))
        }
        loaded = set(frontier)
        for _ in range(MAX_IMPORT_HOPS):
            frontier = set(self._imported(frontier)) - loaded
            loaded |= frontier
        return loaded

    def _imported(self, importers: Iterable[str]) -> Iterator[str]:
        for importer in importers:
            try:
                imports = find_imports(self._repository.document(importer))
            except Unreadable:
                continue  # It is named in `not_measured` when its own references are read.
            for route in (importer, *self._aliases.get(importer, ())):
                for found in imports:
                    path = joined(parent(route), found.target)
                    is_document = path and path.endswith((".md", ".txt")) and not is_foreign(path)
                    if path and is_document and os.path.isfile(self._repository.root / path):
                        yield self.real_path(path)

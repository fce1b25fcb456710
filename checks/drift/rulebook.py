"""The project's own rules: a key of our configuration, else open-bridge's file for it."""

import posixpath
from functools import cache, partial
from typing import Any, TypeVar

from pydantic import ValidationError

from checks.core.config.drift import Rename, TypoPattern, Upstream
from checks.core.errors import Unreadable
from checks.core.report import Model
from checks.sources.repository import Repository

BRIDGE_CONFIG = "bridge-config.yaml"
BRIDGE_ORIGIN = ".bridge-origin"
RENAMES_FILE = "skills/bridge-audit/data/renames.yaml"
PATTERNS_FILE = "skills/bridge-audit/data/typo-patterns.yaml"

_BRIDGE_MARKERS = (BRIDGE_CONFIG, f"{BRIDGE_CONFIG}.template", BRIDGE_ORIGIN)
_BRIDGE_STATE = "work/_learning"

_Entry = TypeVar("_Entry", bound=Model)


def is_bridge_layout(repository: Repository) -> bool:
    return any(repository.files.exists(repository.root / name) for name in _BRIDGE_MARKERS)


def state_dir_in_tree(repository: Repository) -> str | None:
    """Where history and proposals go, unless that is the git directory."""
    if configured := repository.config.drift.state_dir:
        return posixpath.normpath(configured)
    return _BRIDGE_STATE if is_bridge_layout(repository) else None


class Rulebook:
    """The project's own rules for `drift`, each read when a check first asks for it.

    Every method raises `Unreadable` for a broken file, which fails only the check that asks.
    """

    def __init__(self, repository: Repository) -> None:
        self._config = repository.config.drift
        self._file = cache(partial(_RuleFile, repository))

    def renames(self) -> list[Rename]:
        return self._entries(self._config.renames, RENAMES_FILE, "renames", Rename)

    def vocabulary_renames(self) -> list[Rename]:
        ours = self._config.vocabulary_renames
        return self._entries(ours, RENAMES_FILE, "vocabulary_renames", Rename)

    def patterns(self) -> list[TypoPattern]:
        return self._entries(self._config.patterns, PATTERNS_FILE, "patterns", TypoPattern)

    def upstreams(self) -> list[Upstream]:
        return self._entries(self._config.upstreams, BRIDGE_CONFIG, "upstreams", Upstream)

    def records_by_default(self) -> bool:
        if self._config.history is not None:
            return self._config.history
        bridge = self._file(BRIDGE_CONFIG)
        return bridge.exists and bridge.value(bool, "learning", "enabled") is not False

    def is_private(self) -> bool:
        return self._file(BRIDGE_ORIGIN).value(bool, "is_public") is False

    def org_aliases(self) -> list[str]:
        return self._file(BRIDGE_CONFIG).strings("promote", "scopes", "org_aliases")

    def blocklist(self, kind: str) -> list[str]:
        """The `strings` or the `patterns` of every blocklist."""
        bridge = self._file(BRIDGE_CONFIG)
        entries = bridge.strings("promote", "fallback_blocklist", kind)
        for name in bridge.value(dict, "promote", "content_blocklist") or {}:
            entries += bridge.strings("promote", "content_blocklist", name, kind)
        return entries

    def assistant_name(self) -> str | None:
        """The name that the chosen theme, or one that it extends, gives the assistant."""
        theme, seen = self._file(BRIDGE_CONFIG).value(str, "theme"), set()
        while theme and theme not in seen:
            seen.add(theme)
            file = self._file(f"themes/{theme}.yaml")
            if name := file.value(str, "vocabulary", "assistant_name"):
                return name
            theme = file.value(str, "meta", "extends")
        return None

    def _entries(
        self, ours: list[_Entry] | None, path: str, key: str, model: type[_Entry]
    ) -> list[_Entry]:
        return self._file(path).entries(key, model) if ours is None else ours


_Value = TypeVar("_Value")
_KINDS = {bool: "true or false", dict: "a mapping", list: "a list", str: "text"}


class _RuleFile:
    """A YAML file in which any block may be absent or null."""

    def __init__(self, repository: Repository, path: str) -> None:
        self._path = path
        self._data: Any = None
        self.exists = repository.files.has_entry(repository.root / path)
        if self.exists:
            from checks.sources.yaml import parse_yaml  # Most repositories have no such file.

            try:
                self._root = parse_yaml(repository.text(path))
            except Unreadable as error:
                place = path if error.line is None else f"{path}:{error.line}"
                raise Unreadable(f"{place}: {error.cause}") from error
            self._data = self._root.plain()

    def value(self, kind: type[_Value], *keys: str) -> _Value | None:
        value = self._data
        for depth, key in enumerate(keys):
            if value is None:
                return None
            if not isinstance(value, dict):
                raise self._error(keys[:depth], "should be a mapping")
            value = value.get(key)
        if value is None or isinstance(value, kind):
            return value
        raise self._error(keys, f"should be {_KINDS[kind]}")

    def strings(self, *keys: str) -> list[str]:
        items = self.value(list, *keys) or []
        if any(isinstance(item, dict | list) for item in items):
            raise self._error(keys, "should be a list of texts")
        return [str(item) for item in items if item not in (None, "")]

    def entries(self, key: str, model: type[_Entry]) -> list[_Entry]:
        entries = []
        for index, item in enumerate(self.value(list, key) or []):
            if not isinstance(item, dict):
                raise self._error((key, index), "should be a mapping")
            known = {name: item[name] for name in model.model_fields if name in item}
            try:
                entries.append(model.model_validate(known))
            except ValidationError as error:
                first = error.errors()[0]
                raise self._error((key, index, *first["loc"]), first["msg"].lower()) from error
        return entries

    def _error(self, location: tuple[str | int, ...], problem: str) -> Unreadable:
        name = ".".join(map(str, location)) or "the file"
        return Unreadable(f"{self._path}:{self._root.line_of(*location)}: {name}: {problem}")

"""Checks that the scripts and targets which documents run are defined."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cache

from checks.core.errors import Unreadable
from checks.core.report import NotMeasured
from checks.references.extract.wording import wording_of
from checks.references.extract.words import is_stand_in
from checks.references.index import joined
from checks.references.model import Checked, Invocation, Referrer, lineage, parent
from checks.references.proof import Removals
from checks.references.resolve.manifests import FAMILIES, Family, Manifest
from checks.references.rules import STALE_COMMAND
from checks.references.working_tree import WorkingTree
from checks.sources.history import UNCOMMITTED
from checks.sources.repository import Repository
from checks.sources.roles import is_foreign

_UNKNOWN = Manifest(frozenset(), (".*",))
_MAX_CHANGES = 200


class CommandCheck:
    """Looks each invocation up in the manifests that could define it, now and in history."""

    def __init__(self, repository: Repository, removals: Removals, checked: Checked) -> None:
        self._repository, self._removals, self._checked = repository, removals, checked
        self._tree = repository.derived(WorkingTree)
        self._manifests: dict[str, Manifest] = {}
        self._unreadable: dict[str, str] = {}
        self._all = cache(self._find_manifests)

    def run(self, calls: Iterable[Invocation], is_grounded: Callable[[Referrer], bool]) -> None:
        """`is_grounded` says whether a document's other paths show that it means this project."""
        missing = {}
        for call in calls:
            places = self._places(call) if call.source.bundle is None else []
            if places and self._is_defined(call, places):
                self._checked.references += 1
            elif places and not wording_of(call).says_gone:
                missing[call] = places
        removed_by = self._removal_evidence(missing)
        for call, places in missing.items():
            nearest = next((path for path in places if path in self._tree.files), None)
            if call in removed_by or (nearest and call.is_definite):
                self._checked.references += 1
                is_ours = call.source.is_instructions or is_grounded(call.source)
                self._report(call, removed_by.get(call), nearest if is_ours else None)

    def _report(self, call: Invocation, removal: str | None, manifest: str | None) -> None:
        """`manifest` is the one that must define it, if the document surely means this project."""
        noun, wording = FAMILIES[call.runner].noun, wording_of(call)
        is_loose = wording.hints_example or wording.hints_gone or is_stand_in(call.target)
        is_proved = removal or (manifest and not is_loose)
        if wording.says_optional or wording.says_made or not is_proved:
            self._checked.add_unverified(call)
        else:
            problem = f"is not a {noun} that {call.runner} can run"
            evidence = removal or f"{manifest} has no such {noun}."
            self._checked.findings.append(call.finding(STALE_COMMAND, problem, evidence=evidence))

    def _places(self, call: Invocation) -> list[str]:
        """Where its manifest may be or have been, nearest first. Nowhere, if that is unknown."""
        family, directories = FAMILIES[call.runner], call.source.bases
        if call.package:
            return [path for path in self._all(family) if self._is_package(path, call.package)]
        if call.directory not in ("", "."):
            paths = self._tree.anchored(call.directory, directories)
            start = next((path for path in paths if path in self._tree.directories), None)
            if start is None:
                return []
            directories = [start] if call.runner == "make" else lineage(start)
        return [f"{at}/{name}".lstrip("/") for at in directories for name in family.file_names]

    def _is_package(self, path: str, selector: str) -> bool:
        name = self._read(path, FAMILIES["npm"]).package
        return selector in (name, name.rpartition("/")[2]) or joined("", selector) == parent(path)

    def _is_defined(self, call: Invocation, places: list[str]) -> bool:
        family = FAMILIES[call.runner]
        near = [self._read(path, family) for path in places if path in self._tree.files]
        for path in filter(self._unreadable.__contains__, places):
            self._checked.not_measured.append(NotMeasured(what=path, reason=self._unreadable[path]))
        if any(manifest.may_define(call.target) for manifest in near):
            return True
        if "." in call.target and any(self._tree.tails(call.target)):
            return True  # A file, which make and bun accept.
        if not call.is_definite and any(manifest.may_install(call.target) for manifest in near):
            return True
        if call.package or call.directory:
            return False
        # The reader may be expected to know which package the command belongs to.
        return any(call.target in self._read(path, family).names for path in self._all(family))

    def _find_manifests(self, family: Family) -> list[str]:
        paths = (path for name in family.file_names for path in self._tree.tails(name))
        return sorted(path for path in paths if path in self._tree.files and not is_foreign(path))

    def _read(self, path: str, family: Family) -> Manifest:
        if path not in self._manifests:
            self._manifests[path] = _UNKNOWN  # Also what a cycle of includes finds.
            try:
                manifest = family.parse(self._repository.text(path))
            except Unreadable as error:
                self._unreadable[path] = str(error)
            else:
                self._manifests[path] = self._with_includes(manifest, parent(path), family)
        return self._manifests[path]

    def _with_includes(self, manifest: Manifest, directory: str, family: Family) -> Manifest:
        names, patterns = manifest.names, manifest.patterns
        for name in manifest.includes:
            path = joined(directory, name)
            included = self._read(path, family) if path and path in self._tree.files else _UNKNOWN
            names, patterns = names | included.names, patterns + included.patterns
        return replace(manifest, names=names, patterns=patterns)

    def _removal_evidence(self, missing: Mapping[Invocation, list[str]]) -> dict[Invocation, str]:
        """The evidence for each call whose script a manifest once defined."""
        by_call: dict[Invocation, str] = {}
        with self._removals.asking("Whether missing scripts once existed"):
            for call, evidence in self._earlier_definitions(missing):
                by_call.setdefault(call, evidence)
        return by_call

    def _earlier_definitions(
        self, missing: Mapping[Invocation, list[str]]
    ) -> Iterator[tuple[Invocation, str]]:
        history = self._removals.history
        if history is None or not missing:
            return
        known = {path for places in missing.values() for path in places}
        paths = {at for at in known if at in self._tree.files or at in self._removals.paths.files}
        if not paths:
            return
        changes = [(UNCOMMITTED, path) for path in sorted(paths)]
        changes += history.changes_naming({call.target for call in missing}, paths)[:_MAX_CHANGES]
        texts = history.texts({(commit.before, path) for commit, path in changes})
        for commit, path in changes:
            calls = [call for call, places in missing.items() if path in places]
            with suppress(Unreadable):
                before = FAMILIES[calls[0].runner].parse(texts.get((commit.before, path), ""))
                evidence = f"It was removed from {path} in {commit}."
                yield from ((call, evidence) for call in calls if call.target in before.names)

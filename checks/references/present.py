"""What the working tree holds now, by exact case on every platform."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterable
from contextlib import suppress
from functools import cached_property

from checks.core.errors import Refusal, Unreadable
from checks.core.globs import Globs
from checks.references.index import PathIndex, joined, literal_part
from checks.references.manifests import FAMILIES
from checks.references.model import lineage, parent
from checks.sources.files import split_lines
from checks.sources.repository import Repository

_ANY_NAME = "ctxscope-any-name"


class Present(PathIndex):
    """Get it through `repository.derived`."""

    def __init__(self, repository: Repository) -> None:
        listing = repository.listing
        super().__init__(listing.tracked | listing.untracked, listing.directories)
        self._repository = repository
        self._submodules = listing.submodules
        self._doors = listing.symlinks | listing.submodules
        self._ignore_files: dict[str, Globs] = {}

    def has(self, path: str) -> bool:
        """Whether a path exists, or lies in a submodule or beyond a link, where we cannot tell."""
        if not path or path in self:
            return True
        above = lineage(parent(path)) if self._doors else ()
        door = next((directory for directory in above if directory in self._doors), None)
        if door is None:
            return False
        if door in self._submodules or not self._repository.contains(door):
            return True
        return os.path.exists(self._repository.root / path)

    def resolves(self, path: str, bases: Iterable[str]) -> bool:
        """Whether a path or glob names something from one of these directories."""
        literal = literal_part(path)
        for base in bases:
            start = joined(base, literal)
            if start is not None and self.has(start):
                is_listed_glob = literal != path and start in self.directories
                if not is_listed_glob or any(self.anchored(path, [base])):
                    return True
        return False

    def in_other_case(self, path: str) -> str | None:
        return self._by_folded.get(path.casefold())

    def is_module(self, path: str) -> bool:
        """Whether a path is the tail of a file's, but for that file's extension."""
        stems = self._by_stem.get(path.rpartition("/")[2], ())
        return any(f"/{stem}".endswith("/" + path.lstrip("./")) for stem in stems)

    def ignored(self, paths: Collection[str]) -> set[str]:
        """Those that an ignore rule covers, as a file or as a directory."""
        asked = [spelling for path in paths for spelling in (path, f"{path}/")]
        if self._repository.git is None:
            return {path.removesuffix("/") for path in asked if self._is_ignored_without_git(path)}
        return {path.removesuffix("/") for path in self._repository.ignored(asked)}

    def selective(self, directories: Collection[str]) -> set[str]:
        """Those in which not every new name is ignored, so that being ignored says something."""
        probes = {f"{directory}/{_ANY_NAME}".lstrip("/"): directory for directory in directories}
        return set(directories) - {probes[probe] for probe in self.ignored(probes)}

    @cached_property
    def package_names(self) -> frozenset[str]:
        """The project's own name and its dependencies', which may look like `chart.js`."""
        try:
            manifest = FAMILIES["npm"].parse(self._repository.text("package.json"))
        except Unreadable:
            return frozenset()
        return manifest.dependencies | {manifest.package}

    def _is_ignored_without_git(self, path: str) -> bool:
        return any(
            self._ignore_file(directory).match(path.removeprefix(directory).lstrip("/"))
            for directory in lineage(parent(path.removesuffix("/")))
        )

    def _ignore_file(self, directory: str) -> Globs:
        if directory not in self._ignore_files:
            self._ignore_files[directory] = Globs([])
            if (path := f"{directory}/.gitignore".lstrip("/")) in self.files:
                with suppress(Refusal, Unreadable):
                    self._ignore_files[directory] = Globs(split_lines(self._repository.text(path)))
        return self._ignore_files[directory]

    @cached_property
    def _by_folded(self) -> dict[str, str]:
        return {path.casefold(): path for path in sorted((*self.files, *self.directories))}

    @cached_property
    def _by_stem(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path in self.files:
            stem, _, extension = path.rpartition(".")
            if "/" not in extension:
                found[stem.rpartition("/")[2]].append(stem)
        return found

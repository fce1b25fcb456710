"""What the working tree holds now, by exact case on every platform."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cache, cached_property

from checks.core.errors import Unreadable
from checks.references.extract.words import has_extension
from checks.references.index import PathIndex, joined, literal_part
from checks.references.resolve.manifests import FAMILIES
from checks.sources.repository import Repository

_ANY_NAME = "ctxscope-any-name"


class WorkingTree(PathIndex):
    """The index of the paths that exist now. Get it through `repository.derived`."""

    def __init__(self, repository: Repository) -> None:
        listing = repository.listing
        super().__init__(listing.tracked | listing.untracked, listing.directories)
        self._repository = repository
        self._real_directory = cache(self._follow_links)

    def has(self, path: str) -> bool:
        """Whether a path exists, or lies in a submodule or beyond a link, where we cannot tell."""
        if not path or path in self:
            return True
        if not self._link_targets:
            return False
        directory, _, name = path.rpartition("/")
        real = self._real_directory(directory)
        return real is None or (real != directory and f"{real}/{name}".lstrip("/") in self)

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
        asked = [*paths, *(f"{path}/" for path in paths if not has_extension(path))]
        return {path.removesuffix("/") for path in self._repository.ignored(asked)}

    def with_ignore_rules(self, directories: Collection[str]) -> set[str]:
        """The root and those with ignore rules of their own, unless they ignore every name."""
        ruled = {at for at in directories if not at or f"{at}/.gitignore" in self.files}
        probes = {f"{directory}/{_ANY_NAME}".lstrip("/"): directory for directory in ruled}
        return ruled - {probes[probe] for probe in self.ignored(probes)}

    @cached_property
    def package_names(self) -> frozenset[str]:
        """The project's own name and its dependencies', which may look like `chart.js`."""
        try:
            manifest = FAMILIES["npm"].parse(self._repository.text("package.json"))
        except Unreadable:
            return frozenset()
        return manifest.dependencies | {manifest.package}

    def _follow_links(self, directory: str) -> str | None:
        """A directory's real path. None inside a submodule or outside the repository."""
        real: str | None = ""
        for name in directory.split("/"):
            step = f"{real}/{name}".lstrip("/")
            if (real := self._link_targets.get(step, step)) is None:
                break
        return real

    @cached_property
    def _link_targets(self) -> dict[str, str | None]:
        """Where each link leads, and None for what the listing cannot see into."""
        repository = self._repository
        targets: dict[str, str | None] = dict.fromkeys(repository.listing.submodules)
        targets |= dict.fromkeys(repository.client_state.paths)
        for link in repository.listing.symlinks:
            real = repository.followed(link)
            targets[link] = "" if real == "." else real if real in self else None
        return targets

    @cached_property
    def _by_folded(self) -> dict[str, str]:
        return {path.casefold(): path for path in sorted((*self.files, *self.directories))}

    @cached_property
    def _by_stem(self) -> dict[str, list[str]]:
        stems = defaultdict(list)
        for path in self.files:
            stem, _, extension = path.rpartition(".")
            if "/" not in extension:
                stems[stem.rpartition("/")[2]].append(stem)
        return stems

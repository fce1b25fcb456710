"""Files and directories as the client reads them, and the words for where and when they load."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from checks.clients.claude.frontmatter import Frontmatter, read_frontmatter
from checks.sources.files import decoded, read_bytes
from checks.sources.repository import Repository

Scope = Literal["managed", "user", "ancestor", "project", "local", "plugin"]
Loads = Literal["start", "on_demand", "never"]


@dataclass(frozen=True)
class FileContent:
    """A file read as UTF-8, which is the only way that the client reads one."""

    frontmatter: Frontmatter = field(repr=False)
    size: int = 0
    """In bytes."""
    garbled_line: int | None = None
    """For a file that is not UTF-8, the first line that comes out wrong."""
    is_noise: bool = False
    """Whether even its ASCII comes out wrong, as that of UTF-16 does."""

    def line(self, number: int) -> str:
        """A line of the body, by its number in the file."""
        index = number - self.frontmatter.body_line
        return "".join(self.frontmatter.body.split("\n", index + 1)[index : index + 1])


NO_CONTENT = FileContent(Frontmatter(""))


def read_content(path: Path) -> FileContent:
    """Raises `Unreadable`."""
    data = read_bytes(path)
    meant = decoded(data)
    is_noise = meant.is_binary or meant.codec != "utf-8"
    sent = read_frontmatter(data.decode("utf-8", "replace"))
    return FileContent(sent, len(data), 1 if is_noise else meant.lost_line, is_noise)


def real_path(path: Path) -> Path:
    return Path(os.path.realpath(path))


def names_in(directory: Path) -> list[str]:
    """Sorted, and empty for a directory that is absent or closed."""
    try:
        return sorted(os.listdir(directory))
    except (OSError, ValueError):
        return []


def files_under(repository: Repository, directory: Path) -> Iterator[Path]:
    """Every file at any depth, hidden or ignored, through links but never round a loop."""
    seen: set[Path] = set()
    pending = [directory] if os.path.isdir(directory) else []
    while pending:
        path = pending.pop()
        if os.path.isfile(path) and repository.sees(path):
            yield path
        elif os.path.isdir(path) and (real := real_path(path)) not in seen:
            seen.add(real)
            repository.progress("Reading directories", len(seen), None)
            pending += [path / name for name in reversed(names_in(path))]


def scope_of(repository: Repository, directory: Path) -> Scope:
    return "project" if directory.is_relative_to(repository.root) else "ancestor"


def context_directories(repository: Repository) -> list[Path]:
    """The repository's directories that hold an instruction file or a `.claude`, outermost first.

    They are probed on disk, since such files are often ignored by git. Directories that are
    ignored whole are left out. Call it through `repository.derived`.
    """
    root = str(repository.root)
    directories = repository.listing.directories
    names = ("CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", ".claude")
    found = []
    for done, directory in enumerate(("", *directories)):
        if done % 2000 == 0:
            repository.progress("Finding instruction files", done, len(directories))
        is_config = directory.rpartition("/")[2] == ".claude"
        if not is_config and any(
            os.access(f"{root}/{directory}/{name}", os.F_OK) for name in names
        ):
            found.append(repository.root / directory)
    return sorted(found)

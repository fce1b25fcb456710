"""The directory that holds history and proposals."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from checks.core.errors import Unreadable
from checks.drift.rulebook import state_dir_in_tree
from checks.sources.repository import Repository

FORMAT_VERSION = 1
"""Of run files, monthly files and proposals. A file that states none has version 1."""
LOCK_WAIT_SECONDS = 30.0
_LOCK_POLL_SECONDS = 0.05


class State:
    """Raises `Unreadable` where there is no such directory, or a link leads away from it."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self.display = repository.display
        if relative := state_dir_in_tree(repository):
            boundary, base = repository.root, repository.root / relative
        elif repository.git is not None:
            boundary = Path(repository.git.text("rev-parse", "--absolute-git-dir")).resolve()
            base = boundary / "drift-audit"
        else:
            raise Unreadable("outside git there is nowhere to keep it: set drift.state_dir")
        self.boundary = boundary
        """No link may lead a write out of this directory."""
        self.runs = base / "audit-history"
        self.proposals = base / "proposals"
        for directory in (self.runs, self.proposals):
            if not Path(os.path.realpath(directory)).is_relative_to(boundary):
                raise Unreadable(f"{self.display(directory)} leads outside the repository")

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keeps other writers out. The system lets go of the lock if this process is killed."""
        self.runs.mkdir(parents=True, exist_ok=True)
        if sys.platform == "win32":
            descriptor = os.open(self.runs / ".lock", os.O_CREAT | os.O_RDWR)
        else:
            descriptor = os.open(self.runs, os.O_RDONLY)
        try:
            deadline = time.monotonic() + LOCK_WAIT_SECONDS
            while not _try_lock(descriptor):
                if time.monotonic() > deadline:
                    raise Unreadable(f"another process is still writing {self.display(self.runs)}")
                self._repository.progress("Waiting for another writer", 0, None)
                time.sleep(_LOCK_POLL_SECONDS)
            yield
        finally:
            os.close(descriptor)


def _try_lock(descriptor: int) -> bool:
    # Some network file systems cannot lock. Even there, no run is written over another.
    with suppress(OSError):
        try:
            if sys.platform == "win32":
                import msvcrt

                msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
            else:
                import fcntl

                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError):
            return False
    return True

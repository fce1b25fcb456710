"""Writes one file whole or not at all, so that a killed process leaves nothing half written."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


def replace_file(path: Path, data: bytes) -> None:
    """Creates the file or replaces it, keeping its permissions. Raises `OSError`.

    A symlink at `path` is replaced, never followed. The directory must exist.
    """
    with _draft_beside(path, data) as draft:
        os.replace(draft, path)


def create_file(path: Path, data: bytes) -> None:
    """Raises `FileExistsError` if anything has that name, even when two processes race for it."""
    with _draft_beside(path, data) as draft:
        try:
            os.link(draft, path)
        except FileExistsError:
            raise
        except OSError:
            # This file system has no hard links: claim the name, then fill it.
            path.touch(exist_ok=False)
            os.replace(draft, path)


@contextmanager
def _draft_beside(path: Path, data: bytes) -> Iterator[Path]:
    draft = path.with_name(f".ctxscope-{os.urandom(8).hex()}.tmp")
    try:
        with draft.open("xb") as file:
            if path.is_file() and not path.is_symlink():
                shutil.copymode(path, draft)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        yield draft
    finally:
        with suppress(OSError):
            draft.unlink()

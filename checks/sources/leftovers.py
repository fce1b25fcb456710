"""What a run has started or put on disk, so that a signal which ends the run leaves none of it."""

import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import TypeVar

from checks.core.errors import Refusal

Resource = TypeVar("Resource")

_pending: list[Callable[[], None]] = []
_making = threading.Lock()
_ended = threading.Event()


@contextmanager
def held(make: Callable[[], Resource], clean_up: Callable[[Resource], None]) -> Iterator[Resource]:
    """Makes a resource, and cleans it up after the block. `end_all` may do so too, and sooner."""
    with _making:
        if _ended.is_set():
            raise Refusal("The process is ending.")
        resource = make()
        _pending.append(entry := partial(clean_up, resource))
    try:
        yield resource
    finally:
        entry()
        _pending.remove(entry)


def end_all() -> bool:
    """Cleans everything up for good. False if a resource is being made: then call it again."""
    if not _making.acquire(blocking=False):
        return False
    _ended.set()
    _making.release()
    # The newest goes first, so a child has ended before the directory that it writes to goes.
    for clean_up in _pending[::-1]:
        clean_up()
    return True


@contextmanager
def scratch_directory() -> Iterator[str]:
    make = partial(tempfile.TemporaryDirectory, prefix="ctxscope-", ignore_cleanup_errors=True)
    with held(make, lambda directory: directory.cleanup()) as directory:
        yield directory.name

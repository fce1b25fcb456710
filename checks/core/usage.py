"""Words advice on what to run in the terms of whoever asked: flags, or tools and arguments."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_translation: ContextVar[Callable[[str], str]] = ContextVar("translation", default=str)


def usage(text: str) -> str:
    """Our own words, which name commands and flags as the command line has them.

    Keep repository text outside, because a flag in it is the user's and must stay as it is.
    """
    return _translation.get()(text)


@contextmanager
def translated_by(translate: Callable[[str], str]) -> Iterator[None]:
    """Applies to `usage` in this task and its threads, so calls that run at once do not mix."""
    token = _translation.set(translate)
    try:
        yield
    finally:
        _translation.reset(token)

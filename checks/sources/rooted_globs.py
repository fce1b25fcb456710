"""Globs that start at the root, as in a shell: `*.md` is only the root's Markdown."""

from collections.abc import Iterable

from checks.core.errors import Unreadable
from checks.core.text import excerpt


def matching(pattern: str, paths: Iterable[str]) -> list[str]:
    """Raises `Unreadable` for braces that expand without bound."""
    from wcmatch import glob  # Slow to import, and most repositories configure no glob.

    flags = glob.GLOBSTAR | glob.BRACE | glob.DOTGLOB | glob.FORCEUNIX
    try:
        matcher = glob.compile(pattern, flags=flags)
    except Exception as error:  # The library keeps its exception for this private.
        raise Unreadable(f"the glob '{excerpt(pattern)}' cannot be used: {error}") from error
    return sorted(filter(matcher.match, paths))

"""Path patterns in configuration, which follow the rules of `.gitignore`."""

from collections.abc import Callable, Iterable

from checks.core.errors import Refusal


class Globs:
    """Raises `Refusal` for a malformed pattern."""

    def __init__(self, patterns: Iterable[str]) -> None:
        self._match: Callable[[str], bool] | None = None
        if lines := list(patterns):
            from pathspec import GitIgnoreSpec  # Slow to import, and most runs have no pattern.

            try:
                self._match = GitIgnoreSpec.from_lines(lines).match_file
            except ValueError as error:
                raise Refusal(f"A path pattern is malformed: {error}") from error

    def match(self, path: str) -> bool:
        """Whether a root-relative path, or a directory above it, matches."""
        return self._match is not None and self._match(path)

"""Runs a project's own regular expressions, none of which can hold up the audit."""

import math
import re
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from checks.core.errors import Unreadable
from checks.core.text import excerpt

if TYPE_CHECKING:
    import regex

MAX_SECONDS_PER_SEARCH = 1.0
MAX_SECONDS_PER_CHECK = 20.0
MAX_PATTERN_CHARS = 10_000
MAX_REPEATS = 100_000
"""The engine unrolls counted repeats as it compiles, where no timeout reaches."""

_COUNTED_REPEAT = re.compile(r"([)}]?)\s*\{(\d{1,12})(?=[,}])")

_Result = TypeVar("_Result")


class PatternRunner:
    """Compiles the patterns of one check, which share one time limit."""

    def __init__(self) -> None:
        self._seconds_spent = 0.0

    def compile(self, source: str, *, ignore_case: bool = False, within: str = "{}") -> "Pattern":
        """`within` is a pattern of ours with `{}` where the project's goes. Raises `Unreadable`."""
        import regex  # Slow to import, and most repositories bring no pattern.

        if len(source) > MAX_PATTERN_CHARS or _repeats(source) > MAX_REPEATS:
            raise Unreadable(f"the pattern '{excerpt(source, 60)}' is too large")
        flags = regex.IGNORECASE if ignore_case else 0
        try:
            regex.compile(source, flags)  # Alone first, so that an error's position is the user's.
            return Pattern(source, regex.compile(within.replace("{}", source), flags), self)
        except (regex.error, RecursionError, OverflowError, ValueError, KeyError) as error:
            raise Unreadable(f"the pattern '{excerpt(source, 60)}' is invalid: {error}") from error

    def timed(self, search: Callable[[], _Result], source: str, path: str) -> _Result:
        """Raises `Unreadable` if one search ran out of time, or all of them together."""
        started = time.thread_time()
        try:
            result = search()
        except (TimeoutError, MemoryError) as error:
            cause = f"timed out on {path}"
            raise Unreadable(f"the pattern '{excerpt(source, 60)}' {cause}") from error
        self._seconds_spent += time.thread_time() - started
        if self._seconds_spent > MAX_SECONDS_PER_CHECK:
            cause = f"timed out after {MAX_SECONDS_PER_CHECK:g} s in all"
            raise Unreadable(f"the patterns {cause}, at '{excerpt(source, 60)}' on {path}")
        return result


@dataclass(frozen=True)
class Pattern:
    """Both searches raise `Unreadable`, naming `path`, when time is up."""

    _source: str
    _compiled: "regex.Pattern[str]"
    _runner: PatternRunner

    def matches(self, text: str, path: str) -> "list[regex.Match[str]]":
        """Those that are not empty."""
        found = self._compiled.finditer(text, timeout=MAX_SECONDS_PER_SEARCH)
        return self._runner.timed(
            lambda: [match for match in found if match[0]], self._source, path
        )

    def matching_lines(self, lines: Sequence[str], path: str) -> list[int]:
        """Their numbers, from 1."""
        search = partial(self._compiled.search, timeout=MAX_SECONDS_PER_SEARCH)

        def numbers() -> list[int]:
            deadline, found = time.monotonic() + MAX_SECONDS_PER_CHECK, []
            for number, line in enumerate(lines, 1):
                if line and search(line):
                    found.append(number)
                if time.monotonic() > deadline:
                    raise TimeoutError
            return found

        return self._runner.timed(numbers, self._source, path)


def _repeats(source: str) -> int:
    """An upper bound: it takes every repeated group to be inside the next."""
    counts = [(bool(group), max(int(n), 1)) for group, n in _COUNTED_REPEAT.findall(source)]
    of_atoms = sum(count for is_group, count in counts if not is_group)
    return math.prod(count for is_group, count in counts if is_group) * max(of_atoms, 1)

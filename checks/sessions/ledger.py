"""Counts a thread's requests, and charges each for the text that it carried."""

from collections import defaultdict
from typing import Any

from checks.clients.claude.transcripts.records import Record
from checks.sessions.tallies import Side, Tally

_USAGE_KEYS = (
    "input_tokens",
    "cache_creation_input_tokens",
    "cache_read_input_tokens",
    "output_tokens",
)
_OPEN_REPLIES = 64
"""A reply's rows follow each other closely, so only the latest replies can still grow."""


class Seen:
    """A set of the identifiers met in any transcript. It keeps hashes, which save memory."""

    def __init__(self) -> None:
        self._hashes: set[int] = set()

    def is_new(self, identifier: str) -> bool:
        """True once for each identifier, and always where there is none."""
        if not identifier:
            return True
        digest = hash(identifier)
        if digest in self._hashes:
            return False
        self._hashes.add(digest)
        return True


class Ledger:
    """Counts one thread's requests, and how many of them carried each text.

    A text that a fork copied is charged once, but the fork's own requests carry it too.
    """

    def __init__(self, side: Side, seen: Seen) -> None:
        self._side, self._seen = side, seen
        self._requests = 0
        self._in_context: dict[Tally, float] = defaultdict(float)
        self._last_row: tuple[str, Record] | None = None
        self._open: dict[str, list[int]] = {}

    def note_reply(self, identifier: str, usage: Record) -> None:
        """Adds a reply's usage once. Each of its rows repeats it, and an early one may be short."""
        if identifier and (identifier, usage) == self._last_row:
            return
        self._last_row = (identifier, usage)
        counts = [
            n if type(n) is int and n >= 0 else _as_count(n) for n in map(usage.get, _USAGE_KEYS)
        ]
        counted = self._open.get(identifier) if identifier else None
        if counted is None:
            if not self._seen.is_new(identifier):
                return
            self._side.threads += self._requests == 0
            self._side.usage.requests += 1
            self._requests += 1
            if len(self._open) >= _OPEN_REPLIES:
                del self._open[next(iter(self._open))]
            counted = [0, 0, 0, 0]
        elif counts == counted:
            return
        else:
            counts = list(map(max, counts, counted))
        self._open[identifier] = counts
        total = self._side.usage
        total.input += counts[0] - counted[0]
        total.cache_write += counts[1] - counted[1]
        total.cache_read += counts[2] - counted[2]
        total.output += counts[3] - counted[3]

    def charge(self, tally: Tally, chars: float, tokens: float, is_new: bool) -> None:
        """Notes that a text entered the context. Only a new one adds to the tally's size."""
        if is_new:
            tally.calls += 1
            tally.chars += chars
            tally.tokens += tokens
        # `end_context` charges for every request of the thread, so take off the earlier ones.
        tally.carried_tokens -= tokens * self._requests
        self._in_context[tally] += tokens

    def end_context(self) -> None:
        """Settles the carried tokens. Call it at a compaction and at the thread's end."""
        for tally, tokens in self._in_context.items():
            tally.carried_tokens += tokens * self._requests
        self._in_context.clear()


def _as_count(value: Any) -> int:
    """A gateway may leave a count out, or write it as `10.0` or `"10"`."""
    try:
        return max(int(value or 0), 0)
    except (TypeError, ValueError, OverflowError):
        return 0

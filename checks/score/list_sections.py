"""The five list sections. Each earns a base for having entries, and a pool that they share."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from checks.core.text import counted
from checks.score.points import Part, Tally
from checks.score.wording import DIRECTIVES, VERBS, Keywords, is_long


@dataclass(frozen=True, kw_only=True)
class Pool:
    """A section whose entries are judged by their wording."""

    name: str
    base: int
    size: int
    divisor: int
    """The good entries that fill the pool."""
    field: str
    keywords: Keywords | None = None
    factor: float
    """What is left of a weak entry's share."""
    extras: Callable[[Part], Sequence[float]]
    adds_entries_whole: bool = False
    """Whether an entry is subtotalled first, which can change the last bit of the sum."""
    wanted: str

    def flaw(self, entry: Part) -> str | None:
        """Why the entry does not count in full."""
        text = entry[self.field].text
        if not is_long(text):
            return "has fewer than three words"
        if self.keywords and not self.keywords.occur_in(text):
            return f"has no {self.keywords.name}, such as {self.keywords.examples}"
        return None

    def points(self, entries: Sequence[Part]) -> int:
        """What the entries earn above the base. There is no floor."""
        share = self.size / max(len(entries), self.divisor)
        # One addition at a time, in this order: `sum` compensates for rounding and ktext does not.
        total = 0.0
        for entry in entries:
            earned = share * self.factor if self.flaw(entry) else share
            running = earned if self.adds_entries_whole else total + earned
            for extra in self.extras(entry):
                running += extra
            total = total + running if self.adds_entries_whole else running
        return min(_rounded(total), self.size)


def is_unmitigated(entry: Part) -> bool:
    return entry["severity"].text == "high" and not entry["mitigation"].text


def _if_present(points: float, *parts: Part) -> float:
    return points if any(part.text for part in parts) else 0.0


POOLS = (
    Pool(
        name="constraints",
        base=8,
        size=12,
        divisor=3,
        field="content",
        keywords=DIRECTIVES,
        factor=0.3,
        extras=lambda entry: [_if_present(0.5, entry["why"])],
        wanted="saying what must or must never happen, and why",
    ),
    Pool(
        name="decisions",
        base=5,
        size=10,
        divisor=3,
        field="rationale",
        factor=0.4,
        extras=lambda entry: [_if_present(0.3, entry["status"]), _if_present(0.2, entry["date"])],
        adds_entries_whole=True,
        wanted="with a rationale, a status and a date",
    ),
    Pool(
        name="conventions",
        base=5,
        size=10,
        divisor=3,
        field="rule",
        keywords=VERBS,
        factor=0.4,
        extras=lambda entry: [_if_present(0.5, entry["why"], entry["reference"])],
        wanted="saying what to use, run or write, and why",
    ),
    Pool(
        name="risks",
        base=4,
        size=6,
        divisor=2,
        field="content",
        factor=0.3,
        extras=lambda e: [-0.5 if is_unmitigated(e) else _if_present(0.5, e["mitigation"])],
        wanted="saying what can go wrong, with a severity and a mitigation",
    ),
)

_DEPENDENCIES_BASE = _DEPENDENCIES_POOL = 5
_DEPENDENCIES_TO_FILL = 3


def score_pool(pool: Pool, document: Part) -> Tally:
    tally, section = Tally(pool.name, pool.base + pool.size), document[pool.name]
    entries = section.items
    if not entries:
        tally.miss(section, f"add {pool.divisor} entries {pool.wanted}")
        return tally
    for entry in entries:
        text = entry[pool.field]
        if flaw := pool.flaw(entry):
            tally.fix(entry, f"the {pool.field} {text.quoted} {flaw}")
        if is_unmitigated(entry):
            tally.fix(entry, f"add a mitigation for the high risk {text.quoted}")
    good = sum(not pool.flaw(entry) for entry in entries)
    with_extras = sum(max(pool.extras(entry)) > 0 for entry in entries)
    tally.earn(pool.base, f"for having {_entries(len(entries))}")
    tally.earn(pool.points(entries), f"for {good:,} well worded and {with_extras:,} with extras")
    tally.steps = _steps(pool, entries, len(entries) - good)
    return tally


def score_dependencies(document: Part) -> Tally:
    section = document["dependencies"]
    tally = Tally(section.target, _DEPENDENCIES_BASE + _DEPENDENCIES_POOL)
    entries, wanted = section.items, "with a name, a url and a why"
    if not entries:
        tally.miss(section, f"add {_DEPENDENCIES_TO_FILL} entries {wanted}")
        return tally
    for entry in entries:
        if not entry["why"].text:
            tally.fix(entry, f"say why the project needs {entry['name'].quoted}")
    urls, reasons = (sum(bool(entry[key].text) for entry in entries) for key in ("url", "why"))
    points = min(_rounded(len(entries) + (urls + reasons) / 2), _DEPENDENCIES_POOL)
    tally.earn(_DEPENDENCIES_BASE, f"for having {_entries(len(entries))}")
    tally.earn(points, f"for the entries, {urls:,} with a url and {reasons:,} with a why")
    if (lacking := _DEPENDENCIES_TO_FILL - len(entries)) > 0:
        tally.steps.append(f"add {_entries(lacking, 'more ')} {wanted}")
    for key, present in (("url", urls), ("why", reasons)):
        if present < len(entries):
            tally.steps.append(f"give {_entries(len(entries) - present)} a {key}")
    return tally


def _steps(pool: Pool, entries: Sequence[Part], weak: int) -> list[str]:
    steps = []
    if (lacking := pool.divisor - len(entries)) > 0:
        steps.append(f"add {_entries(lacking, 'more ')} {pool.wanted}")
    if weak:
        step = f"reword the {pool.field} of {_entries(weak)} to three or more words"
        if pool.keywords:
            step += f" with a {pool.keywords.name} such as {pool.keywords.examples}"
        steps.append(step)
    if unmitigated := sum(map(is_unmitigated, entries)):
        steps.append(f"add a mitigation to {counted(unmitigated, 'high risk')}")
    return steps


def _entries(count: int, adjective: str = "") -> str:
    return counted(count, f"{adjective}entry", f"{adjective}entries")


def _rounded(value: float) -> int:
    """Halves go away from zero. Adding 0.5 first would itself round."""
    fraction, whole = math.modf(value)
    return int(whole) + (fraction >= 0.5) - (fraction <= -0.5)

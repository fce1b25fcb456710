"""The five list sections. Each earns a base for having entries, and a bonus for their quality."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from checks.core.text import counted
from checks.score.points import Part, Points
from checks.score.wording import DIRECTIVES, VERBS, Keywords, is_long


@dataclass(frozen=True, kw_only=True)
class WordedList:
    """How a list section is scored whose entries are judged by their wording."""

    name: str
    base: int
    bonus: int
    divisor: int
    """How many good entries earn the whole bonus."""
    field: str
    keywords: Keywords | None = None
    factor: float
    """What is left of a weak entry's share."""
    extras: Callable[[Part], Sequence[float]]
    adds_entries_whole: bool = False
    """Whether an entry is subtotalled first, which can change the last bit of the sum."""
    wanted: str

    def flaw(self, entry: Part) -> str | None:
        """Why an entry does not count in full, or None if it does."""
        text = entry[self.field].text
        if not is_long(text):
            return "has fewer than three words"
        if self.keywords and not self.keywords.occur_in(text):
            return f"has no {self.keywords.name}, such as {self.keywords.examples}"
        return None

    def points(self, entries: Sequence[Part]) -> int:
        """The bonus that the entries earn above the base. It can be negative."""
        share = self.bonus / max(len(entries), self.divisor)
        # One addition at a time, in this order: `sum` compensates for rounding and ktext does not.
        total = 0.0
        for entry in entries:
            earned = share * self.factor if self.flaw(entry) else share
            running = earned if self.adds_entries_whole else total + earned
            for extra in self.extras(entry):
                running += extra
            total = total + running if self.adds_entries_whole else running
        return min(_rounded(total), self.bonus)


def is_unmitigated(entry: Part) -> bool:
    return entry["severity"].text == "high" and not entry["mitigation"].text


def _if_present(points: float, *parts: Part) -> float:
    return points if any(part.text for part in parts) else 0.0


WORDED_LISTS = (
    WordedList(
        name="constraints",
        base=8,
        bonus=12,
        divisor=3,
        field="content",
        keywords=DIRECTIVES,
        factor=0.3,
        extras=lambda entry: [_if_present(0.5, entry["why"])],
        wanted="saying what must or must never happen, and why",
    ),
    WordedList(
        name="decisions",
        base=5,
        bonus=10,
        divisor=3,
        field="rationale",
        factor=0.4,
        extras=lambda entry: [_if_present(0.3, entry["status"]), _if_present(0.2, entry["date"])],
        adds_entries_whole=True,
        wanted="with a rationale, a status and a date",
    ),
    WordedList(
        name="conventions",
        base=5,
        bonus=10,
        divisor=3,
        field="rule",
        keywords=VERBS,
        factor=0.4,
        extras=lambda entry: [_if_present(0.5, entry["why"], entry["reference"])],
        wanted="saying what to use, run or write, and why",
    ),
    WordedList(
        name="risks",
        base=4,
        bonus=6,
        divisor=2,
        field="content",
        factor=0.3,
        extras=lambda e: [-0.5 if is_unmitigated(e) else _if_present(0.5, e["mitigation"])],
        wanted="saying what can go wrong, with a severity and a mitigation",
    ),
)

_DEPENDENCIES_BASE = _DEPENDENCIES_BONUS = 5
_DEPENDENCIES_TO_FILL = 3


def score_list(worded: WordedList, document: Part) -> Points:
    """Scores one of the `WORDED_LISTS`."""
    points, section = Points(worded.name, worded.base + worded.bonus), document[worded.name]
    entries = section.items
    if not entries:
        points.miss(section, f"add {worded.divisor} entries {worded.wanted}")
        return points
    for entry in entries:
        text = entry[worded.field]
        if flaw := worded.flaw(entry):
            points.fix(entry, f"the {worded.field} {text.quoted} {flaw}")
        if is_unmitigated(entry):
            points.fix(entry, f"add a mitigation for the high risk {text.quoted}")
    good = sum(not worded.flaw(entry) for entry in entries)
    with_extras = sum(max(worded.extras(entry)) > 0 for entry in entries)
    points.earn(worded.base, f"for having {_entries(len(entries))}")
    points.earn(worded.points(entries), f"for {good:,} well worded and {with_extras:,} with extras")
    points.steps = _steps(worded, entries, len(entries) - good)
    return points


def score_dependencies(document: Part) -> Points:
    """Scores the dependencies, which earn their bonus by having a url and a why."""
    section = document["dependencies"]
    points = Points(section.target, _DEPENDENCIES_BASE + _DEPENDENCIES_BONUS)
    entries, wanted = section.items, "with a name, a url and a why"
    if not entries:
        points.miss(section, f"add {_DEPENDENCIES_TO_FILL} entries {wanted}")
        return points
    for entry in entries:
        if not entry["why"].text:
            points.fix(entry, f"say why the project needs {entry['name'].quoted}")
    urls, reasons = (sum(bool(entry[key].text) for entry in entries) for key in ("url", "why"))
    bonus = min(_rounded(len(entries) + (urls + reasons) / 2), _DEPENDENCIES_BONUS)
    points.earn(_DEPENDENCIES_BASE, f"for having {_entries(len(entries))}")
    points.earn(bonus, f"for the entries, {urls:,} with a url and {reasons:,} with a why")
    if (lacking := _DEPENDENCIES_TO_FILL - len(entries)) > 0:
        points.steps.append(f"add {_entries(lacking, 'more ')} {wanted}")
    for key, given in (("url", urls), ("why", reasons)):
        if given < len(entries):
            points.steps.append(f"give {_entries(len(entries) - given)} a {key}")
    return points


def _steps(worded: WordedList, entries: Sequence[Part], weak: int) -> list[str]:
    steps = []
    if (lacking := worded.divisor - len(entries)) > 0:
        steps.append(f"add {_entries(lacking, 'more ')} {worded.wanted}")
    if weak:
        step = f"reword the {worded.field} of {_entries(weak)} to three or more words"
        if worded.keywords:
            step += f" with a {worded.keywords.name} such as {worded.keywords.examples}"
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

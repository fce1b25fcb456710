"""The project's known typos or, if it lists none, doubled words."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from checks.core.config.drift import TypoPattern
from checks.core.errors import Unreadable
from checks.core.text import excerpt
from checks.drift.checkout import (
    MASK,
    Checkout,
    is_markdown,
    is_sample,
    is_self_description,
    is_yaml,
)
from checks.drift.doubled_words import doubled_words, is_joined
from checks.drift.outcomes import NotApplicable, Outcomes
from checks.drift.patterns import Pattern, PatternRunner
from checks.drift.report import DriftFinding, Edit
from checks.drift.rules import TYPOS
from checks.sources.files import split_lines

if TYPE_CHECKING:
    import regex

_LIKELY = re.compile(r"Likely '(.+?)'(?!\w)")


def check(checkout: Checkout) -> Outcomes:
    entries = checkout.rulebook.patterns()
    runner = PatternRunner()
    patterns = [(entry, runner.compile(entry.regex)) for entry in entries]
    paths = [
        path
        for path in checkout.files
        if (is_markdown(path) or is_yaml(path))
        and not (is_sample(path) or is_self_description(path))
    ]
    if not paths:
        raise NotApplicable("there is no Markdown or YAML")
    for path, text in checkout.texts(paths, "Looking for typos"):
        found = _listed(checkout, path, text, patterns) if patterns else _doubled(checkout, path)
        yield from (finding for finding in found if checkout.repository.may_quote(path))


def _doubled(checkout: Checkout, path: str) -> Iterator[DriftFinding]:
    for number, text in doubled_words(checkout, path):
        words = excerpt(text)
        message = f"Doubled word: '{words}'."
        yield DriftFinding.of(TYPOS, path, number, message, target=words, fix="Delete one.")


def _listed(
    checkout: Checkout, path: str, text: str, patterns: list[tuple[TypoPattern, Pattern]]
) -> Iterator[DriftFinding]:
    lines = split_lines(text)
    prose = lines if is_yaml(path) else None
    for entry, pattern in patterns:
        # The raw line is tried first, so that a file without a candidate is never parsed.
        for number in pattern.candidate_lines(text, path):
            prose = checkout.prose(path) if prose is None else prose
            line = prose[number - 1] if number <= len(prose) else ""
            for match in pattern.matches(line, path):
                if _is_excepted(entry, match[0]) or is_joined(line, *match.span()):
                    continue
                if not match[0].strip(MASK + " "):
                    continue
                seen = lines[number - 1]
                words = excerpt(seen[match.start() : match.end()])
                new = _correction(entry, match)
                edit = None if new is None else Edit(number, seen, *match.span(), new)
                yield DriftFinding.of(
                    TYPOS,
                    path,
                    number,
                    f"'{words}' matches the typo pattern {excerpt(str(entry.id or entry.regex))}.",
                    target=words,
                    fix=excerpt(
                        entry.suggest or (f"Write '{new}'." if new else "Correct it."), 200
                    ),
                    edits=(edit,) if edit and _is_final(edit, path, patterns) else (),
                )


def _is_excepted(entry: TypoPattern, matched: str) -> bool:
    words = matched.casefold().split()
    return any(words == exception.casefold().split() for exception in entry.exceptions)


def _correction(entry: TypoPattern, match: "regex.Match[str]") -> str | None:
    if MASK in match[0]:
        return None
    if entry.replace is None:
        likely = _LIKELY.match(entry.suggest)
        return likely[1] if likely else None
    import regex

    try:
        return match.expand(entry.replace)
    except (regex.error, IndexError) as error:
        raise Unreadable(
            f"the replacement '{excerpt(entry.replace)}' is invalid: {error}"
        ) from error


def _is_final(edit: Edit, path: str, patterns: list[tuple[TypoPattern, Pattern]]) -> bool:
    """Whether no pattern matches what the edit writes, so that a second run changes nothing."""
    line = edit.seen[: edit.start] + edit.new + edit.seen[edit.end :]
    end = edit.start + len(edit.new)
    matches = (match for _, pattern in patterns for match in pattern.matches(line, path))
    return "\n" not in edit.new and not any(
        m.start() < end and m.end() > edit.start for m in matches
    )

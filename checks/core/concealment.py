"""Hides a secret that a finding quotes from its line, without the name that gives it away."""

from collections.abc import Callable, Sequence
from functools import cache

from checks.core.policy import AnyFinding
from checks.core.redaction import REDACTED, redact, unmarked
from checks.core.secrets import find_secrets, looks_generated

_QUOTING_KEYS = ("target", "message", "evidence", "fix")
_SHORTEST_PART = 8
_MAX_SECRETS_PER_LINE = 50


def concealed(
    findings: Sequence[AnyFinding], lines_of: Callable[[str], Sequence[str]]
) -> list[AnyFinding]:
    """The findings without secrets. Their fingerprints must have been made already."""

    @cache
    def secrets_at(path: str, number: int) -> list[str]:
        line = "".join(lines_of(path)[number - 1 : number])
        values = (line[found.start : found.end] for found in find_secrets(line))
        # A password such as `postgres` is also a word, which the finding may need.
        return list(filter(looks_generated, values))[:_MAX_SECRETS_PER_LINE]

    def without_secrets(finding: AnyFinding) -> AnyFinding:
        values = secrets_at(finding.path, finding.line) if finding.line else []
        target = unmarked(finding.target or "").removesuffix("…")
        if len(target) >= _SHORTEST_PART and any(target in value for value in values):
            values = [*values, target]
        texts = ((key, text) for key in _QUOTING_KEYS if (text := getattr(finding, key)))
        update = {key: safe for key, text in texts if (safe := _without(values, text)) != text}
        return finding.updated(**update) if update else finding

    return list(map(without_secrets, findings))


def _without(values: Sequence[str], text: str) -> str:
    text = redact(text)
    for value in values:
        text = text.replace(value, REDACTED)
    return text

"""Decides which findings a repository has asked not to see."""

import re
from collections.abc import Callable, Sequence

from checks.core.config import Ignore
from checks.core.globs import Globs
from checks.core.report import Finding

_MARKER = re.compile(r"(?:<!--|#|//)[ \t]*ctxscope-ignore:[ \t]*((?:\w+(?:-\w+)*[ \t,]*)+)")
_BEFORE_OWN_LINE_MARKER = " \t>-*+"


class Suppression:
    """The configuration's `ignore` entries, and markers in the files themselves."""

    def __init__(self, ignore: Ignore, lines_of: Callable[[str], Sequence[str]]) -> None:
        self._rules = frozenset(ignore.rules)
        self._paths = Globs(ignore.paths)
        self._per_path = [(Globs([glob]), rules) for glob, rules in ignore.per_path.items()]
        self._lines_of = lines_of

    def hides(self, finding: Finding) -> bool:
        return (
            finding.rule in self._rules
            or self._paths.match(finding.path)
            or any(finding.rule in rules and at.match(finding.path) for at, rules in self._per_path)
            or self._is_marked(finding)
        )

    def _is_marked(self, finding: Finding) -> bool:
        if finding.line is None:
            return False
        nearby = self._lines_of(finding.path)[max(finding.line - 2, 0) : finding.line]
        for number, text in enumerate(nearby, max(finding.line - 1, 1)):
            for marker in _MARKER.finditer(text):
                # A marker that follows text belongs to that text, not to the next line too.
                stands_alone = not text[: marker.start()].strip(_BEFORE_OWN_LINE_MARKER)
                named = finding.rule in re.split(r"[\s,]+", marker[1])
                if named and (number == finding.line or stands_alone):
                    return True
        return False

"""Keeps track of the files that are not UTF-8, so that no finding rests on a lost character."""

from checks.core.report import Finding, NotMeasured
from checks.sources.files import LOST, decoded, split_lines


class Misread:
    """The files that lost characters when they were decoded."""

    def __init__(self) -> None:
        self._lines: dict[str, list[str]] = {}
        self._gaps: list[NotMeasured] = []

    def __contains__(self, path: str) -> bool:
        return path in self._lines

    def decode(self, path: str, data: bytes) -> str:
        """A file's text with LF line ends. Raises `Unreadable` for binary data."""
        result = decoded(data)
        text = result.as_text()
        if result.lost_line and path not in self:
            self._lines[path] = split_lines(text)
            reason = (
                f"line {result.lost_line}: its encoding is not UTF-8, so what depends on "
                "characters outside ASCII was not checked"
            )
            self._gaps.append(NotMeasured(what=path, reason=reason))
        return text

    def new_gaps(self) -> list[NotMeasured]:
        """One for each such file that was read since the last call."""
        gaps, self._gaps = self._gaps, []
        return gaps

    def spoils(self, finding: Finding) -> bool:
        """Whether a finding's target, as the author wrote it, may have lost a character."""
        lines, target = self._lines.get(finding.path), finding.target
        if not (lines and target and finding.line):
            return False
        line = "".join(lines[finding.line - 1 : finding.line])
        is_cut = f"{LOST}{target}" in line or f"{target}{LOST}" in line
        return is_cut or LOST in target or (LOST in line and not target.isascii())

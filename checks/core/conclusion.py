"""The last step of every audit: suppress, order and fingerprint what it found."""

from collections import Counter
from collections.abc import Iterable
from hashlib import sha256
from pathlib import PureWindowsPath
from typing import TypeVar

from checks.core.report import Finding, Report
from checks.core.suppression import Suppression

AnyFinding = TypeVar("AnyFinding", bound=Finding)
AnyReport = TypeVar("AnyReport", bound=Report)


def conclude(report: AnyReport, root: str, suppression: Suppression) -> AnyReport:
    found = _settled(report.findings)
    shown = [finding for finding in found if not suppression.hides(finding)]
    return report.model_copy(
        update={
            "root": root,
            "outcome": "findings" if shown else "clean",
            "findings": shown,
            "not_measured": list(dict.fromkeys(report.not_measured)),
            "suppressed": report.suppressed + len(found) - len(shown),
        }
    )


def is_outside(path: str) -> bool:
    """Whether a path, as reports spell it, lies outside the repository."""
    return path.startswith(("~/", "/")) or PureWindowsPath(path[:3]).is_absolute()


def _settled(findings: Iterable[AnyFinding]) -> list[AnyFinding]:
    seen: Counter[tuple[str, ...]] = Counter()
    settled = []
    for finding in sorted(findings, key=_order):
        # No line number, so that an edit above a finding does not make it a new one.
        identity = (finding.rule, finding.path, finding.target or "")
        seen[identity] += 1
        update = {
            "fingerprint": finding.fingerprint or _digest(*identity, str(seen[identity])),
            "gates": finding.gates and not is_outside(finding.path),
        }
        settled.append(finding.model_copy(update=update))
    return settled


def _order(finding: Finding) -> tuple[bool, str, str, int]:
    # The sort is stable: findings on one line keep the order in which the audit met them.
    return (not finding.gates, finding.severity, finding.path, finding.line or 0)


def _digest(*parts: str) -> str:
    return "sha256:" + sha256("\n".join(parts).encode("utf-8", "backslashreplace")).hexdigest()

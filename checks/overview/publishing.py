"""Takes out of a report what would tell others about the machine that it was made on."""

import re
from typing import Any

from checks.core.policy import is_personal
from checks.core.report import NotMeasured, Report
from checks.core.text import counted
from checks.overview.report import OverviewReport
from checks.sources.repository import Repository
from checks.sources.repository_only import RepositoryOnly

_PROSE_KEYS = frozenset({"evidence", "fix", "message", "reason", "summary", "what"})


def without_personal_files(report: Report, repository: Repository) -> Report:
    """The report without the advice and gaps that concern files which other clones lack."""
    own = RepositoryOnly(repository)
    findings = [
        finding
        for finding in report.findings
        if finding.gates or not (is_personal(finding) or own.is_personal(finding.path))
    ]
    gaps = [gap for gap in report.not_measured if not own.is_personal(gap.what)]
    if left_out := len(report.findings) - len(findings):
        what = f"{counted(left_out, 'finding')} about this machine"
        gaps.append(NotMeasured(what=what, reason="this format is made to be published"))
    return report.updated(findings=findings, not_measured=gaps)


def without_machine_paths(report: OverviewReport, repository: Repository) -> OverviewReport:
    """An error from git, or an import that leads upwards, can spell out where the clone lies."""
    above = enumerate(repository.root.parents[:-2], 1)  # `/` and `/home` give nothing away.
    places = {parent: "/".join([".."] * depth) for depth, parent in above}
    places |= {repository.environment.home: "~", repository.root: "."}
    names = {path.as_posix(): name for path, name in places.items() if path.name}
    if not names:
        return report
    longest_first = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    pattern = re.compile(rf"(?<![\w./~-])(?:{longest_first})(?![\w-]|\.\w)")

    def cleaned(row: Any) -> Any:
        texts = ((key, text) for key, text in row if key in _PROSE_KEYS and text)
        return row.updated(**{k: pattern.sub(lambda at: names[at[0]], t) for k, t in texts})

    lists = ("findings", "not_measured", "actions", "audits")
    update = {k: list(map(cleaned, getattr(report, k))) for k in lists}
    return report.updated(**update, reason=cleaned(report).reason)

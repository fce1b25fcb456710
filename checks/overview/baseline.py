"""The findings that a repository has accepted for now, so that only new ones gate."""

import json
import os
from collections import Counter
from collections.abc import Container, Iterable, Sequence
from typing import Any

from pydantic import ConfigDict, ValidationError

from checks.core.config import BASELINE_FILE
from checks.core.errors import Refusal, Unreadable
from checks.core.report import Model
from checks.core.text import safe_line
from checks.overview.report import BaselineUse, OverviewFinding
from checks.sources.files import decode, read_bytes
from checks.sources.json import parse_json
from checks.sources.repository import Repository
from checks.sources.writing import replace_file

VERSION = 1
MAX_BASELINE_BYTES = 64 * 1024 * 1024

_REMEDY = "Restore it from git, or delete it and run 'ctxscope check --write-baseline'."


class Entry(Model):
    """Only the fingerprint is matched. The rest tells a reviewer what is being accepted."""

    # A later release may add keys without changing the version.
    model_config = ConfigDict(extra="ignore")

    audit: str
    rule: str
    path: str
    target: str | None = None
    fingerprint: str

    @classmethod
    def of(cls, finding: OverviewFinding) -> "Entry":
        target = finding.target and safe_line(finding.target)
        return cls.model_validate(dict(finding, path=safe_line(finding.path), target=target))


def read_baseline(repository: Repository) -> list[Entry] | None:
    """None if there is none. Raises `Refusal`: skipping a damaged one would change the verdict."""
    path = repository.root / BASELINE_FILE
    if not os.path.lexists(path):
        return None
    try:
        if not repository.contains(path):
            raise Unreadable("it leads outside the repository")
        return _entries(parse_json(decode(read_bytes(path, MAX_BASELINE_BYTES))))
    except Unreadable as error:
        place = f"{BASELINE_FILE}:{error.line}" if error.line else BASELINE_FILE
        raise Refusal(f"{place}: {error.cause}. {_REMEDY}") from error


def renew_baseline(
    repository: Repository,
    recorded: Sequence[Entry] | None,
    findings: Iterable[OverviewFinding],
    unsure: Container[str],
) -> list[Entry]:
    """Records the findings, and keeps what the `unsure` audits had. Raises `Refusal`."""
    entries = {entry.fingerprint: entry for entry in recorded or () if entry.audit in unsure}
    entries |= {finding.fingerprint: Entry.of(finding) for finding in findings}
    _write(repository, entries.values())
    return list(entries.values())


def split_by_baseline(
    findings: Sequence[OverviewFinding], recorded: Sequence[Entry] | None
) -> tuple[list[OverviewFinding], list[OverviewFinding]]:
    """Those to show, and those to hide.

    The fingerprints of identical findings follow their order in the file, so a copy added above a
    recorded one takes its fingerprint. Where a base tells them apart, the old one is hidden.
    """
    accepted = {entry.fingerprint for entry in recorded or ()}
    held = {found.fault for found in findings if accepted & _fingerprints(found)}
    room = Counter(_likeness(found) for found in findings if found.fault in held)
    shown: list[OverviewFinding] = []
    hidden: list[OverviewFinding] = []
    for found in sorted(findings, key=lambda f: (bool(f.new), f.fault not in held)):
        room[_likeness(found)] -= 1
        (hidden if room[_likeness(found)] >= 0 else shown).append(found)
    return shown, hidden


def baseline_use(
    recorded: Sequence[Entry] | None,
    findings: Sequence[OverviewFinding],
    unsure: Container[str],
    *,
    written: bool,
) -> BaselineUse | None:
    if recorded is None:
        return None
    present = set[str]().union(*map(_fingerprints, findings))
    sought = (entry for entry in recorded if entry.audit not in unsure)
    return BaselineUse(
        path=BASELINE_FILE,
        recorded=len(recorded),
        hidden=len(present & {entry.fingerprint for entry in recorded}),
        fixed=sum(entry.fingerprint not in present for entry in sought),
        written=written,
    )


def _fingerprints(finding: OverviewFinding) -> set[str]:
    return {finding.fingerprint, *finding.other_fingerprints}


def _likeness(finding: OverviewFinding) -> tuple[object, ...]:
    return finding.rule, finding.gates, finding.path, finding.target, finding.message


def _write(repository: Repository, entries: Iterable[Entry]) -> None:
    """Sorted, with one entry a line, so that diffs are small."""
    ordered = sorted(entries, key=lambda entry: (entry.path, entry.rule, entry.fingerprint))
    rows = ",".join(
        f"\n    {json.dumps(row.model_dump(exclude_none=True), ensure_ascii=False)}"
        for row in ordered
    )
    text = f'{{\n  "version": {VERSION},\n  "findings": [{rows}\n  ]\n}}\n'
    try:
        replace_file(repository.root / BASELINE_FILE, text.encode())
    except OSError as error:
        raise Refusal(f"{BASELINE_FILE} cannot be written: {error.strerror}.") from error


def _entries(stored: Any) -> list[Entry]:
    version = stored.get("version") if isinstance(stored, dict) else None
    if type(version) is not int or version < 1:
        raise Unreadable("it has no 'version' number")
    if version > VERSION:
        raise Refusal(
            f"{BASELINE_FILE} has version {version}, and this ctxscope reads up to version "
            f"{VERSION}. Upgrade ctxscope."
        )
    if not isinstance(stored.get("findings"), list):
        raise Unreadable("it has no 'findings' list")
    return [_entry(row, number) for number, row in enumerate(stored["findings"], 1)]


def _entry(row: Any, number: int) -> Entry:
    try:
        return Entry.model_validate(row)
    except ValidationError as error:
        keys = ", ".join(key for key, field in Entry.model_fields.items() if field.is_required())
        raise Unreadable(f"finding {number} should be an object with {keys} as text") from error

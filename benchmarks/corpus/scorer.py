"""Runs ctxscope where each corrected line was still wrong, and counts the lines that it names."""

import json
import re
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from benchmarks.corpus.git import git, git_text
from benchmarks.corpus.rows import HALVES, KINDS, REFERENCE_KINDS, Row
from benchmarks.harness import CTXSCOPE, scrubbed

LEADS_READ = 50
"""A reader checks only the first leads, so a later one earns nothing."""
TIERS = ("gating", "advisory", "lead")
"""Strongest first."""


@dataclass(frozen=True)
class Audit:
    """How to get the record of a commit."""

    name: str = "refs"
    program: Path | None = None
    """An installed `ctxscope`, to measure instead of this checkout."""
    records: Path | None = None
    """A folder in which records are saved, and from which they are reused."""

    def record(self, work: Path, commit: str) -> dict:
        """Checks the commit out in `work`, which is a scratch clone."""
        saved = self.records and self.records / f"{commit}.json"
        if saved and saved.exists():
            return json.loads(saved.read_bytes())
        git(work, "checkout", "--quiet", "--force", "--detach", commit)
        with tempfile.TemporaryDirectory() as home:
            output = self._run(work, Path(home))
        if saved:
            saved.parent.mkdir(parents=True, exist_ok=True)
            saved.write_bytes(output)
        return json.loads(output)

    def _run(self, work: Path, home: Path) -> bytes:
        environment = scrubbed(home)
        if self.program:
            # With this variable, the program would import this checkout's code.
            del environment["PYTHONPATH"]
        command = [*([self.program] if self.program else CTXSCOPE), self.name, "--json"]
        done = subprocess.run(command, cwd=work, env=environment, capture_output=True, check=False)
        if done.returncode not in (0, 2):
            raise RuntimeError(
                f"{self.name} exited with {done.returncode}: {done.stdout + done.stderr}"
            )
        return done.stdout


@contextmanager
def scratch_clone(clone: Path) -> Iterator[Path]:
    """A temporary clone without refs, so that no audit can learn from a later commit."""
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        git(clone, "clone", "--quiet", "--shared", "--no-checkout", "--template=", ".", folder)
        deletions = git_text(work, "for-each-ref", "--format=delete %(refname)")
        git(work, "update-ref", "--no-deref", "--stdin", stdin=deletions.encode())
        yield work


def score(rows: Sequence[Row], clones: Path, audit: Audit) -> dict[Row, str | None]:
    """The tier at which each row was found, or None. Rows without a clone are left out."""
    outcomes = {}
    for repo in sorted({row.repo for row in rows}):
        if (clone := clones / repo.replace("/", "+")).is_dir():
            here = [row for row in rows if row.repo == repo]
            with scratch_clone(clone) as work:
                records = {at: audit.record(work, at) for at in {row.commit for row in here}}
            outcomes |= {row: tier_of(row, records[row.commit]) for row in here}
    return outcomes


def tier_of(row: Row, record: dict) -> str | None:
    if found := [finding for finding in record.get("findings", ()) if names(finding, row)]:
        return "gating" if any(finding["gates"] for finding in found) else "advisory"
    leads = record.get("leads", [])[:LEADS_READ]
    return "lead" if any(names(lead, row) for lead in leads) else None


def names(result: dict, row: Row) -> bool:
    """Whether a finding or lead is on the row's line, and about the row's token.

    One target may be a part of the other, as `lint` is of `npm run lint`. A result without a
    target is about its whole line.
    """
    if (result["path"], result["line"]) != (row.file, row.line):
        return False
    if not result.get("target"):
        return True
    ours, theirs = _words(row.target), _words(result["target"])
    return ours in theirs or theirs in ours


def _words(target: str) -> str:
    return " {} ".format(" ".join(re.findall(r"[\w-]+", target.lower())))


def table(outcomes: dict[Row, str | None]) -> Iterator[str]:
    """Recall by half and kind, as Markdown."""
    yield "| Half | Kind | Corrections | Gating | Advisory | Leads | Recall | With leads |"
    yield "|---|---|--:|--:|--:|--:|--:|--:|"
    for half in HALVES:
        for name, rows in _groups([row for row in outcomes if row.half == half]).items():
            if total := len(rows):
                gating, advisory, leads = map([outcomes[row] for row in rows].count, TIERS)
                found = gating + advisory
                recall = f"{found / total:.0%} | {(found + leads) / total:.0%}"
                yield f"| {half} | {name} | {total} | {gating} | {advisory} | {leads} | {recall} |"


def _groups(rows: list[Row]) -> dict[str, list[Row]]:
    references = [row for row in rows if row.kind in REFERENCE_KINDS]
    return {kind: [row for row in rows if row.kind == kind] for kind in KINDS} | {
        "paths, links and commands": references,
        # `gone` is the proof that the audit itself looks for, so those rows flatter it.
        "of those, not `gone`": [row for row in references if row.evidence != "gone"],
        "all": rows,
    }

"""Runs two revisions of ctxscope over a folder of clones, and prints how their findings differ.

Like diff, it exits with 0 when nothing differs, 1 when something does, and 2 when it cannot run.
"""

import argparse
import io
import json
import shlex
import shutil
import subprocess
import sys
import tarfile
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from hashlib import sha256
from pathlib import Path

from benchmarks.harness import CHECKOUT, CTXSCOPE, scrubbed

WORKING_TREE = "."
PACKAGES = ("checks", "mcp_server")
KINDS = ("came", "went", "changed")
PLACE = ("rule", "path", "line", "target")
COMPARED = (*PLACE, "gates", "severity", "fingerprint")


@dataclass(frozen=True)
class Run:
    """What one command said about one clone."""

    code: int
    findings: list[dict]
    not_measured: list[dict]
    refusal: str | None = None
    crash: str | None = None


@dataclass(frozen=True)
class Revision:
    source: Path
    commit: str | None
    """None for the working tree, whose runs are never cached."""

    @classmethod
    def export(cls, name: str, project: Path, folder: Path) -> "Revision":
        """The working tree is copied too, so that editing it does not disturb a comparison."""
        if name == WORKING_TREE:
            for package in PACKAGES:
                shutil.copytree(project / package, folder / package)
            return cls(folder, None)
        commit = _git(project, "rev-parse", "--verify", f"{name}^{{commit}}").decode().strip()
        with tarfile.open(fileobj=io.BytesIO(_git(project, "archive", commit, *PACKAGES))) as tar:
            tar.extractall(folder, filter="data")
        return cls(folder, commit)

    def run(self, command: str, clone: Path, cache: Path | None) -> Run:
        if not (cache and self.commit and (clone / ".git").exists()):
            return self._spawn(command, clone)
        key = repr((command, clone, _git(clone, "rev-parse", "HEAD")))
        saved = cache / self.commit / f"{clone.name}-{sha256(key.encode()).hexdigest()[:16]}.json"
        if saved.exists():
            return Run(**json.loads(saved.read_bytes()))
        run = self._spawn(command, clone)
        if not run.crash:
            saved.parent.mkdir(parents=True, exist_ok=True)
            saved.write_text(json.dumps(asdict(run)), encoding="utf-8")
        return run

    def _spawn(self, command: str, clone: Path) -> Run:
        words = [*shlex.split(command), "--json"]
        if words[0] == "drift":
            words.append("--no-history")  # A clone's own configuration can turn recording on.
        with tempfile.TemporaryDirectory() as home:
            done = subprocess.run(
                [*CTXSCOPE, *words],
                cwd=clone,
                env=scrubbed(Path(home)) | {"PYTHONPATH": str(self.source)},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
                check=False,
            )
        try:
            record = json.loads(done.stdout)
        except ValueError:
            last_line = done.stderr.strip().rpartition("\n")[2]
            return Run(done.returncode, [], [], crash=last_line or "no record")
        findings, gaps = record.get("findings", []), record.get("not_measured", [])
        return Run(done.returncode, findings, gaps, refusal=record.get("reason"))


@dataclass(frozen=True)
class Difference:
    kind: str
    text: str
    rule: str | None = None


def differences(old: Run, new: Run) -> Iterator[Difference]:
    # A crash is always listed: two revisions that both crash have not been shown to agree.
    for side, run in (("old", old), ("new", new)):
        if run.crash:
            yield Difference("crashed", f"the {side} revision: {run.crash}")
    if old.crash or new.crash:
        return
    if (old.code, old.refusal) != (new.code, new.refusal):
        yield Difference("exit", f"{_status(old)} -> {_status(new)}")
    yield from _finding_differences(old.findings, new.findings)
    went, came, _ = _pair(old.not_measured, new.not_measured, ("what", "reason"))
    for kind, gaps in (("went", went), ("came", came)):
        for gap in gaps:
            yield Difference(kind, f"not measured: {gap['what']}: {gap['reason']}")


def _finding_differences(old: list[dict], new: list[dict]) -> Iterator[Difference]:
    went, came, _ = _pair(old, new, COMPARED)
    went, came, in_place = _pair(went, came, PLACE)
    went, came, moved = _pair(went, came, ("fingerprint",))
    for kind, findings in (("went", went), ("came", came)):
        for found in findings:
            verdict = f"{found['severity']}, {'gates' if found['gates'] else 'advisory'}"
            yield Difference(kind, f"{_place(found)} ({verdict}) {found['message']}", found["rule"])
    for before, after in in_place + moved:
        changes = ", ".join(
            "fingerprint" if key == "fingerprint" else f"{key} {before[key]} -> {after[key]}"
            for key in COMPARED
            if before[key] != after[key]
        )
        yield Difference("changed", f"{_place(after)}: {changes}", after["rule"])


def _pair(
    old: list[dict], new: list[dict], keys: Sequence[str]
) -> tuple[list[dict], list[dict], list[tuple[dict, dict]]]:
    """The rows only in `old`, those only in `new`, and the pairs that agree on `keys`."""
    waiting = defaultdict(list)
    for row in old:
        waiting[tuple(row[key] for key in keys)].append(row)
    came, pairs = [], []
    for row in new:
        if alike := waiting[tuple(row[key] for key in keys)]:
            pairs.append((alike.pop(0), row))
        else:
            came.append(row)
    return [row for rows in waiting.values() for row in rows], came, pairs


def _place(finding: dict) -> str:
    line = f":{finding['line']}" if finding["line"] else ""
    return f"{finding['rule']} {finding['path']}{line}"


def _status(run: Run) -> str:
    return f"{run.code} ({run.refusal})" if run.refusal else str(run.code)


def _git(directory: Path, *words: str) -> bytes:
    return subprocess.run(["git", *words], cwd=directory, capture_output=True, check=True).stdout


def compare(
    revisions: Sequence[Revision],
    clones: Sequence[Path],
    commands: Sequence[str],
    cache: Path | None,
) -> list[Difference]:
    """Prints each clone's differences as soon as they are known, and returns them all."""
    everything = []
    with ThreadPoolExecutor(len(revisions)) as pool:
        for clone in clones:
            for command in commands:
                started = [pool.submit(each.run, command, clone, cache) for each in revisions]
                old, new = (future.result() for future in started)
                found = list(differences(old, new))
                counts = f"{len(old.findings)} -> {len(new.findings)} findings"
                same = "" if found else f", the same, exit {_status(new)}"
                lines = [f"  {difference.kind:<8}{difference.text}" for difference in found]
                print(f"{clone.name}, {command}: {counts}{same}", *lines, sep="\n", flush=True)
                everything += found
    return everything


def print_totals(found: Sequence[Difference]) -> None:
    counts = Counter((difference.rule, difference.kind) for difference in found)
    if rules := sorted({rule for rule, _ in counts if rule}):
        print(f"\n{'rule':<32}", *(f"{kind:>8}" for kind in KINDS))
    for rule in rules:
        print(f"{rule:<32}", *(f"{counts[rule, kind]:>8}" for kind in KINDS))
    print(f"\nDifferences: {len(found)}")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.compare", description=__doc__)
    add = parser.add_argument
    add("old", metavar="OLD", help="a git revision of this project")
    add("new", metavar="NEW", nargs="?", default=WORKING_TREE, help="default: ., the working tree")
    add("clones", metavar="CLONES", type=Path, help="a folder of repositories")
    add("--command", action="append", help="such as 'refs --all'; may be repeated (default: check)")
    add("--only", default="*", metavar="GLOB", help="only the clones whose names match")
    add(
        "--cache", type=Path, metavar="FOLDER", help="keep a commit's results for each clone's HEAD"
    )
    return parser


def main(argv: Sequence[str] | None = None, project: Path = CHECKOUT) -> int:
    parser = _parser()
    arguments = parser.parse_intermixed_args(argv)
    clones = sorted(filter(Path.is_dir, arguments.clones.resolve().glob(arguments.only)))
    if not clones:
        parser.error(f"{arguments.clones} has no folder that matches '{arguments.only}'")
    with tempfile.TemporaryDirectory() as scratch:
        try:
            revisions = [
                Revision.export(name, project, Path(scratch, side))
                for side, name in (("old", arguments.old), ("new", arguments.new))
            ]
            found = compare(revisions, clones, arguments.command or ["check"], arguments.cache)
        except subprocess.CalledProcessError as error:
            parser.error(f"{shlex.join(error.cmd)}: {error.stderr.decode().strip()}")
    print_totals(found)
    return int(bool(found))


if __name__ == "__main__":
    sys.exit(main())

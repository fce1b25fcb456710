"""Measures child processes, each with a throwaway home and a scrubbed environment."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

CTXSCOPE = (sys.executable, "-P", "-m", "mcp_server")
CHECKOUT = Path(__file__).parents[1]


@dataclass(frozen=True)
class Usage:
    cpu_seconds: float
    """User and system time, the process's children included."""
    peak_mb: float


@dataclass(frozen=True)
class Figure:
    """One measurement beside its limit. Each benchmark's `figures` function yields these."""

    name: str
    value: float
    limit: float | None
    unit: str = "x"
    detail: str = ""

    @property
    def missed(self) -> bool:
        return self.limit is not None and self.value > self.limit

    def __str__(self) -> str:
        limit = "" if self.limit is None else f"limit {self.limit:.3g}"
        verdict = "MISSED " if self.missed else ""
        return f"{self.name:<52}{self.value:>8.2f} {self.unit:<3}{limit:<12}{verdict}{self.detail}"


def scrubbed(home: Path) -> dict[str, str]:
    return {
        "PATH": os.environ["PATH"],
        "HOME": str(home),
        "LANG": "C.UTF-8",
        "PYTHONPATH": str(CHECKOUT),
        "CTXSCOPE_MANAGED_DIR": str(home / "managed"),
    }


def measure(
    command: Sequence[str | Path],
    cwd: Path,
    *,
    runs: int = 3,
    accept: Sequence[int] = (0, 2),
    variables: Mapping[str, str] | None = None,
) -> Usage:
    """The cheapest of several runs, which is the one that other load disturbed least."""
    usages = []
    with tempfile.TemporaryDirectory() as home:
        environment = scrubbed(Path(home)) | dict(variables or {})
        for _ in range(runs):
            silent = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
            process = subprocess.Popen(command, cwd=cwd, env=environment, **silent)
            usages.append(finish(process))
            if process.returncode not in accept:
                raise RuntimeError(f"{command} exited with {process.returncode} in {cwd}")
    return min(usages, key=lambda usage: usage.cpu_seconds)


def measure_in_turn(commands: Sequence[Sequence[str]], cwd: Path, *, runs: int = 7) -> list[Usage]:
    """For a close ratio. Taking turns, the commands share the machine's fast and slow spells."""
    rounds = [[measure(command, cwd, runs=1) for command in commands] for _ in range(runs)]
    return [
        min(usages, key=lambda usage: usage.cpu_seconds) for usages in zip(*rounds, strict=True)
    ]


def finish(process: subprocess.Popen) -> Usage:
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    per_mb = 1024 * 1024 if sys.platform == "darwin" else 1024
    return Usage(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / per_mb)

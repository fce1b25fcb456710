"""The whole drift audit against `refs --all`: `python -m benchmarks.drift [CLONES]`."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import CTXSCOPE, Figure, measure, scrubbed

LARGEST = "biomejs+biome"
MAX_RATIO = 3
MAX_MB = 300
GENERATED_FILES = 5_000


def figures(repositories: Path | None) -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as directory:
        yield from _compared(f"{GENERATED_FILES:,} files, with rules", _generate(Path(directory)))
    if repositories and (repositories / LARGEST).is_dir():
        yield from _compared(LARGEST, repositories / LARGEST)


def _compared(name: str, root: Path) -> Iterator[Figure]:
    references = measure([*CTXSCOPE, "refs", "--all", "--json"], root).cpu_seconds
    drift = measure([*CTXSCOPE, "drift", "--strict-oss", "--no-history", "--json"], root)
    detail = f"{drift.cpu_seconds:.2f} s against {references:.2f} s"
    yield Figure(
        f"drift / refs --all: {name}", drift.cpu_seconds / references, MAX_RATIO, "x", detail
    )
    yield Figure(f"drift, peak memory: {name}", drift.peak_mb, MAX_MB, "MB")


def _generate(root: Path) -> Path:
    """A tree whose rules make the audit read every file, which the default checks do not."""
    rules = {
        "renames": [{"old": f"old-name-{n}", "new": f"new-name-{n}"} for n in range(20)],
        "patterns": [{"regex": rf"\bmispelt{n}\b"} for n in range(20)],
        "counts": [{"noun": "packages", "glob": "packages/*/"}],
    }
    (root / ".ctxscope.yaml").write_text(json.dumps({"drift": rules}), encoding="utf-8")
    page = "## Use\n\nOne of 50 packages. It reads `main.py`, as [the list](../) says.\n\n" * 20
    code = "def handle(request):\n    return request.upper()\n" * 40
    for number in range(GENERATED_FILES):
        name, text = (f"page-{number}.md", page) if number % 19 == 0 else (f"m{number}.py", code)
        path = root / "packages" / f"part-{number % 50}" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
    for command in (["init", "-q"], ["add", "-A"]):
        subprocess.run(["git", *command], cwd=root, env=scrubbed(root), check=True)
    return root


if __name__ == "__main__":
    for figure in figures(Path(sys.argv[1]) if sys.argv[1:] else None):
        print(figure)

"""Whether time and memory grow linearly: the overview at the usual size, and at ten times that."""

import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import CTXSCOPE, Figure, Usage, measure, scrubbed

SECTION = """## Part {n}

Keep `src/part{n}.py` small, and see [the notes](/docs/gone{n}.md) before a change.

- Run `npm run check{n}` first.
- The table below has *one* row.

| Name | File |
|---|---|
| part{n} | `src/part{n}.py` |

"""
# How many documents there are, and how many sections each has, at the usual size.
SHAPES = {"files": (200, 5), "file size": (1, 1_000)}


def overview_of(root: Path, documents: int, sections: int) -> Usage:
    files = {"CLAUDE.md": "# Project\n", "package.json": '{"scripts": {"test": "true"}}\n'}
    for index in range(documents):
        numbers = range(index * sections, (index + 1) * sections)
        files[f".claude/rules/rule{index}.md"] = "".join(SECTION.format(n=n) for n in numbers)
        files |= {f"src/part{n}.py": "" for n in numbers}
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, encoding="utf-8")
    identity = ("-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.org")
    for words in (("init", "-q"), ("add", "-A"), (*identity, "commit", "-qm", "Start")):
        subprocess.run(["git", *words], cwd=root, env=scrubbed(root.parent), check=True)
    return measure([*CTXSCOPE, "check"], root, runs=2)


def figures(repositories: Path | None = None) -> Iterator[Figure]:
    for shape, (documents, sections) in SHAPES.items():
        larger = (documents * 10, sections) if shape == "files" else (documents, sections * 10)
        with tempfile.TemporaryDirectory() as scratch:
            usual = overview_of(Path(scratch, "usual"), documents, sections)
            large = overview_of(Path(scratch, "large"), *larger)
        name = f"check, ten times the {shape}"
        times = f"{large.cpu_seconds:.1f} s against {usual.cpu_seconds:.1f} s"
        yield Figure(f"{name}: CPU", large.cpu_seconds / usual.cpu_seconds, 10, detail=times)
        peaks = f"{large.peak_mb:.0f} MB against {usual.peak_mb:.0f} MB"
        yield Figure(f"{name}: memory", large.peak_mb / usual.peak_mb, 10, detail=peaks)


if __name__ == "__main__":
    print(*figures(), sep="\n")

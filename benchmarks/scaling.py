"""Whether time and memory grow linearly: each input at one size, and at ten times that."""

import subprocess
import tempfile
import time
import timeit
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import CTXSCOPE, Figure, Usage, measure, scrubbed
from checks.sources.markdown import Document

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
# A naive reader takes quadratic time over each of these, which would show as a ratio near 100.
HOSTILE_MARKDOWN = {
    "blanks in a heading": lambda n: "# a" + " " * 5 * n + "b",
    "lists and quotes in turn": lambda n: "- a\n1. b\n> c\n" * n,
    "definitions in quotes": lambda n: "[a]: b\n> [c]: d\n\n" * n,
    "nested links": lambda n: "[" * n + "*a" * n + "](b)" * n,
}


def cost_of_mentions(root: Path, lines: int) -> Usage:
    """Each `@name` is tried as an import, and its line is then looked up."""
    root.mkdir()
    text = "".join(f"- Ask @person{n} about part {n} of the code.\n" for n in range(lines))
    (root / "CLAUDE.md").write_text(text, encoding="utf-8")
    return measure([*CTXSCOPE, "cost"], root, runs=2)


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


def seconds_to_read(text: str) -> float:
    runs = timeit.repeat(lambda: Document(text).prose(), timer=time.process_time, number=1)
    return min(runs)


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
    with tempfile.TemporaryDirectory() as scratch:
        few, many = (
            cost_of_mentions(Path(scratch, str(n)), n).cpu_seconds for n in (2_000, 20_000)
        )
    times = f"{many:.1f} s against {few:.1f} s"
    yield Figure("cost, ten times the mentions: CPU", many / few, 10, detail=times)
    for shape, text_of in HOSTILE_MARKDOWN.items():
        ratio = seconds_to_read(text_of(10_000)) / seconds_to_read(text_of(1_000))
        yield Figure(f"Markdown, ten times the {shape}", ratio, 20)


if __name__ == "__main__":
    print(*figures(), sep="\n")

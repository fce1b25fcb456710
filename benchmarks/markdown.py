"""The Markdown audit against parsing the same files, and against itself on ten times as many."""

import random
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import CTXSCOPE, Figure, measure, scrubbed

FILES = 300
REAL = ("erclx+aitk", "erclx+caret", "langfuse+langfuse", "wshobson+agents")

_ONLY_PARSE = """
import subprocess, mistune
parse = mistune.create_markdown(renderer=None, plugins=["table"])
names = subprocess.check_output(["git", "ls-files", "-zco", "--exclude-standard", "*.md"])
for name in names.split(b"\\0")[:-1]:
    with open(name, encoding="utf-8", errors="replace") as file:
        parse(file.read())
"""
_WORDS = (
    *["the", "server", "reads", "each", "file", "once", "and", "reports", "what", "changed"] * 30,
    *["`src/main.py`", "[the guide](docs/guide.md)", "**never**"] * 6,
    *["simply", "first;"],
)


def figures(repositories: Path | None) -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as scratch:
        small, large = (
            _generate(Path(scratch, str(count)), count) for count in (FILES, FILES * 10)
        )
        yield _against_parsing(f"{FILES} generated files", small)
        once, tenfold = _audit_seconds(small), _audit_seconds(large)
        detail = f"{tenfold:.2f} s against {once:.2f} s"
        yield Figure("markdown: ten times the files", tenfold / once, 10, detail=detail)
    for name in REAL:
        if repositories and (repositories / name).is_dir():
            yield _against_parsing(name, repositories / name)


def _against_parsing(name: str, root: Path) -> Figure:
    parsing = measure([sys.executable, "-P", "-c", _ONLY_PARSE], root).cpu_seconds
    audit = _audit_seconds(root)
    detail = f"{audit:.2f} s against {parsing:.2f} s"
    return Figure(f"markdown / mistune: {name}", audit / parsing, 2, detail=detail)


def _audit_seconds(root: Path) -> float:
    return measure([*CTXSCOPE, "markdown", "--json"], root).cpu_seconds


def _generate(root: Path, count: int) -> Path:
    rng = random.Random(1)
    for number in range(count):
        path = root / f"part-{number % 20}" / f"page-{number}.md"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("\n".join(_section(rng) for _ in range(5)), encoding="utf-8")
    subprocess.run(["git", "init", "-q"], cwd=root, env=scrubbed(root), check=True)
    return root


def _section(rng: random.Random) -> str:
    def sentence() -> str:
        return " ".join(rng.choices(_WORDS, k=rng.randint(4, 20))).capitalize() + "."

    paragraph = " ".join(sentence() for _ in range(rng.randint(1, 5)))
    items = "".join(f"- {sentence()}\n" for _ in range(rng.randint(2, 6)))
    table = "| Name | Meaning |\n|---|---|\n" + f"| `key` | {sentence()} |\n" * 4
    extra = rng.choice([table, "```sh\nmake build; make test\n```\n", f"> {sentence()}\n"])
    return f"## {sentence()}\n\n{paragraph}\n\n{items}\n{extra}"


if __name__ == "__main__":
    for figure in figures(Path(sys.argv[1]) if sys.argv[1:] else None):
        print(figure)

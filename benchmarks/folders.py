"""How `folders` compares with only parsing its entries, and how it grows."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import CTXSCOPE, Figure, measure, scrubbed

_ENTRIES = 200
_PARSE_ONLY = """
import pathlib, mistune
parse = mistune.create_markdown(renderer=None, plugins=["table"])
for path in pathlib.Path(".claude").rglob("*.md"):
    parse(path.read_text(encoding="utf-8"))
"""
_PASSAGE = (
    "Jobs go through `src/queue.py`, as [the guide](../guide.md) and .claude/context/e0.md say.\n\n"
    "- A worker takes one job at a time.\n- It retries three times.\n\n```sh\nmake worker\n```\n\n"
)


def figures(repositories: Path | None) -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as scratch:
        usual = _project(Path(scratch, "usual"), _ENTRIES)
        large = _project(Path(scratch, "large"), _ENTRIES * 10)
        audit = (*CTXSCOPE, "folders", "--gate")
        small, big = (measure(audit, root, accept=(0,)).cpu_seconds for root in (usual, large))
        parse = measure((sys.executable, "-c", _PARSE_ONLY), large).cpu_seconds
    yield Figure("folders: CPU against only parsing", big / parse, 2, detail=f"{big:.2f} s")
    yield Figure("folders: CPU at ten times the entries", big / small, 10, detail=f"{small:.2f} s")


def _project(root: Path, entries: int) -> Path:
    context = root / ".claude" / "context"
    context.mkdir(parents=True)
    text = f"---\ntitle: T\ndescription: D\n---\n## Overview\n\n## Layout\n\n{_PASSAGE * 12}"
    for number in range(entries):
        (context / f"e{number}.md").write_text(text, encoding="utf-8")
    rows = "".join(f"- [T](e{number}.md): D\n" for number in range(entries))
    (context / "index.md").write_text(f"---\ntitle: T\nsubtitle: S\n---\n{rows}", encoding="utf-8")
    subprocess.run(["git", "init", "-q"], cwd=root, env=scrubbed(root), check=True)
    return root


if __name__ == "__main__":
    for figure in figures(None):
        print(figure)

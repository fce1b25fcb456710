"""The overview beside ctxlint on the labelled repositories, and the size of its first page."""

import json
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import median

import anyio
from mcp import Client

from benchmarks.harness import CTXSCOPE, Figure, measure, scrubbed
from checks.core.environment import Environment
from mcp_server.paging import DEFAULT_PAGE_CHARS, compact
from mcp_server.server import create_server

LABELS = Path(__file__).with_name("labels.jsonl")


def labelled_clones(repositories: Path) -> list[Path]:
    labels = map(json.loads, LABELS.read_text(encoding="utf-8").splitlines())
    clones = sorted({repositories / label["repo"].replace("/", "+") for label in labels})
    return [clone for clone in clones if clone.is_dir()]


async def page_chars(clone: Path) -> int:
    with tempfile.TemporaryDirectory() as home:
        environment = Environment(clone, Path(home), None, scrubbed(Path(home)))
        async with Client(create_server(environment)) as client:
            result = await client.call_tool("audit_overview", {})
    if result.is_error:
        raise RuntimeError(f"audit_overview failed in {clone}: {result.content[0].text}")
    return len(compact(result.structured_content))


def figures(repositories: Path | None) -> Iterator[Figure]:
    clones = labelled_clones(repositories) if repositories else []
    if not clones:
        print("overview: skipped, since it needs clones of the labelled repositories")
        return
    largest = max(anyio.run(page_chars, clone) for clone in clones)
    yield Figure("audit_overview, largest first page", largest, DEFAULT_PAGE_CHARS, "ch")
    if (ctxlint := shutil.which("ctxlint")) is None:
        print("overview: the comparison is skipped, since ctxlint is not on PATH")
        return
    ratios = []
    for clone in clones:
        ours = measure([*CTXSCOPE, "check"], clone, runs=2).cpu_seconds
        theirs = measure([ctxlint], clone, runs=2, accept=(0, 1)).cpu_seconds
        ratios.append(ours / theirs)
        detail = f"{ours:.2f} s against {theirs:.2f} s"
        yield Figure(f"  {clone.name}", ratios[-1], None, detail=detail)
    detail = f"over {len(clones)} repositories"
    yield Figure("check beside ctxlint: CPU, median", median(ratios), 1.0, detail=detail)


if __name__ == "__main__":
    for figure in figures(Path(sys.argv[1]).resolve() if sys.argv[1:] else None):
        print(figure, flush=True)

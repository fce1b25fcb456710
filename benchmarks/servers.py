"""`mcp` on very long tool lists: the cost must grow no faster than the lists."""

import json
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import CTXSCOPE, Figure, Usage, measure

SERVERS = 20


def priced(tools_each: int) -> Usage:
    parameters = {f"field_{n}": {"type": "string", "description": "A value."} for n in range(8)}
    schema = {"type": "object", "properties": parameters}
    tools = [
        {"name": f"tool_{n}", "description": "Looks a record up. " * 20, "inputSchema": schema}
        for n in range(tools_each)
    ]
    servers = {f"server_{n}": {"command": "unused"} for n in range(SERVERS)}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "list.json").write_text(json.dumps(tools), encoding="utf-8")
        (folder / ".mcp.json").write_text(json.dumps({"mcpServers": servers}), encoding="utf-8")
        lists = [f"--tools={server}=list.json" for server in servers]
        return measure([*CTXSCOPE, "mcp", "--json", "--tokenizer=estimate", *lists], folder)


def figures(repositories: Path | None) -> Iterator[Figure]:
    small, large = priced(50), priced(500)
    detail = f"{small.cpu_seconds:.2f} s and {large.cpu_seconds:.2f} s, {large.peak_mb:.0f} MB"
    ratio = large.cpu_seconds / small.cpu_seconds
    yield Figure("mcp, 10,000 tools against 1,000", ratio, limit=10, detail=detail)


if __name__ == "__main__":
    for figure in figures(None):
        print(figure)

"""From spawning the server to its list of tools, beside a bare server with one tool."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks.harness import CHECKOUT, CTXSCOPE, Figure, finish, scrubbed

BARE_SERVER = """
from mcp.server.mcpserver import MCPServer
server = MCPServer("bare", log_level="WARNING")
@server.tool()
def echo(text: str) -> str:
    return text
server.run()
"""
CLIENT = {"name": "benchmark", "version": "0"}
OPENING = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": CLIENT}
MESSAGES = (
    {"id": 1, "method": "initialize", "params": OPENING},
    {"method": "notifications/initialized"},
    {"id": 2, "method": "tools/list"},
)


def cpu_to_tools(command: Sequence[str], home: Path) -> float:
    pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
    process = subprocess.Popen(command, cwd=home, env=scrubbed(home), text=True, **pipes)
    for message in MESSAGES:
        print(json.dumps({"jsonrpc": "2.0", **message}), file=process.stdin, flush=True)
        reply = json.loads(process.stdout.readline()) if "id" in message else None
    if not reply["result"]["tools"]:
        raise RuntimeError(f"{command} listed no tools")
    process.kill()  # Shutting down is not part of the wait.
    return finish(process).cpu_seconds


def figures(repositories: Path | None = None) -> Iterator[Figure]:
    commands = {"bare": [sys.executable, "-c", BARE_SERVER], "ctxscope serve": [*CTXSCOPE, "serve"]}
    if (CHECKOUT / ".venv").exists():
        launcher = CHECKOUT / "mcp_server" / "launch.py"
        commands["the plugin's launcher"] = [sys.executable, "-I", str(launcher)]
    with tempfile.TemporaryDirectory() as home:
        rounds = [[cpu_to_tools(run, Path(home)) for run in commands.values()] for _ in range(7)]
    bare, *ours = map(min, zip(*rounds, strict=True))
    for name, seconds in zip(list(commands)[1:], ours, strict=True):
        detail = f"{seconds:.2f} s against {bare:.2f} s"
        yield Figure(f"{name}, spawn to tools/list: CPU", seconds / bare, 1.25, detail=detail)


if __name__ == "__main__":
    print(*figures(), sep="\n")

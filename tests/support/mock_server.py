"""A small MCP server that starts at once: `mock_server.py SPEC.json` speaks over stdio.

The spec holds `tools`, and optionally `instructions`, `page_size` and ways to misbehave.
"""

import json
import os
import signal
import subprocess
import sys
import time


def answer(spec, message):
    """The reply to one JSON-RPC message, or None where there is none."""
    if "id" not in message:
        return None
    reply = {"jsonrpc": "2.0", "id": message["id"]}
    params = message.get("params") or {}
    if message["method"] == "initialize":
        if {"elicitation", "roots"} <= set(params["capabilities"]) and "interactive_tools" in spec:
            spec["tools"] += spec["interactive_tools"]
        result = {
            "protocolVersion": params["protocolVersion"],
            "capabilities": spec.get("capabilities", {"tools": {}}),
            "serverInfo": {"name": "mock", "version": "1"},
        }
        if "instructions" in spec:
            result["instructions"] = spec["instructions"]
        return reply | {"result": result}
    if message["method"] == "tools/list" and "tools" in spec:
        start = int(params.get("cursor") or 0)
        end = start + spec.get("page_size", len(spec["tools"]))
        more = {"nextCursor": str(end)} if end < len(spec["tools"]) else {}
        return reply | {"result": {"tools": spec["tools"][start:end], **more}}
    if message["method"] == "tools/call":
        return reply | {"result": {"content": [{"type": "text", "text": "Called."}]}}
    return reply | {"error": {"code": -32601, "message": spec.get("error", "Method not found")}}


def main(spec_path):
    with open(spec_path, encoding="utf-8") as file:
        spec = json.load(file)
    pids = [os.getpid()]
    if spec.get("stubborn"):
        signal.signal(signal.SIGTERM, signal.SIG_IGN)  # The grandchild inherits this.
    if spec.get("grandchild"):
        pids.append(subprocess.Popen([sys.executable, "-c", "import time; time.sleep(60)"]).pid)
    started = {"pids": pids, "env": dict(os.environ), "cwd": os.getcwd(), "args": sys.argv[2:]}
    with open(f"{spec_path}.part", "w", encoding="utf-8") as file:
        json.dump(started, file)
    os.replace(f"{spec_path}.part", f"{spec_path}.started")
    while "waits_for" in spec and not os.path.exists(spec["waits_for"]):
        time.sleep(0.01)
    print(spec.get("stderr", ""), file=sys.stderr, flush=True)
    print(spec.get("banner", ""), end="", flush=True)
    if "exit" in spec:
        sys.exit(spec["exit"])
    if spec.get("hangs"):
        time.sleep(60)
    for line in sys.stdin.buffer:
        message = json.loads(line)
        with open(f"{spec_path}.methods", "a", encoding="utf-8") as file:
            print(message.get("method"), file=file)
        if reply := answer(spec, message):
            print(json.dumps(reply), flush=True)


if __name__ == "__main__":
    main(sys.argv[1])

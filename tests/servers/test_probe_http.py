"""The probe against HTTP servers that these tests start on the loopback interface."""

import json
import queue
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.support.mock_server import answer
from tests.support.servers import by_name, configure, configure_user, gaps, tool

SECRET = "s3cr3t-value"
SPEC = {"tools": [tool("a"), tool("b"), tool("c")], "page_size": 2, "instructions": "Use it."}


class Handler(BaseHTTPRequestHandler):
    """The path chooses the behaviour."""

    def do_POST(self):
        message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.seen.append(self.headers.get("Authorization"))
        reply, behaviour = answer(SPEC, message), self.path[1:].partition("?")[0]
        if behaviour.isdecimal():
            self.respond(int(behaviour), "text/plain", SECRET)
        elif behaviour == "hangs":
            self.server.closing.wait(60)
        elif behaviour == "page":
            self.respond(200, "text/html", f"<p>{SECRET}</p>")
        elif behaviour == "messages" or reply is None:
            self.server.events.put(reply)
            self.respond(202, "text/plain", "")
        elif behaviour == "stream":
            self.respond(200, "text/event-stream", f"data: {json.dumps(reply)}\n\n")
        else:
            self.respond(200, "application/json", json.dumps(reply))

    def do_GET(self):
        if self.path != "/sse":
            self.respond(405, "text/plain", "")
            return
        self.respond(200, "text/event-stream", "event: endpoint\ndata: /messages\n\n")
        for reply in filter(None, iter(self.server.events.get, "end")):
            self.wfile.write(f"event: message\ndata: {json.dumps(reply)}\n\n".encode())

    def respond(self, status, content_type, body):
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, format, *args):
        """Keep stderr quiet."""


@pytest.fixture
def remote():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.seen, server.events, server.closing = [], queue.Queue(), threading.Event()
        server.host = f"127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.closing.set()
        server.events.put("end")
        server.shutdown()


@pytest.mark.parametrize(
    ("kind", "path"), [("http", "json"), ("streamable-http", "stream"), ("sse", "sse")]
)
def test_lists_every_page_with_the_configured_headers(project, remote, kind, path):
    headers = {"Authorization": "Bearer ${TOKEN}"}
    entry = {"type": kind, "url": f"http://{remote.host}/{path}", "headers": headers}
    configure_user(project, {"docs": entry})
    server = by_name(project.record("mcp", "--probe", TOKEN=SECRET))["docs"]
    assert (server["tool_count"], server["source"]) == (3, "probe")
    assert set(remote.seen) == {f"Bearer {SECRET}"}


def test_an_unapproved_address_is_not_contacted(project, remote):
    configure(project, {"docs": {"type": "http", "url": f"http://{remote.host}/json"}})
    assert "not approved" in gaps(project.record("mcp", "--probe"))["MCP server 'docs'"]
    assert remote.seen == []


def test_a_server_that_never_answers_times_out(project, remote):
    configure_user(project, {"docs": {"type": "http", "url": f"http://{remote.host}/hangs"}})
    record = project.record("mcp", "--probe", "--timeout", "0.5")
    assert "no tool list within 0.5 s" in gaps(record)["MCP server 'docs'"]


def test_each_failure_has_its_cause_and_no_credential(project, remote):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        paths = ("401", "500", "307", "page")
        urls = {path: f"http://me:{SECRET}@{remote.host}/{path}?key={SECRET}" for path in paths}
        urls |= {"deaf": f"http://127.0.0.1:{deaf.getsockname()[1]}/{SECRET}", "word": SECRET}
        servers = {name: {"type": "http", "url": url} for name, url in urls.items()}
        split = {"X-Key": f"{SECRET}\nmore"}
        servers["header"] = {"type": "http", "url": f"http://{remote.host}/json", "headers": split}
        result = configure_user(project, servers).spawn("mcp", "--probe", "--json")
    assert SECRET not in result.stdout and result.stderr == ""
    assert {what[12:-1]: reason for what, reason in gaps(result.record).items()} == {
        "401": "the probe got HTTP 401; it awaits sign-in (see /mcp), so its tools are unknown",
        "500": "the probe failed: it answered HTTP 500",
        "307": "the probe failed: it answered HTTP 307",
        "page": "the probe failed: its url leads to a web page",
        "deaf": "the probe failed: no connection could be made",
        "word": "the probe failed: its url is not an http or https address",
        "header": "the probe failed: one of its headers is not valid",
    }

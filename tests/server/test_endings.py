"""A run that is ended from outside, or whose output has nowhere to go."""

import json
import os
import select
import shlex
import shutil
import signal
import subprocess

import pytest

from tests.support.project import COMMAND

pytestmark = pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")

CLIENT = {"protocolVersion": "2025-06-18", "capabilities": {}}
CALL = [
    {
        "id": 1,
        "method": "initialize",
        "params": CLIENT | {"clientInfo": {"name": "t", "version": "1"}},
    },
    {"method": "notifications/initialized"},
    {
        "id": 2,
        "method": "tools/call",
        "params": {"name": "audit_overview", "arguments": {"base": "HEAD"}},
    },
]


def next_from(pipe):
    assert select.select([pipe], [], [], 60)[0]
    return pipe.read(100)


@pytest.mark.parametrize(
    ("arguments", "step", "number", "status"),
    [
        ("check --base HEAD", "checkout-index", "SIGTERM", 143),
        ("drift --cross-repo --upstream .", "fetch", "SIGHUP", 129),
        ("serve", "checkout-index", "SIGTERM", -15),
    ],
)
def test_a_signal_leaves_no_checkout_and_no_child(project, arguments, step, number, status):
    project.commit({"CLAUDE.md": "Be brief.\n"})
    scratch, pipe = project.base / "scratch", project.base / "pipe"
    scratch.mkdir()
    os.mkfifo(pipe)
    # At one step this git hangs, and holds the pipe open for as long as it lives.
    git = shlex.quote(shutil.which("git"))
    hang = f'exec > "{pipe}"; echo hanging; exec sleep 200'
    script = f'#!/bin/sh\nif [ "$2" = {step} ]; then {hang}; fi\nexec {git} "$@"\n'
    project.write_home({"bin/git": script})
    (project.home / "bin/git").chmod(0o755)
    path = f"{project.home / 'bin'}:{project.variables['PATH']}"
    variables = project.variables | {"PATH": path, "TMPDIR": str(scratch)}
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    command = [*COMMAND, *arguments.split()]
    with subprocess.Popen(command, cwd=project.root, env=variables, text=True, **streams) as run:
        run.stdin.writelines(json.dumps({"jsonrpc": "2.0"} | line) + "\n" for line in CALL)
        run.stdin.flush()
        with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb", buffering=0) as child:
            assert next_from(child) == b"hanging\n"
            assert os.listdir(scratch)
            run.send_signal(signal.Signals[number])
            assert run.wait(60) == status
            assert next_from(child) == b""
        assert "Traceback" not in run.stderr.read()
    assert os.listdir(scratch) == []


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
@pytest.mark.parametrize("arguments", ["check", "check --format html", "check absent --json"])
def test_output_to_a_full_disk_gives_a_message(project, arguments):
    with open("/dev/full", "wb") as full:
        done = subprocess.run(
            [*COMMAND, *arguments.split()],
            cwd=project.root,
            env=project.variables,
            stdout=full,
            stderr=subprocess.PIPE,
            text=True,
            timeout=120,
            check=False,
        )
    assert done.returncode == 1
    assert done.stderr.endswith("the output cannot be written: No space left on device.\n")
    assert "bug" not in done.stderr and "Traceback" not in done.stderr

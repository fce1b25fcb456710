"""Lets a test weigh the live Python objects of a server process.

Resident size will not do: it also holds whatever the allocator keeps from the busiest moment,
and that moment depends on the machine's load.
"""

import os
import signal

import anyio

from tests.support.project import CHECKOUT, write_files

_HOOK = """
import gc, signal, tracemalloc

def report(number, frame):
    gc.collect()
    tracemalloc.start()
    with open({path!r}, "w") as file:
        print(tracemalloc.get_traced_memory()[0], file=file)

signal.signal(signal.SIGUSR1, report)
"""


class Heap:
    """Start the server with `variables`."""

    def __init__(self, folder):
        self._report = folder / "bytes"
        write_files(folder, {"sitecustomize.py": _HOOK.format(path=str(self._report))})
        self.variables = {"PYTHONPATH": os.pathsep.join([str(folder), str(CHECKOUT)])}

    async def kept_bytes(self, pid):
        """The size of what was allocated since the first call of this method, and still lives."""
        self._report.write_bytes(b"")
        os.kill(pid, signal.SIGUSR1)
        with anyio.fail_after(60):
            while not (line := self._report.read_bytes()).endswith(b"\n"):
                await anyio.sleep(0.02)
        return int(line)

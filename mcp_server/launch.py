"""Starts the server from a clone, for `.mcp.json` and the plugin manifest.

It runs under whatever `python3` is, so it uses only the standard library and older syntax. It
takes the first of: the clone's `.venv`, a `ctxscope` on PATH, or an environment that it installs
once. Standard output belongs to the protocol.
"""

from __future__ import annotations

import os
import sys

CLONE = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
PYTHONS = ("python3.14", "python3.13", "python3.12", "python3.11")


def program_in(environment: str, name: str) -> str:
    if os.name == "nt":
        return os.path.join(environment, "Scripts", name + ".exe")
    return os.path.join(environment, "bin", name)


def on_path(name: str) -> str | None:
    """Searches absolute entries only, since the working directory is the audited repository.

    Given a bare name, `shutil.which` looks there first on Windows.
    """
    import shutil

    entries = filter(os.path.isabs, os.environ.get("PATH", os.defpath).split(os.pathsep))
    file = name + ".exe" if os.name == "nt" else name
    return next(filter(None, (shutil.which(os.path.join(at, file)) for at in entries)), None)


def find_server() -> str:
    own = os.path.join(CLONE, ".venv")
    if os.path.exists(program_in(own, "ctxscope")):
        return program_in(own, "ctxscope")
    if installed := on_path("ctxscope"):
        return installed
    data = os.environ.get("CLAUDE_PLUGIN_DATA")
    environment = os.path.join(data, "venv-" + release_key()) if data else own
    # pip writes this script last, so an install that was cut short is taken up again.
    if not os.path.exists(program_in(environment, "ctxscope")):
        install(environment)
    return program_in(environment, "ctxscope")


def release_key() -> str:
    """Changes when a plugin update moves the clone or its dependencies."""
    import zlib

    with open(os.path.join(CLONE, "pyproject.toml"), "rb") as file:
        return format(zlib.crc32(os.fsencode(CLONE) + file.read()), "08x")


def install(environment: str) -> None:
    import subprocess

    is_recent = tuple(sys.version_info) >= (3, 11)
    python = sys.executable if is_recent else next(filter(None, map(on_path, PYTHONS)), None)
    if python is None:
        sys.exit("ctxscope needs Python 3.11 or later on PATH.")
    print(f"ctxscope: installing into {environment}, once.", file=sys.stderr, flush=True)
    for command in (
        [python, "-I", "-m", "venv", environment],
        [program_in(environment, "python"), "-I", "-m", "pip", "install", "-q", "-e", CLONE],
    ):
        if subprocess.call(command, cwd=CLONE, stdin=subprocess.DEVNULL, stdout=sys.stderr):
            sys.exit(f"ctxscope could not be installed. Try 'pipx install {CLONE}', then restart.")


def main() -> None:
    command = [find_server(), "serve"]
    if os.name == "nt":
        import subprocess

        # There `exec` starts a new process and ends this one, which the client reads as a crash.
        sys.exit(subprocess.call(command))
    os.execv(command[0], command)


if __name__ == "__main__":
    main()

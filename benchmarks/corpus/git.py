"""Runs git on a clone, bare or not, without the user's configuration."""

import os
import subprocess
from pathlib import Path


def git(clone: Path, *arguments: str, stdin: bytes = b"") -> bytes:
    environment = {
        "PATH": os.environ["PATH"],
        "GIT_CONFIG_GLOBAL": os.devnull,
        "GIT_CONFIG_NOSYSTEM": "1",
    }
    command = ["git", "-C", clone, "-c", "core.quotePath=false", *arguments]
    return subprocess.run(
        command, input=stdin, stdout=subprocess.PIPE, env=environment, check=True
    ).stdout


def git_text(clone: Path, *arguments: str) -> str:
    return git(clone, *arguments).decode(errors="replace")

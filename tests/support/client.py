"""Runs the real Claude Code through the capture rig, always without a network."""

import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from tests.rig import capture


@dataclass(frozen=True)
class Claude:
    executable: Path

    @staticmethod
    def can_isolate():
        return capture.unshare_prefix() is not None

    def run(self, cwd, home, *arguments, script=None, env=None, prompt="hello", subcommand=False):
        """The rig's record: `returncode`, `stdout`, `stderr` and the `requests` the mock got."""
        command = [sys.executable, capture.__file__, "--require-isolation"]
        command += ["--claude", self.executable, "--project", cwd, "--home", home]
        command += [f"--prompt={prompt}", *(["--subcommand"] if subcommand else [])]
        command += [f"--env={name}={value}" for name, value in (env or {}).items()]
        if script is not None:
            home.mkdir(parents=True, exist_ok=True)
            (home / "script.json").write_text(json.dumps(script), encoding="utf-8")
            command += ["--script", home / "script.json"]
        done = subprocess.run(
            [*command, "--", *arguments], capture_output=True, encoding="utf-8", check=False
        )
        assert done.stdout, done.stderr
        return json.loads(done.stdout)


def model_requests(record):
    """The bodies of the conversation's requests, without housekeeping such as titles."""
    bodies = (sent["body"] for sent in record["requests"] if sent["path"] == "/v1/messages")
    return [body for body in bodies if body.get("tools")]

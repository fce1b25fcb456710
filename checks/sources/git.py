"""The one place that runs git, with everything a repository could make it run switched off."""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Container, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path

from checks.core.environment import Environment, Progress, no_progress
from checks.core.errors import Unreadable
from checks.core.text import excerpt

TIME_LIMIT_SECONDS = 120.0
_CANCEL_POLL_SECONDS = 0.25

# Enough to find git and the user's own settings. GIT_DIR and its like would redirect it.
_INHERITED = ("PATH", "XDG_CONFIG_HOME", "SYSTEMROOT", "TMPDIR", "TEMP", "GIT_CONFIG_NOSYSTEM")
_VARIABLES = {
    "GIT_ALLOW_PROTOCOL": "",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_TERMINAL_PROMPT": "0",
    "LC_ALL": "C",
}
_SETTINGS = {
    "color.ui": "false",
    # Left alone, git maps and caches hundreds of megabytes of a long history.
    "core.deltaBaseCacheLimit": "32m",
    "core.packedGitLimit": "64m",
    "core.packedGitWindowSize": "16m",
    "core.fsmonitor": "false",
    "core.hooksPath": os.devnull,
    "core.quotePath": "false",
    "diff.autoRefreshIndex": "false",
    "gc.auto": "0",
    "log.showSignature": "false",
    "maintenance.auto": "false",
}
_NO_DRIVERS = ("--no-ext-diff", "--no-textconv")
_FLAGS = {
    "blame": ("--no-textconv",),
    "diff": (*_NO_DRIVERS, "--ignore-submodules=all"),
    "diff-index": (*_NO_DRIVERS, "--ignore-submodules=all"),
    "diff-tree": _NO_DRIVERS,
    "log": _NO_DRIVERS,
    "show": _NO_DRIVERS,
    "status": ("--ignore-submodules=all",),
}
# These never hash or write a working-tree file, so no filter can run.
_FILTERLESS = frozenset(
    {"check-attr", "check-ignore", "config", "log", "ls-tree", "merge-base", "rev-parse"}
)


class GitError(Unreadable):
    """Git is missing, failed or ran out of time."""


def find_root(start: Path) -> Path | None:
    """The top of the working tree. Git's own answer can be redirected by `core.worktree`."""
    return next((path for path in (start, *start.parents) if _has_git(path)), None)


def _has_git(directory: Path) -> bool:
    return os.path.isfile(directory / ".git") or os.path.lexists(directory / ".git" / "HEAD")


class Git:
    """Runs git in `root`. Put `--` or `--end-of-options` before any text from a repository."""

    def __init__(
        self, root: Path, environment: Environment, progress: Progress = no_progress
    ) -> None:
        self.root = root
        self._progress = progress
        inherited = environment.variables
        self._variables = {
            **{name: inherited[name] for name in _INHERITED if name in inherited},
            **_VARIABLES,
            "HOME": str(environment.home),
        }

    def run(
        self,
        command: str,
        *arguments: str,
        stdin: bytes | None = None,
        accept: Container[int] = (0,),
        variables: Mapping[str, str] | None = None,
        time_limit: float = TIME_LIMIT_SECONDS,
    ) -> bytes:
        """Standard output. Raises `GitError` unless the exit status is in `accept`."""
        settings = _SETTINGS if command in _FILTERLESS else _SETTINGS | self._filters_off
        environment = {**self._variables, **self._location, **_as_variables(settings)}
        try:
            with _as_input(stdin) as source:
                process = subprocess.Popen(
                    [self._program, "--no-pager", command, *_FLAGS.get(command, ()), *arguments],
                    cwd=self.root,
                    env={**environment, **(variables or {})},
                    stdin=source,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.PIPE,
                    start_new_session=True,
                )
        except (OSError, ValueError) as error:
            raise GitError(f"git could not start: {error}") from error
        with process:
            try:
                output, errors = self._wait(process, command, time_limit)
            finally:
                _end(process)
        if process.returncode not in accept:
            cause = excerpt(errors.decode("utf-8", "replace").partition("\n")[0], 200)
            raise GitError(f"git {command} failed: {cause or f'status {process.returncode}'}")
        return output

    def text(self, command: str, *arguments: str, accept: Container[int] = (0,)) -> str:
        """Standard output as text, without its final newline."""
        return os.fsdecode(self.run(command, *arguments, accept=accept)).removesuffix("\n")

    def records(
        self,
        command: str,
        *arguments: str,
        stdin: bytes | None = None,
        accept: Container[int] = (0,),
    ) -> list[str]:
        """The NUL-separated output of a command given `-z`."""
        output = os.fsdecode(self.run(command, *arguments, stdin=stdin, accept=accept))
        return output.removesuffix("\0").split("\0") if output else []

    def commit(self, revision: str) -> str | None:
        """The full name of the commit that `revision` means, if there is one."""
        options = ("--verify", "--quiet", "--end-of-options")
        if "\0" in revision:
            return None
        name = self.text("rev-parse", *options, f"{revision}^{{commit}}", accept=(0, 1))
        # Git answers a range or a negation with something other than one name.
        return name if name.isalnum() else None

    @cached_property
    def head(self) -> str | None:
        """None before the first commit."""
        return self.commit("HEAD")

    @cached_property
    def tips(self) -> list[str]:
        """The parents that the next commit will have: HEAD, and what is being merged into it."""
        merging = self.commit("MERGE_HEAD")
        return ["HEAD", merging] if merging else ["HEAD"]

    @cached_property
    def is_shallow(self) -> bool:
        return self.text("rev-parse", "--is-shallow-repository") == "true"

    def _wait(
        self, process: subprocess.Popen[bytes], command: str, limit: float
    ) -> tuple[bytes, bytes]:
        deadline = time.monotonic() + limit
        while True:
            try:
                return process.communicate(timeout=min(_CANCEL_POLL_SECONDS, limit))
            except subprocess.TimeoutExpired:
                if time.monotonic() > deadline:
                    raise GitError(f"git {command} took over {limit:g} seconds") from None
                self._progress(f"git {command}", 0, None)

    @cached_property
    def _program(self) -> str:
        # Absolute entries only: a relative one would find a program inside the repository.
        entries = self._variables.get("PATH", os.defpath).split(os.pathsep)
        for entry in filter(os.path.isabs, entries):
            if program := shutil.which(
                os.path.join(entry, "git.exe" if os.name == "nt" else "git")
            ):
                return program
        raise GitError("git is not installed")

    @property
    def _location(self) -> dict[str, str]:
        return {"GIT_WORK_TREE": str(self.root)} if _has_git(self.root) else {}

    @cached_property
    def _filters_off(self) -> dict[str, str]:
        keys = self.records(
            "config", "-z", "--name-only", "--get-regexp", r"^filter\.", accept=(0, 1)
        )
        return {
            f"{key.rpartition('.')[0]}.{setting}": "false" if setting == "required" else ""
            for key in keys
            for setting in ("clean", "smudge", "process", "required")
        }


def _end(process: subprocess.Popen[bytes]) -> None:
    """Ends git if it still runs, with the helpers that a fetch starts."""
    if process.returncode is not None:
        return
    if sys.platform == "win32":
        process.kill()
    else:
        with suppress(OSError):
            os.killpg(process.pid, signal.SIGKILL)


@contextmanager
def _as_input(data: bytes | None) -> Iterator[int]:
    if data is None:
        yield subprocess.DEVNULL
        return
    # An unnamed file, because `communicate` stops feeding a pipe after its first timeout.
    with tempfile.TemporaryFile() as file:
        file.write(data)
        file.seek(0)
        yield file.fileno()


def _as_variables(settings: Mapping[str, str]) -> dict[str, str]:
    # Unlike `-c`, variables carry a filter's name safely whatever characters it holds.
    variables = {"GIT_CONFIG_COUNT": str(len(settings))}
    for index, (key, value) in enumerate(settings.items()):
        variables |= {f"GIT_CONFIG_KEY_{index}": key, f"GIT_CONFIG_VALUE_{index}": value}
    return variables

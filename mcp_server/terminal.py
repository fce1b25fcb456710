"""What a command has to work with: the environment, progress, and somewhere to print."""

import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Self, TextIO

from checks.core.conclusion import AnyReport
from checks.core.environment import Environment
from checks.core.report import Report
from checks.core.text import safe_line
from checks.sources.repository import Repository
from mcp_server.record import as_json
from mcp_server.render.screen import Screen

if TYPE_CHECKING:
    from rich.progress import Progress

_QUIET_SECONDS = 0.5
"""A run that ends sooner shows no progress at all."""


class Terminal:
    def __init__(self, environment: Environment, *, as_json: bool) -> None:
        self.environment = environment
        self.as_json = as_json
        self._root = environment.cwd
        self._shows_progress = sys.stderr.isatty()
        self._started = time.monotonic()
        self._bar: Progress | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self._clear_progress()

    def open(self, path: str | Path, *, as_root: bool = False) -> Repository:
        repository = Repository(path, self.environment, self.progress, as_root=as_root)
        self._root = repository.root
        return repository

    def screen(self, stream: TextIO | None = None) -> Screen:
        self._clear_progress()
        return Screen(stream or sys.stdout, self.environment.variables)

    def write(self, text: str) -> None:
        """Prints text exactly as given. The caller has made it safe."""
        self._clear_progress()
        sys.stdout.write(text)

    def show(self, report: AnyReport, render: Callable[[AnyReport, Screen], None]) -> int:
        """Prints the report in the form asked for, and returns the exit status."""
        if self.as_json:
            self.write(as_json(report) + "\n")
        else:
            render(report, self.screen())
        return report.exit_code

    def refuse(self, audit: str, reason: str) -> int:
        root = self._root.as_posix()
        report = Report(headline=reason, audit=audit, root=root, outcome="refused", reason=reason)
        if self.as_json:
            self.write(as_json(report) + "\n")
        print(f"ctxscope: {safe_line(reason)}", file=sys.stderr)
        return report.exit_code

    def progress(self, label: str, done: int, total: int | None) -> None:
        if not self._shows_progress or time.monotonic() - self._started < _QUIET_SECONDS:
            return
        if self._bar is None:
            self._bar = _start_bar()
        task = self._bar.tasks[0]
        task.total = total  # `update` reads None as "leave it".
        self._bar.update(task.id, description=safe_line(label, 60), completed=done)

    def _clear_progress(self) -> None:
        if self._bar is not None:
            self._bar.stop()
            self._bar = None


def _start_bar() -> "Progress":
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

    columns = (TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn())
    bar = Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
    bar.add_task("", total=None)
    bar.start()
    return bar

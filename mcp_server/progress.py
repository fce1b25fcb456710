"""The progress bar of a long run on a terminal."""

import sys
import time
from typing import TYPE_CHECKING

from checks.core.text import safe_line

if TYPE_CHECKING:
    from rich.progress import Progress

_QUIET_SECONDS = 0.5
"""A run that ends sooner shows no progress at all."""


class ProgressBar:
    def __init__(self) -> None:
        self._is_shown = sys.stderr.isatty()
        self._started = time.monotonic()
        self._bar: Progress | None = None

    def __call__(self, label: str, done: int, total: int | None) -> None:
        if not self._is_shown or time.monotonic() - self._started < _QUIET_SECONDS:
            return
        if self._bar is None:
            self._bar = _start_bar()
        task = self._bar.tasks[0]
        task.total = total  # `update` reads None as "leave it".
        self._bar.update(task.id, description=safe_line(label, 60), completed=done)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.stop()


def _start_bar() -> "Progress":
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

    columns = (TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn())
    bar = Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
    bar.add_task("", total=None)
    bar.start()
    return bar

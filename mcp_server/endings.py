"""The ways in which a run is cut short from outside: a signal, or output that has nowhere to go."""

import errno
import os
import signal
import threading
from types import FrameType

from checks.sources.leftovers import end_all

_WRITE_FAILURES = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_RETRY_SECONDS = 0.01
_SIGNALS = [signal.Signals[name] for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]


class Ended(KeyboardInterrupt):
    """A signal asked the process to end. It unwinds the run as Ctrl-C does."""

    def __init__(self, number: int) -> None:
        self.status = 128 + number


def is_write_failure(error: BaseException) -> bool:
    """Whether the reader has left or the disk is full, neither of which is a bug."""
    is_full = isinstance(error, OSError) and error.errno in _WRITE_FAILURES
    return is_full or isinstance(error, BrokenPipeError)


def clean_up_on_signals(*, unwind: bool) -> None:
    """With `unwind` the main thread then raises `Ended`. Without, the process dies at once."""

    def end(number: int, frame: FrameType | None) -> None:
        if not end_all():
            # Waiting here could be waiting for the very code that the signal interrupted.
            threading.Timer(_RETRY_SECONDS, os.kill, (os.getpid(), number)).start()
            return
        if unwind:
            raise Ended(number)
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)

    for number in _SIGNALS:
        if signal.getsignal(number) != signal.SIG_IGN:  # As `nohup` leaves it.
            signal.signal(number, end)

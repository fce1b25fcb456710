"""The log on standard error, which holds tracebacks and so may quote what was being read."""

import logging
from collections.abc import Iterator
from traceback import TracebackException
from typing import Any

from checks.core.text import safe_block


def start_log(level: str) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_SafeFormatter("ctxscope: %(message)s"))
    logging.basicConfig(level=level, handlers=[handler], force=True)


class _SafeFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return safe_block(super().format(record))

    def formatException(self, ei: Any) -> str:  # noqa: N802
        return "".join(_traceback(TracebackException(*ei), ei[1])).removesuffix("\n")


def _traceback(trace: TracebackException, error: BaseException) -> Iterator[str]:
    """A cause gives only its type: a parser's message quotes its input, cut at any point."""
    yield from trace.format(chain=False)
    cause, link = error.__cause__ or error.__context__, trace.__cause__ or trace.__context__
    while cause and link:
        yield f"Caused by {type(cause).__name__} at:\n"
        yield from link.stack.format()
        cause, link = cause.__cause__ or cause.__context__, link.__cause__ or link.__context__

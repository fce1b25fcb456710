"""Streams a transcript's lines, and reads the fields of a record without trusting their shape."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, BinaryIO

from pydantic_core import from_json

from checks.core.errors import Unreadable

Record = dict[str, Any]

MAX_LINE_BYTES = 64 * 1024 * 1024
"""A line holds an image or a PDF twice, in base64."""

BOOKKEEPING_TYPES = frozenset(
    {"agent-name", "ai-title", "api-request", "api-request-blob", "api-request-route"}
    | {"api-request-shape", "atis-latch", "call-started", "cost-state", "custom-title"}
    | {"file-history-snapshot", "last-prompt", "mode", "permission-mode", "progress"}
    | {"queue-operation", "summary", "tools-used"}
)
"""Records that are known to add nothing to the conversation."""

_BUFFER_BYTES = 64 * 1024


@contextmanager
def opened(path: Path) -> Iterator[BinaryIO]:
    """Raises `Unreadable`, also for a failure while reading."""
    try:
        if not os.path.isfile(path):
            raise Unreadable("not a regular file")
        with open(path, "rb", buffering=_BUFFER_BYTES) as file:
            yield file
    except OSError as error:
        raise Unreadable((error.strerror or "cannot be read").lower()) from error


def lines_of(file: BinaryIO) -> Iterator[bytes]:
    """Split on LF alone. Of a line over the limit only the start is given, which cannot parse."""
    read = file.readline
    while line := read(MAX_LINE_BYTES):
        if len(line) == MAX_LINE_BYTES and not line.endswith(b"\n"):
            line = line[:1]
            while (rest := read(_BUFFER_BYTES)) and not rest.endswith(b"\n"):
                pass
        yield line


def parse_record(line: bytes) -> Record | None:
    """None for a line that is cut, damaged or not an object."""
    try:
        record = from_json(line, cache_strings="keys")
    except ValueError:
        try:
            # Slower, but it takes half an emoji, a byte order mark and a stray byte.
            record = json.loads(line.decode("utf-8-sig", "replace"), strict=False)
        except (ValueError, RecursionError):
            return None
    return record if type(record) is dict else None


def time_of(record: Record) -> datetime | None:
    try:
        time = datetime.fromisoformat(record["timestamp"])
        return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
    except (KeyError, TypeError, ValueError, OverflowError):
        return None


def own_request_usage(record: Record) -> tuple[str, Record] | None:
    """The id and usage of a request that the client made for itself, once it was answered."""
    answer = as_object(as_object(record.get("attachment")).get("came"))
    usage = as_object(answer.get("usage"))
    return (as_text(answer.get("requestId")), usage) if usage else None


def as_text(value: Any) -> str:
    return value if type(value) is str else ""


def as_object(value: Any) -> Record:
    return value if type(value) is dict else {}


def as_texts(value: Any) -> list[str]:
    return [item for item in value if type(item) is str] if type(value) is list else []


def as_objects(value: Any) -> list[Record]:
    return [item for item in value if type(item) is dict] if type(value) is list else []


def visible_text(content: Any) -> str:
    """What the model read of some content, which is a string or a list of blocks."""
    if type(content) is str:
        return content
    return "".join([as_text(block.get("text")) for block in as_objects(content)])

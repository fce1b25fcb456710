"""Reads one file, without hanging on a pipe or trusting its size or encoding."""

import codecs
import os
import stat
from pathlib import Path

from checks.core.errors import Unreadable

MAX_FILE_BYTES = 8 * 1024 * 1024

_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_BINARY_TEST_BYTES = 8_000
"""As in git. A stray NUL further on does not make a long text binary."""
_OPEN_FLAGS = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)


def read_bytes(path: Path | str, limit: int = MAX_FILE_BYTES) -> bytes:
    """A regular file's content. Raises `Unreadable`, also past `limit` bytes."""
    data = read_head(path, limit + 1)
    if len(data) > limit:
        raise Unreadable(f"larger than the limit of {limit:,} bytes")
    return data


def read_head(path: Path | str, size: int) -> bytes:
    """A regular file's first `size` bytes. Raises `Unreadable`."""
    try:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):
            raise Unreadable("not a regular file")
        with open(os.open(path, _OPEN_FLAGS), "rb") as file:
            return file.read(min(size, status.st_size))
    except OSError as error:
        if isinstance(error, FileNotFoundError) and os.path.islink(path):
            raise Unreadable("a link that leads nowhere") from error
        raise Unreadable((error.strerror or "cannot be opened").lower()) from error
    except ValueError as error:
        raise Unreadable("not a valid path") from error


def encoding_of(data: bytes) -> str:
    """The codec that reads these bytes. Raises `Unreadable` for binary data."""
    for mark, encoding in _BYTE_ORDER_MARKS:
        if data.startswith(mark):
            return encoding
    if b"\0" in data[:_BINARY_TEST_BYTES]:
        raise Unreadable("binary, or UTF-16 without a byte order mark")
    if data.isascii():
        return "utf-8"
    try:
        data.decode("utf-8")
    except UnicodeDecodeError:
        # A few stray bytes among valid UTF-8 are damage; only stray bytes mean a legacy encoding.
        if data.decode("utf-8", "ignore").isascii():
            return "cp1252"
    return "utf-8"


def decode(data: bytes) -> str:
    """Text as its author meant it: no byte order mark, and LF line ends. Raises `Unreadable`."""
    return with_lf(data.decode(encoding_of(data), "replace").removeprefix("\ufeff"))


def with_lf(text: str) -> str:
    """Line ends as LF. Among LFs a stray CR becomes a space, so that lines number as in git."""
    if "\r" not in text:
        return text
    return text.replace("\r\n", "\n").replace("\r", " " if "\n" in text else "\n")


def split_lines(text: str) -> list[str]:
    """Lines split on LF alone. A final newline adds none."""
    return text.removesuffix("\n").split("\n") if text else []

"""Keeps repository text harmless, and words numbers the same way everywhere."""

import re

_INVISIBLE = (
    r"\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f"  # controls, but for tab and the line ends
    r"\u061c\u200b\u200e\u200f\u2028-\u202e\u2060-\u2069\ufeff"  # bidirectional and zero-width
    r"\ud800-\udfff"  # what undecodable bytes become; one of them kills a JSON-RPC stream
    r"\U000e0000-\U000e007f"  # tag characters, which hide text from people but not from models
)
_UNSAFE_IN_LINE = re.compile(rf"[{_INVISIBLE}\r\n]")
# A diff of a file's first line must keep its byte order mark to match the file.
_UNSAFE_IN_BLOCK = re.compile(rf"[{_INVISIBLE}](?<!\n[-+ ]\ufeff)|\r(?!\n)")

MAX_LINE_CHARS = 2_000
EXCERPT_CHARS = 120


def safe_line(text: str, limit: int = MAX_LINE_CHARS) -> str:
    """One capped line, with a visible mark in place of each character that could mislead."""
    if len(text) > limit:
        text = text[: limit - 1] + "…"
    if text.isascii() and text.isprintable():
        return text
    return _UNSAFE_IN_LINE.sub("\ufffd", text.replace("\t", " "))


def safe_block(text: str) -> str:
    """Like `safe_line` for a diff or a document: tabs and line ends survive."""
    return _UNSAFE_IN_BLOCK.sub("\ufffd", text)


def excerpt(text: str, limit: int = EXCERPT_CHARS) -> str:
    """Repository text, short enough to quote inside a message."""
    return safe_line(" ".join(text[: limit * 8].split()), limit)


def counted(number: int, singular: str, plural: str | None = None) -> str:
    """`1 file`, `1,200 files`."""
    return f"{number:,} {singular if number == 1 else plural or singular + 's'}"

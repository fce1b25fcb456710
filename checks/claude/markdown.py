"""Where the client's Markdown reader differs from ours, and the comments that it removes."""

import re
from collections.abc import Iterator
from itertools import pairwise

from checks.sources.markdown import Block, Document

ESCAPED = "\u2e3a"
"""Stands for a backslash escape, which ends a run of text. It is punctuation, as they are."""
COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)

_ESCAPE = re.compile(r"\\[!-/:-@\[-_{-~]")
_TABLE_DELIMITER = re.compile(r"^(?=[^\n|]*\|)(?=[^\n-]*-)[ \t>:|-]+$", re.MULTILINE)
_TAG_WITH_UNDERSCORE = re.compile(r"^[ \t>]*</?[A-Za-z][A-Za-z0-9-]*_[\w-]*", re.MULTILINE)
_LONE_TAG = re.compile(r" ?<(?!pre|script|style)[A-Za-z][^<>@]*>\s*")
_MAX_PASSES = 3
_COMMENT_AT_MARGIN = re.compile(r"(?:^|[\r\n]) {0,3}<!--")


def client_view(body: str) -> Document:
    """A text without frontmatter, respelled so that it parses as it does in the client.

    The client has no tables, takes `<my_tag>` for HTML, and a byte order mark for a letter.
    Lines keep their numbers. Raises `Unreadable`.
    """
    text = _TABLE_DELIMITER.sub(lambda row: row[0].replace("|", ":"), _with_lf(body))
    text = _TAG_WITH_UNDERSCORE.sub(lambda tag: tag[0].replace("_", "-"), text)
    text = _ESCAPE.sub(ESCAPED, text).replace("\ufeff", "\xa0")
    view = Document(text, frontmatter=False)
    for _ in range(_MAX_PASSES):
        respelled = dict((*_indented_html(view), *_list_endings(view)))
        if not respelled:
            break
        lines = (respelled.get(number, line) for number, line in enumerate(view.lines, 1))
        view = Document("\n".join(lines), frontmatter=False)
    return view


def is_comment(block: Block) -> bool:
    return block.kind == "html" and block.text.lstrip().startswith("<!--") and "-->" in block.text


def without_comments(body: str) -> str:
    """Top-level block comments go, and then line ends become LF. Raises `Unreadable`."""
    if not _COMMENT_AT_MARGIN.search(body):
        return body
    comments = [b for b in client_view(body).blocks if is_comment(b) and not b.containers]
    if not comments:
        return body
    lines = [line + "\n" for line in _with_lf(body).split("\n")]
    for block in comments:
        start, end = block.line - 1, block.end_line
        while end < len(lines) and lines[end] == "\n":
            end += 1
        rest = COMMENT.sub("", "".join(lines[start:end]))
        lines[start:end] = [rest if rest.strip() else "", *[""] * (end - start - 1)]
    return "".join(lines)


def _indented_html(view: Document) -> Iterator[tuple[int, str]]:
    """Indented HTML does not end a paragraph in the client."""
    for before, block in pairwise(view.blocks):
        is_adjacent = before.kind == "paragraph" and before.end_line + 1 == block.line
        if block.kind == "html" and is_adjacent and not (block.containers or before.containers):
            line = view.lines[block.line - 1]
            if line.startswith(" "):
                yield block.line, f"    {line}"


def _list_endings(view: Document) -> Iterator[tuple[int, str]]:
    """An opening tag at the margin ends a list, and so does a fence's line that is not indented."""
    for block in view.blocks:
        if block.containers[:1] != ("list",):
            continue
        for number, line in enumerate(view.lines[block.line : block.end_line], block.line + 1):
            if block.kind == "paragraph" and _LONE_TAG.fullmatch(line):
                yield number, "<div>"
            elif block.kind == "fence" and line[:1].strip():
                yield from ((earlier, "") for earlier in range(block.line, number))
                break


def _with_lf(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")

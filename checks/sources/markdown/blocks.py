"""Finds the leaf blocks of a document and the lines that each covers.

Mistune keeps no positions, but it parses a quote or list item from a copy that has the same lines
without their markers. So each token is stamped with its line in that copy, and the offsets are
added up on the way down.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

import mistune
from mistune.plugins.table import table, table_in_list, table_in_quote

Token = dict[str, Any]
Container = Literal["list", "quote"]

_BARE_LIST_MARKER = re.compile(r"[ \t]*(?:[*+-]|\d{1,9}[.)])\s*")
_DESTINATION = re.compile(r"\s*(?:<([^>\n]*)>|(\S+))")


@dataclass(frozen=True, slots=True, eq=False)
class Block:
    kind: Literal["paragraph", "heading", "fence", "indented", "html", "row", "break", "definition"]
    line: int
    end_line: int
    """Inclusive. A fence's closing line, a heading's underline and a header's delimiter count."""
    containers: tuple[Container, ...]
    text: str = ""
    """Without container markers or a fence's own lines. For a link definition, the destination."""
    level: int = 0
    """A heading's level. For a table row, 1 marks the header."""
    info: str = ""
    """A fence's info string, or a link definition's label."""
    cells: tuple[str, ...] = ()
    tight: bool = False
    """Whether a paragraph is in a list whose items have no blank lines between them."""


class _State(mistune.BlockState):
    def __init__(self, parent: Any = None) -> None:
        super().__init__(parent)
        self._position = self._line = 0
        self.copies: dict[int, str] = parent.copies if parent else {}

    def process(self, src: str) -> None:
        super().process(src)
        self.copies[id(self.tokens)] = src

    def line_at(self, position: int) -> int:
        """Counted from the last position asked for, which is always near."""
        self._line += self.src.count("\n", self._position, position)
        self._line -= self.src.count("\n", position, self._position)
        self._position = position
        return self._line

    def append_token(self, token: Token) -> None:
        super().append_token(token)
        # Indented code takes a short cut past `parse_method`.
        if token.get("style") == "indent":
            token["line"] = self.line_at(self.cursor)

    def add_paragraph(self, text: str) -> None:
        super().add_paragraph(text)
        self.tokens[-1].setdefault("line", self.line_at(self.cursor))


class _Parser(mistune.BlockParser):
    def parse_method(self, m: re.Match[str], state: mistune.BlockState) -> int | None:
        assert isinstance(state, _State)
        # A quote is slipped in before the last token, which may be an older one.
        known = max(len(state.tokens) - 1, 0)
        line = state.line_at(m.start())
        in_paragraph = bool(state.tokens) and state.tokens[-1]["type"] == "paragraph"
        end = super().parse_method(m, state)
        if end and m.lastgroup == "ref_link" and not in_paragraph:
            found = _DESTINATION.match(state.src, m.end(), end)
            target = found[1] or found[2] or "" if found else ""
            state.append_token({"type": "definition", "label": m["reflink_1"], "raw": target})
        for token in state.tokens[known:]:
            if end and "line" not in token:
                token["line"] = line
                token["end"] = state.line_at(min(end, state.cursor_max) - 1)
        return end

    def parse(self, state: mistune.BlockState, rules: list[str] | None = None) -> None:
        super().parse(state, rules)
        state.tokens.sort(key=lambda token: token["line"])


_BLOCK_PARSER = mistune.Markdown(
    block=_Parser(), plugins=[table, table_in_list, table_in_quote]
).block


def parse_blocks(text: str) -> tuple[list[Block], dict[str, Any]]:
    """The blocks in order, and the link definitions that `parse_spans` needs."""
    state = _State()
    state.process(text if text.endswith("\n") else text + "\n")
    _BLOCK_PARSER.parse(state)
    return list(_leaves(state.tokens, 1, (), state.copies)), {"ref_links": state.env["ref_links"]}


def _leaves(
    tokens: list[Token], first: int, containers: tuple[Container, ...], copies: dict[int, str]
) -> Iterator[Block]:
    source: list[str] = []
    for token in tokens:
        line = first + token["line"]
        match token["type"]:
            case "blank_line":
                pass
            case "block_quote":
                yield from _leaves(token["children"], line, (*containers, "quote"), copies)
            case "list":
                source = source or copies[id(tokens)].split("\n")
                for item, offset in _items(token, source, copies):
                    yield from _leaves(item, first + offset, (*containers, "list"), copies)
            case "table":
                yield from _rows(token, line, containers)
            case _:
                yield _leaf(token, line, first + token.get("end", 0), containers)


def _items(
    token: Token, source: list[str], copies: dict[int, str]
) -> Iterator[tuple[list[Token], int]]:
    """Each item's tokens, and the line of `source` at which its copy begins."""
    line = token["line"]
    for item in token["children"]:
        while line < len(source) - 1 and not source[line].strip(" \t\v\f"):
            line += 1
        # The copy leaves out a first line that holds only the marker.
        line += bool(_BARE_LIST_MARKER.fullmatch(source[min(line, len(source) - 1)]))
        yield item["children"], line
        copy = copies[id(item["children"])].rstrip(" \t\v\f\n")
        line += copy.count("\n") + 1 if copy else 0


def _rows(token: Token, line: int, containers: tuple[Container, ...]) -> Iterator[Block]:
    head, body = token["children"]
    yield Block("row", line, line + 1, containers, level=1, cells=_cells(head))
    for number, row in enumerate(body["children"], line + 2):
        yield Block("row", number, number, containers, cells=_cells(row))


def _cells(row: Token) -> tuple[str, ...]:
    return tuple(cell["text"] for cell in row["children"])


def _leaf(token: Token, line: int, end: int, containers: tuple[Container, ...]) -> Block:
    text: str = token.get("text") or token.get("raw") or ""
    last = line + text.rstrip("\n").count("\n")
    attributes = token.get("attrs", {})
    match token["type"], token.get("style"):
        case "heading", style:
            end = last + (style == "setext")
            return Block("heading", line, end, containers, text.rstrip("\n"), attributes["level"])
        case "block_code", "fenced":
            return Block("fence", line, end, containers, text, info=attributes.get("info", ""))
        case "block_code", _:
            return Block("indented", line, last, containers, text)
        case "block_html", _:
            return Block("html", line, last, containers, text)
        case "definition", _:
            return Block("definition", line, end, containers, text, info=token["label"])
        case "thematic_break", _:
            return Block("break", line, line, containers)
        case kind, _:
            text = text.rstrip("\n")
            return Block("paragraph", line, last, containers, text, tight=kind == "block_text")

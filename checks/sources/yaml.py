"""The one YAML reader: a bounded tree of YAML 1.2 nodes that know their lines."""

import warnings
from dataclasses import dataclass
from typing import Any, Literal

from ruamel.yaml import YAML, nodes
from ruamel.yaml.error import MarkedYAMLError, YAMLError

from checks.core.errors import Unreadable
from checks.core.text import excerpt

MAX_YAML_CHARS = 1024 * 1024
MAX_YAML_DEPTH = 50
MAX_YAML_NODES = 200_000
"""Counted with aliases expanded, since a few hundred bytes of them can describe millions."""

Kind = Literal["string", "integer", "float", "boolean", "null", "timestamp", "list", "mapping"]

_SCALAR_KINDS: dict[str, Kind] = {
    "tag:yaml.org,2002:int": "integer",
    "tag:yaml.org,2002:float": "float",
    "tag:yaml.org,2002:bool": "boolean",
    "tag:yaml.org,2002:null": "null",
    "tag:yaml.org,2002:timestamp": "timestamp",
}
_MERGE_TAG = "tag:yaml.org,2002:merge"

# A reused anchor is legal, and the library's warning would quote the file on stderr.
warnings.filterwarnings("ignore", module=r"ruamel\.yaml")


@dataclass(frozen=True, slots=True)
class Node:
    kind: Kind
    line: int
    text: str = ""
    """A scalar as written, without its quotes: `1.10` stays `1.10`."""
    style: str = ""
    """A scalar's quote or block indicator. Empty for a plain one."""
    items: tuple["Node", ...] = ()
    entries: tuple[tuple["Node", "Node"], ...] = ()

    def get(self, key: str) -> "Node | None":
        return next((value for name, value in self.entries if name.text == key), None)

    def line_of(self, *path: str | int) -> int:
        """The line of the key or item at `path`, or of the nearest one above it that exists."""
        if path:
            step, rest = path[0], path[1:]
            if isinstance(step, int) and step < len(self.items):
                return self.items[step].line_of(*rest)
            for key, value in self.entries:
                if key.text == str(step):
                    return value.line_of(*rest) if rest and value.kind != "null" else key.line
        return self.line

    def plain(self) -> Any:
        """Ordinary Python values. Keys and timestamps stay text."""
        match self.kind:
            case "mapping":
                return {key.text: value.plain() for key, value in self.entries}
            case "list":
                return [item.plain() for item in self.items]
            case "null":
                return None
            case "boolean":
                return self.text.lower() == "true"
            case "integer" | "float":
                return _number(self.text, self.kind)
            case _:
                return self.text


def parse_yaml(text: str, *, first_line: int = 1, allow_duplicates: bool = False) -> Node:
    """The first document. Raises `Unreadable`. With `allow_duplicates`, the last key wins."""
    if len(text) > MAX_YAML_CHARS:
        raise Unreadable(f"YAML longer than the limit of {MAX_YAML_CHARS:,} characters")
    # A new, pure-Python instance: one is not thread-safe, and the C parser crashes on deep input.
    reader = YAML(typ="safe", pure=True)
    reader.max_depth = MAX_YAML_DEPTH
    try:
        root = next(iter(reader.compose_all(text)), None)
    except MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        line = min(mark.line, text.rstrip("\n").count("\n")) + first_line if mark else None
        raise Unreadable(f"invalid YAML: {excerpt(error.problem or 'syntax')}", line) from error
    except (YAMLError, ValueError, AssertionError, RecursionError) as error:
        raise Unreadable(f"invalid YAML: {excerpt(str(error).partition(chr(10))[0])}") from error
    if root is None:
        return Node("null", first_line)
    return _Converter(first_line, allow_duplicates).convert(root, 0)


class _Converter:
    def __init__(self, first_line: int, allow_duplicates: bool) -> None:
        self._first_line = first_line
        self._allow_duplicates = allow_duplicates
        self._count = 0

    def convert(self, node: nodes.Node, depth: int) -> Node:
        line = node.start_mark.line + self._first_line
        self._count += 1
        if depth > MAX_YAML_DEPTH:
            raise Unreadable(f"YAML nested deeper than {MAX_YAML_DEPTH} levels", line)
        if self._count > MAX_YAML_NODES:
            raise Unreadable(f"YAML expands to more than {MAX_YAML_NODES:,} values", line)
        if isinstance(node, nodes.SequenceNode):
            return Node("list", line, items=tuple(self.convert(n, depth + 1) for n in node.value))
        if isinstance(node, nodes.MappingNode):
            return Node("mapping", line, entries=self._entries(node, depth + 1))
        kind = _SCALAR_KINDS.get(str(node.tag), "string")
        return Node(kind, line, node.value, getattr(node, "style", None) or "")

    def _entries(self, mapping: nodes.MappingNode, depth: int) -> tuple[tuple[Node, Node], ...]:
        own: dict[str, tuple[Node, Node]] = {}
        merged: dict[str, tuple[Node, Node]] = {}
        for raw_key, raw_value in mapping.value:
            key, value = self.convert(raw_key, depth), self.convert(raw_value, depth)
            if str(raw_key.tag) == _MERGE_TAG:
                for source in value.items if value.kind == "list" else (value,):
                    if source.kind != "mapping":
                        raise Unreadable("invalid YAML: only mappings can be merged", key.line)
                    merged = {entry[0].text: entry for entry in source.entries} | merged
            elif key.text in own and not self._allow_duplicates:
                raise Unreadable(f"invalid YAML: duplicate key '{excerpt(key.text)}'", key.line)
            else:
                own[key.text] = (key, value)
        return tuple((merged | own).values())


def _number(text: str, kind: Kind) -> int | float | str:
    digits = text.replace("_", "").lower()
    try:
        if kind == "float":
            return float(digits.replace(".inf", "inf").replace(".nan", "nan"))
        return int(digits, 0 if digits.lstrip("+-").startswith(("0x", "0o", "0b")) else 10)
    except ValueError:
        return text

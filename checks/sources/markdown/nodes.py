"""What a document is made of."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

Container = Literal["list", "quote"]


@dataclass(frozen=True, slots=True, eq=False)
class Block:
    """A block that holds no other, such as a paragraph or a table's row, with its lines."""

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
    """As many as the header has. A short row is padded, and the last cell takes any surplus."""


class Span(NamedTuple):
    """A run of text, a code span, a link, an image or a tag inside a block."""

    kind: Literal["text", "code", "link", "image", "html"]
    line: int
    """Where it starts. For a link, the line of its closing bracket, where the destination is."""
    text: str
    """Escapes are resolved. A text run ends at any markup or line break. A link has its label."""
    url: str = ""
    """A link's destination, percent-encoded."""
    reference: bool = False
    """Whether a link takes its destination from a definition."""
    in_link: bool = False
    start: int = 0
    end: int = 0
    """Offsets in `Document.text` of code, HTML, an autolink or a link's `](…)`. Zero for text."""

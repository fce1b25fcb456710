"""The one Markdown reader: mistune's blocks and spans, each with its exact place in the source."""

from checks.sources.markdown.blocks import Block
from checks.sources.markdown.document import Document
from checks.sources.markdown.spans import Span

__all__ = ["Block", "Document", "Span"]

"""The one Markdown reader: mistune's blocks and spans, each with its exact place in the source."""

from checks.sources.markdown.document import Document
from checks.sources.markdown.nodes import Block, Span

__all__ = ["Block", "Document", "Span"]

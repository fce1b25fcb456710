"""The one Markdown reader: mistune's blocks and spans, each with its exact place in the source."""

from checks.sources.markdown.document import Document
from checks.sources.markdown.nodes import Block, Span

MARKDOWN_SUFFIXES = (".md", ".markdown", ".mdc", ".mdx")

__all__ = ["MARKDOWN_SUFFIXES", "Block", "Document", "Span"]

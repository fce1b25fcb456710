"""Authoring standards: changed Markdown against the standards that claim it, and the whole tree."""

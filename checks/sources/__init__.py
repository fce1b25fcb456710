"""Readers of the outside world: files, git, Markdown, YAML, JSON and tokens."""

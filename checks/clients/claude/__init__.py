"""The model of the Claude Code client: what it loads, lists and records."""

CLIENT_VERSION = "2.1.358"
"""The release on which every number and behaviour in this package was observed."""

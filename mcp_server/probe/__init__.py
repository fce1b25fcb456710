"""Asks MCP servers for their tools. The only code that starts a configured program."""

DEFAULT_SECONDS = 30
"""As long as the client itself waits for a server."""
MAX_SECONDS = 600

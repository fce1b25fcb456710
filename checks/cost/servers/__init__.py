"""What each MCP server costs a session, deferred or resident."""

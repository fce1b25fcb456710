"""How the client finds MCP servers, and what it sends the model for their tools."""

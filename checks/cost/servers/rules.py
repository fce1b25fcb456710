"""The rules of `ctxscope mcp`. All are advisory."""

from checks.core.rules import Rule

BROKEN_MCP_CONFIG = Rule(
    id="broken-mcp-config",
    severity="P2",
    summary="A file that declares MCP servers cannot be read, so none of them starts.",
    why="""Claude Code takes strict JSON in UTF-8. One comment or trailing comma loses every
    server in the file, and the session goes on without them.""",
    fix="Correct the file at the line given.",
    bad='{"mcpServers": {"db": {"command": "db-server"},}}',
    good='{"mcpServers": {"db": {"command": "db-server"}}}',
)

INVALID_MCP_SERVER = Rule(
    id="invalid-mcp-server",
    severity="P2",
    summary="Claude Code skips a server because of a missing or mistyped key.",
    why="""Other editors infer a transport from `url` and accept numbers in `env`. Claude Code
    does neither. The other servers of the file still start.""",
    fix="Correct the key that the finding names.",
    bad='"docs": {"url": "https://example.org/mcp"}',
    good='"docs": {"type": "http", "url": "https://example.org/mcp"}',
)

MISPLACED_MCP_SERVERS = Rule(
    id="misplaced-mcp-servers",
    severity="P2",
    summary="Servers are declared where Claude Code does not look for them.",
    why="""It reads the `mcpServers` key of `.mcp.json` and `~/.claude.json`, and plugins. Servers
    in a settings file, in a file under `.claude/` or outside that key never start. Other editors'
    files, such as `.cursor/mcp.json`, are left alone.""",
    fix="Move them under `mcpServers` in the project's `.mcp.json`, or run `claude mcp add`.",
    bad='# .claude/settings.json\n{"mcpServers": {"db": {"command": "db-server"}}}',
    good='# .mcp.json\n{"mcpServers": {"db": {"command": "db-server"}}}',
)

UNSET_MCP_VARIABLE = Rule(
    id="unset-mcp-variable",
    severity="P3",
    personal=True,
    summary="A server's entry uses a variable that has no value and no default.",
    why="""The server starts anyway and gets the text `${NAME}`, which tends to surface much later
    as a refused login or a missing file. The finding depends on the environment in which ctxscope
    runs. Arguments are left alone where a shell, or the entry's own `env`, supplies the name, and
    so are a plugin's variables in that plugin's own repository.""",
    fix="Export it, set it under `env` in the user's settings, or write `${NAME:-default}`.",
    bad='"args": ["${CLAUDE_PROJECT_DIR}/server.js"]',
    good='"args": ["${CLAUDE_PROJECT_DIR:-.}/server.js"]',
)

IGNORED_MCP_KEY = Rule(
    id="ignored-mcp-key",
    severity="P3",
    summary="A server's entry has a key that other editors obey and Claude Code does not.",
    why="""A server with `"disabled": true` or `"enabled": false` still starts and still costs
    tokens. One with `cwd` runs in the session's directory all the same.""",
    fix="Turn it off in `/mcp` or with `disabledMcpjsonServers`. Change directory in a script.",
    bad='# .mcp.json\n{"mcpServers": {"db": {"command": "db-server", "disabled": true}}}',
    good="""
        # .mcp.json
        {"mcpServers": {"db": {"command": "db-server"}}}
        # .claude/settings.json
        {"disabledMcpjsonServers": ["db"]}
    """,
)

DROPPED_MCP_TOOL = Rule(
    id="dropped-mcp-tool",
    severity="P3",
    personal=True,
    summary="A server lists a tool that Claude Code leaves out.",
    why="""The API would refuse its name or its input schema, so the model can never call it. Only
    a probe or a saved list shows this.""",
    fix="Give the server a shorter name, or correct the schema in the server.",
    bad='"properties": {"$top": {"type": "integer"}}',
    good='"properties": {"top": {"type": "integer"}}',
)

TRUNCATED_MCP_TEXT = Rule(
    id="truncated-mcp-text",
    severity="P3",
    personal=True,
    summary="A server's instructions, or a resident tool's description, are cut at the cap.",
    why="""Every request pays for the text up to the cap, and the model never sees the rest.
    Deferred tools are left alone: they cost their name.""",
    fix="Shorten the text in the server, with what matters most at the start.",
    bad="""
        The server's instructions describe each table, with all of its columns.
        ... 99 more such lines
    """,
    good="Call `describe_table` before you write a query.",
)

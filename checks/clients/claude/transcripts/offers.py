"""Which skills, agents and servers a record offers to the model, and which a call uses."""

from collections.abc import Iterator

from checks.clients.claude.servers.tools import MCP_PREFIX, tool_prefix
from checks.clients.claude.transcripts.records import Record
from checks.clients.claude.transcripts.snapshot import listed_skills
from checks.sources.json import as_objects, as_text, as_texts

_RESOURCE_TOOLS = frozenset({"ListMcpResourcesTool", "ReadMcpResourceTool"})


def offers_in(attachment: Record) -> Iterator[tuple[str, str]]:
    """`("skill" | "agent" | "server", name)`, a server being named as in its tools' names."""
    match attachment.get("type"):
        case "skill_listing":
            yield from (("skill", name) for name in listed_skills(attachment))
        case "agent_listing_delta":
            yield from (("agent", name) for name in as_texts(attachment.get("addedTypes")))
        case "mcp_instructions_delta":
            names = as_texts(attachment.get("addedNames"))
            yield from (("server", server_label(name)) for name in names)
        case "deferred_tools_delta" | "prompt_snapshot":
            resident = [as_text(tool.get("name")) for tool in as_objects(attachment.get("tools"))]
            tools = as_texts(attachment.get("addedNames")) + resident
            yield from (("server", name) for name in map(server_of, tools) if name)


def server_of(tool: str, arguments: Record | None = None) -> str | None:
    """The server that a call goes to, spelled as in its tools' names. None for other tools."""
    if tool.startswith(MCP_PREFIX):
        return tool.removeprefix(MCP_PREFIX).partition("__")[0]
    if tool in _RESOURCE_TOOLS and arguments:
        return server_label(as_text(arguments.get("server")))
    return None


def server_label(name: str) -> str:
    """A configured name as the client spells it inside a tool's name."""
    return server_of(tool_prefix(name)) or ""

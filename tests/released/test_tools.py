"""The released MCP tools."""

from tests.released import facts


async def test_the_server_lists_every_tool_as_it_was(folder, release):
    async with folder.stdio_client() as client:
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
    lost = {
        name: facts.lost(then["facts"], facts.of_tool(tools[name]) if name in tools else ())
        for name, then in facts.recorded(release, "tools").items()
    }

    assert {name: words for name, words in lost.items() if words} == {}


async def test_every_tool_answers_its_recorded_call(copy, release):
    async with copy.client() as client:
        for name, then in facts.recorded(release, "tools").items():
            result = await client.call_tool(name, {"path": "."} | then["call"])
            assert not result.is_error, (name, result.content)
            assert result.structured_content.keys() & {"headline", "text"}, name


async def test_findings_come_in_pages(sample):
    async with sample.client() as client:
        pages = [
            (await client.call_tool("audit_references", page)).structured_content["findings"]
            for page in ({"limit": 2}, {"limit": 1, "offset": 1})
        ]

    assert len(pages[0]) == 2
    assert pages[1] == pages[0][1:]


async def test_a_refusal_is_a_tool_error(folder):
    async with folder.client() as client:
        result = await client.call_tool("audit_references", {"path": "no-such-folder"})

    assert result.is_error
    assert "no-such-folder" in result.content[0].text

"""The manual says what the product does."""

import re
import shlex

import pytest

from checks.sources.configuration import parse_config
from checks.sources.markdown import Document
from docs.generate import pages
from mcp_server.audits import command_named, command_names
from mcp_server.flags import build_parser
from tests.promises.everything import build
from tests.support.project import CHECKOUT

README = CHECKOUT / "README.md"
PAGES = sorted((CHECKOUT / "docs").glob("*.md"))
_COMMAND = re.compile(r"(?:^\$? ?|&& )(?:\.venv/bin/)?ctxscope\b(?![:.])([^#|>&\n]*)", re.MULTILINE)


def fences(page, *languages):
    blocks = Document(page.read_text(encoding="utf-8")).blocks
    return [block.text for block in blocks if block.kind == "fence" and block.info in languages]


def commands_in(page):
    lines = "\n".join(fences(page, "sh", "console"))
    return [shlex.split(words) for words in _COMMAND.findall(lines)]


def test_the_reference_is_what_the_code_generates():
    for path, text in pages().items():
        assert path.read_text(encoding="utf-8") == text, "run python -m docs.generate"


def test_the_readmes_commands_run(project):
    build(project)
    commands = commands_in(README)
    assert {words[0] for words in commands if words} >= set(command_names()) - {"check"}
    for words in commands:
        result = project.cli(*words)
        assert result.code in (0, 2), (words, result.stderr)
        assert result.stdout or "--output" in words


def test_the_manuals_commands_have_real_options():
    commands = [words for page in PAGES for words in commands_in(page) if words != ["serve"]]
    assert commands
    for words in commands:
        name, rest = (
            (words[0], words[1:]) if words and words[0] in command_names() else ("check", words)
        )
        _, unknown = build_parser(command_named(name)).parse_known_intermixed_args(rest)
        assert unknown == [], words


def test_the_manuals_configurations_load():
    texts = (text for page in PAGES for text in fences(page, "yaml"))
    examples = [text for text in texts if re.match(r"(ignore|gate|budget|drift|folders):", text)]
    assert examples
    for text in examples:
        assert parse_config(text).model_fields_set


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_readme_lists_every_page(page):
    assert f"(docs/{page.name})" in README.read_text(encoding="utf-8")

"""Finds the references among a YAML file's values."""

from collections.abc import Iterator

from checks.references.extract.invocations import invocations
from checks.references.extract.words import mention, mentions
from checks.references.model import Reference, Referrer
from checks.sources.yaml import parse_yaml


def yaml_references(source: Referrer, text: str) -> Iterator[Reference]:
    """Each `path` and `config`, and in CONTEXT.yaml each `command`. Raises `Unreadable`."""
    pending = [parse_yaml(text, allow_duplicates=True)]
    while pending:
        node = pending.pop()
        pending += [*node.items, *(value for _, value in node.entries)]
        for key, value in node.entries:
            if value.kind != "string":
                continue
            if key.text in ("path", "config") and "\n" not in value.text:
                if reference := mention(source, value.line, value.text, "value"):
                    yield reference
            elif key.text == "command" and source.is_instructions:
                first_line = value.line + (value.style in ("|", ">"))
                yield from invocations(source, first_line, value.text, "value")
                for line, row in enumerate(value.text.split("\n"), first_line):
                    yield from mentions(source, line, row, "shell")

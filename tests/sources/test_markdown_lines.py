"""Our line numbers against those of an independent CommonMark parser."""

import random

import pyromark
import pytest

from checks.sources.markdown import Document

LEAVES = (
    ["plain `{n}` words"],
    ["first line", "then `{n}` and [a](to/{n}.md)"],
    ["# Heading `{n}`"],
    ["Underlined `{n}`", "==="],
    ["```sh", "echo", "", "```"],
    ["| a | b |", "|---|---|", "| `{n}` | [b](to/{n}.md) |"],
    ["<!-- a", "comment -->"],
    ["***"],
    ["*wrapped `{n}`", "emphasis* <b>x</b> `{n}b`"],
)


def generate(rng, depth=0):
    lines = []
    for _ in range(rng.randint(1, 3)):
        lines += [""] * rng.randint(1, 2) if lines else []
        shape = rng.random() if depth < 3 else 1
        if shape < 0.2:
            lines += [f"> {line}".rstrip() for line in generate(rng, depth + 1)]
        elif shape < 0.5:
            marker = rng.choice(["- ", "1. ", "+   "])
            for _ in range(rng.randint(1, 3)):
                first, *rest = generate(rng, depth + 1)
                lines += [marker + first, *((" " * len(marker) + line).rstrip() for line in rest)]
                lines += [""] * rng.randint(0, 1)
        else:
            name = f"n{rng.getrandbits(40)}"
            lines += [line.format(n=name) for line in rng.choice(LEAVES)]
    return lines


def lines_by_pyromark(text):
    data, found = text.encode(), {}
    options = pyromark.Options.ENABLE_TABLES
    for event, place in pyromark.events_with_range(text, options=options):
        line = data.count(b"\n", 0, place["start"]) + 1
        match event:
            case {"Code": code}:
                found[code] = line
            case {"Start": {"Link": {"dest_url": url}}}:
                found[url] = line
    return found


def our_lines(document):
    spans = (span for block in document.blocks for span in document.spans(block))
    return {span.url or span.text: span.line for span in spans if span.kind in ("code", "link")}


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_lines_match_in_generated_nested_documents(ending):
    rng = random.Random(1)
    for _ in range(300):
        lines = generate(rng)
        document = Document(ending.join(lines) + ending)
        assert our_lines(document) == lines_by_pyromark("\n".join(lines) + "\n"), lines


def test_code_spans_have_exact_offsets_in_generated_documents():
    rng = random.Random(2)
    for _ in range(200):
        document = Document("\n".join(generate(rng)))
        for block in document.blocks:
            for span in document.spans(block):
                if span.kind == "code":
                    assert document.text[span.start : span.end] == f"`{span.text}`"

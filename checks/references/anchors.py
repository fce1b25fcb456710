"""The anchors that a Markdown document offers, made as GitHub makes them."""

import html
import re
import unicodedata
from collections import Counter

from checks.sources.markdown import Block, Document

_EXPLICIT = re.compile(r"""\b(?:id|name)\s*=\s*["']?([^\s"'<>]+)|\{:? *(?:/\* *)?#([^\s}]+)""")
_HTML_HEADING = re.compile(r"<h[1-6][^<>]*>(.{1,300}?)</h[1-6]>", re.DOTALL | re.IGNORECASE)
_FENCE_OPENER = re.compile(r"^ *```\w", re.MULTILINE)
_RAW_HEADING = re.compile(r"^#{1,6} +(.+)", re.MULTILINE)
_TAG = re.compile(r"<[^<>]*>")


def anchors_of(document: Document, *, on_site: bool) -> set[str]:
    """In lower case, since GitHub finds an anchor in any case.

    Many site generators write one hyphen where GitHub writes several.
    """
    titles = [document.plain_text(heading) for heading in document.headings]
    titles += [_TAG.sub("", title).strip() for title in _HTML_HEADING.findall(document.text)]
    # A fence inside a fence turns the rest inside out, but an agent still sees those headings.
    if any(_nests_a_fence(document, block) for block in document.blocks):
        titles += {title.strip() for title in _RAW_HEADING.findall(document.text)} - set(titles)
    seen: Counter[str] = Counter()
    anchors = {"", "top"}
    for title in titles:
        anchor = base = _slug(html.unescape(title))
        while anchor in seen:
            seen[base] += 1
            anchor = f"{base}-{seen[base]}"
        seen[anchor] = 0
    if on_site:
        anchors |= {re.sub(r"-+", "-", anchor).strip("-\ufe0f") for anchor in seen}
    explicit = (name or custom for name, custom in _EXPLICIT.findall(document.text))
    return anchors | set(seen) | {name.lower() for name in explicit}


def _nests_a_fence(document: Document, block: Block) -> bool:
    is_short = block.kind == "fence" and "````" not in document.lines[block.line - 1]
    return is_short and _FENCE_OPENER.search(block.text) is not None


def _slug(title: str) -> str:
    kept = (c for c in title.lower() if c in " -_" or unicodedata.category(c)[0] in "LMN")
    return "".join(kept).replace(" ", "-")

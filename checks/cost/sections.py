"""The heaviest sections of large resident files: what to move out first."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate

from checks.clients.claude.instructions import Instruction
from checks.clients.claude.markdown import without_comments
from checks.core.errors import Unreadable
from checks.core.text import excerpt
from checks.cost.items import Section
from checks.sources.markdown import Block, Document
from checks.sources.repository import Repository
from checks.sources.tokens import TokenCounter

LARGE_FILE_TOKENS = 1000
_SECTIONS_PER_FILE = 5

_LARGEST_SHARE = 1 / 3
_SMALL_CHARS = 8000
_HEADING_CHARS = 80


def heaviest_sections(
    repository: Repository, counter: TokenCounter, large: Iterable[Instruction]
) -> list[Section]:
    found = []
    for file in large:
        if file.kind != "memory" and file.path.suffix.lower() == ".md":
            try:
                sections = sorted(_sections(repository, counter, file), key=_heaviest_first)
            except Unreadable:
                continue  # The load map has already named the file in `not_measured`.
            found += sections[:_SECTIONS_PER_FILE] if len(sections) > 1 else []
    return sorted(found, key=_heaviest_first)


def _heaviest_first(section: Section) -> int:
    return -section.tokens


def _sections(
    repository: Repository, counter: TokenCounter, file: Instruction
) -> Iterator[Section]:
    frontmatter = file.content.frontmatter
    document = Document(frontmatter.body, frontmatter=False)
    titles = {heading.line: document.plain_text(heading) for heading in _dividers(document)}
    starts = sorted({1, *titles})
    path, may_quote = repository.display(file.path), repository.may_quote(file.path)
    for start, after in zip(starts, [*starts[1:], len(document.lines) + 1], strict=True):
        written = "\n".join(document.lines[start - 1 : after - 1]).rstrip()
        if text := without_comments(written).strip():
            line = start + frontmatter.body_line - 1
            yield Section(
                path=path,
                line=line,
                end_line=line + written.count("\n"),
                heading=excerpt(titles[start], _HEADING_CHARS)
                if may_quote and start in titles
                else None,
                tokens=counter.count(text),
            )


def _dividers(document: Document) -> list[Block]:
    """Headings level by level, going deeper only inside a part that is still too large to move."""
    offsets = [0, *accumulate(len(line) + 1 for line in document.lines)]
    chosen: list[Block] = []
    for level in range(1, 7):
        bounds = sorted({1, *(heading.line for heading in chosen), len(offsets)})
        for heading in document.headings:
            if heading.level == level and not heading.containers:
                after = bisect_right(bounds, heading.line)
                size = offsets[bounds[after] - 1] - offsets[bounds[after - 1] - 1]
                if (
                    level <= 2
                    or size > max(_LARGEST_SHARE * offsets[-1], _SMALL_CHARS)
                    or len(bounds) <= 3
                ):
                    chosen.append(heading)
    return chosen

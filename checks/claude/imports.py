"""Finds the `@path` imports of an instruction file, by the client's rules."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath

from checks.sources.markdown import Block, Document

MAX_IMPORT_HOPS = 4

_IMPORTED_EXTENSIONS = frozenset(
    """
    md txt text json yaml yml toml xml csv html htm css scss sass less js ts tsx jsx mjs cjs mts
    cts py pyi pyw rb erb rake go rs java kt kts scala c cpp cc cxx h hpp hxx cs swift sh bash zsh
    fish ps1 bat cmd env ini cfg conf config properties sql graphql gql proto vue svelte astro ejs
    hbs pug jade php pl pm lua r dart ex exs erl hrl clj cljs cljc edn hs lhs elm ml mli f f90 f95
    for cmake make makefile gradle sbt rst adoc asciidoc org tex latex lock log diff patch
    """.split()  # noqa: SIM905
)
_OTHER_EXTENSIONS = frozenset(
    {"mdx", "mdc", "markdown", "jsonc", "json5", "jsonl", "tsv", "tf", "prisma", "ipynb"}
    | {"svg", "png", "jpg", "jpeg", "gif", "pdf"}
)
_MENTION = re.compile(r"(?:^|(?<=\s))@((?:[^\s\\]|\\ )+)")
_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)
_VALID_START = re.compile(r"~/|/.|[A-Za-z0-9._-]")
_TRAILING_PUNCTUATION = ".,;:!?)]}"
_EXPLICIT_PREFIXES = ("./", "../", "~/")
_PLACEHOLDER = re.compile(r"[<>{}*$|]|\.\.\.|…|(?:^|/)path/to/")


@dataclass(frozen=True)
class Import:
    target: str
    """Without the `@`, a fragment, escapes or trailing punctuation."""
    line: int


def find_imports(document: Document) -> list[Import]:
    """What the client tries to import, in order, whether or not it names a file."""
    found: dict[Import, None] = {}
    for block in document.blocks:
        if "@" in block.text or any("@" in cell for cell in block.cells):
            for line, text in _scanned(document, block):
                for mention in _MENTION.finditer(text):
                    if target := _target(mention[1]):
                        found[Import(target, line + text.count("\n", 0, mention.start()))] = None
    return list(found)


def is_importable(name: str) -> bool:
    """Whether the client imports a file of this type."""
    extension = _extension(name)
    return not extension or extension in _IMPORTED_EXTENSIONS


def looks_like_path(target: str) -> bool:
    """Whether an `@word` that names no file was meant to: not a handle, package or decorator."""
    if _PLACEHOLDER.search(target) or "@" in target or "(" in target:
        return False
    if target.startswith(_EXPLICIT_PREFIXES):
        return True
    extension = _extension(target)
    if extension in ("md", "mdx", "mdc", "markdown", "txt", "rst"):
        return True
    # `@app.config` is a decorator and `@/lib/db.ts` an alias: other types need a directory.
    is_known = extension in _IMPORTED_EXTENSIONS or extension in _OTHER_EXTENSIONS
    if "/" in target:
        return is_known and not target.startswith("/")
    return extension in ("json", "yaml", "yml", "toml")


def _scanned(document: Document, block: Block) -> Iterator[tuple[int, str]]:
    """The runs of text that the client searches, each with its first line."""
    if block.kind == "html" and block.text.lstrip().startswith("<!--") and "-->" in block.text:
        yield block.line, _COMMENT.sub(lambda found: "\n" * found[0].count("\n"), block.text)
    if block.kind == "paragraph" and block.containers[-1:] == ("list",):
        yield block.line, block.text
    for span in document.spans(block):
        if span.kind == "text":
            source = document.lines[span.line - 1]
            if not (span.text.startswith("@") and "\\" + span.text[:8] in source):
                yield span.line, span.text


def _target(written: str) -> str:
    path = written.partition("#")[0].replace("\\ ", " ").rstrip(_TRAILING_PUNCTUATION)
    return path if _VALID_START.match(path) else ""


def _extension(name: str) -> str:
    return PurePosixPath(name).suffix[1:].lower()

"""Licence claims that the licence files do not bear out."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from urllib.parse import unquote

from checks.core.errors import Unreadable
from checks.drift.checkout import MASK, Checkout
from checks.drift.licences import (
    Licence,
    granted_by,
    is_licence_file,
    listed,
    mentions,
    named_in,
    share_one,
)
from checks.drift.memories import INDEX, memory_directory
from checks.drift.outcomes import NotApplicable, Outcomes
from checks.drift.report import DriftFinding, Edit
from checks.drift.rules import LICENSE
from checks.sources.files import decode, read_bytes, split_lines
from checks.sources.markdown import Document

_WORD = re.compile(r"licen[sc]", re.IGNORECASE)
_BADGE = re.compile(
    r"(?:shields\.io|badgen\.net)/(?:badge/licen[sc]e(?:%20)?[-/]"
    r"|static/v1\?label=licen[sc]e&(?:amp;)?message=)([^\s\"'<>?&)]+)",
    re.IGNORECASE,
)
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_FOOTER = re.compile(r"(.{1,80}?)\s(?:—|–|--?)\s+see\s+(?:the\s+)?[\[`*]*LICEN[SC]E", re.IGNORECASE)
_LABELLED = re.compile(r"[\s>*_+-]*Licen[sc]e[*_]*:(.*)", re.IGNORECASE)
_HEADING = re.compile(r"\blicen[sc](?:es?|ing)\b", re.IGNORECASE)
_ABOUT_OTHERS = re.compile(
    r"third[- ]party|\b(?:vendor|bundl|dependenc|based on|derived from|fork|previously|formerly)",
    re.IGNORECASE,
)
_SENTENCE_END = re.compile(r"(?<=[.!?。])\s+(?![\d(])")
_DIRECTORIES = ("", "LICENSES", "licenses", ".github", "docs")
_TOML_KEYS = {
    "pyproject.toml": ("project.license", "project.license.text", "tool.poetry.license"),
    "Cargo.toml": ("package.license", "workspace.package.license"),
}


@dataclass(frozen=True)
class _Claim:
    kind: str
    path: str
    line: int | None
    licences: frozenset[Licence]
    footer: str | None = None
    """The line itself, if it is a README footer."""
    is_private: bool = False


def check(checkout: Checkout) -> Outcomes:
    claims = _claims(checkout)
    if not claims:
        raise NotApplicable("no root document or manifest names a known licence")
    files = _licence_files(checkout)
    granted = {path: granted_by(text) for path, text in files.items()}
    truth = frozenset[Licence]().union(*granted.values())
    if files and not truth:
        raise NotApplicable(f"the licence in {', '.join(files)} is not recognised")
    # A licence that an unrecognised file names may well be granted by it.
    unsure = (named_in(f"{path.upper()}\n{files[path]}") for path in files if not granted[path])
    possible = truth.union(*unsure)
    wrong = [claim for claim in claims if not share_one(claim.licences, possible)]
    for claim in wrong:
        said = f"The {claim.kind} says {listed(claim.licences)}"
        if truth:
            message = f"{said}, but the licence is {listed(truth)}."
            fix = f"Say {listed(truth)}, or change the licence file."
        else:
            message, fix = f"{said}, but there is no licence file.", "Add a LICENSE file."
        yield DriftFinding.of(
            LICENSE,
            claim.path,
            claim.line,
            message,
            gates=not claim.is_private,
            target=listed(claim.licences),
            evidence=f"Read from {', '.join(filter(granted.get, files))}." if truth else None,
            fix=fix,
            edits=_footer_edits(claim, truth) if len(wrong) == 1 else (),
        )


def _licence_files(checkout: Checkout) -> dict[str, str]:
    """Those at the root, else in another usual place, else those that a root document names."""
    for directory in _DIRECTORIES:
        names = checkout.names_in(directory)
        if directory.lower() != "licenses":
            names = list(filter(is_licence_file, names))
        paths = [f"{directory}/{name}".lstrip("/") for name in names]
        if files := [path for path in paths if os.path.isfile(checkout.repository.root / path)]:
            return {path: checkout.text(checkout.real_path(path) or path) for path in files}
    documents = "".join(map(checkout.text, checkout.root_docs))
    nested = (path for path in checkout.files if is_licence_file(path.rpartition("/")[2]))
    return {path: checkout.text(path) for path in nested if path in documents}


def _claims(checkout: Checkout) -> list[_Claim]:
    found: list[_Claim] = []
    readme = checkout.real_path("README.md")
    for path in checkout.root_docs:
        text = checkout.text(path)
        if path == readme and _WORD.search(text):
            document = checkout.document(path)
            found += _footers(path, document)
            found += _badges(path, document)
            found += _section(path, document)
        if _WORD.search(text) and any(map(_LABELLED.match, split_lines(text))):
            found += _labelled_lines(path, checkout.document(path))
    found += _manifests(checkout)
    found += _memory_index(checkout)
    # One statement can take two of these shapes, such as a footer under a licence heading.
    once: dict[object, _Claim] = {}
    for claim in found:
        if claim.licences:
            once.setdefault((claim.path, claim.line, claim.licences), claim)
    return list(once.values())


def _footers(path: str, document: Document) -> Iterator[_Claim]:
    for number, line in enumerate(document.lines, 1):
        if (footer := _FOOTER.match(line)) and not _ABOUT_OTHERS.search(line):
            names = named_in(document.prose(MASK)[number - 1][: footer.end(1)])
            yield _Claim("README footer", path, number, names, footer=line)


def _badges(path: str, document: Document) -> Iterator[_Claim]:
    text = _COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), document.text)
    for number, line in enumerate(split_lines(text), 1):
        for badge in _BADGE.findall(line) if number not in document.fenced_lines else ():
            # A single dash or a slash starts the colour. A doubled dash is a real one.
            message = re.split(r"(?<!-)-(?=[^-]*$)|/", badge)[0] if "-" in badge else badge
            message = unquote(message.replace("--", "-").replace("_", " "))
            yield _Claim("licence badge", path, number, named_in(message.upper()))


def _section(path: str, document: Document) -> Iterator[_Claim]:
    is_inside = False
    for block in document.blocks:
        if block.kind == "heading":
            is_inside = bool(_HEADING.search(block.text)) and not _ABOUT_OTHERS.search(block.text)
        elif is_inside and block.kind == "paragraph":
            spans = [span for span in document.spans(block) if span.kind in ("text", "code")]
            text = spans[0].text if spans else ""
            for before, span in pairwise(spans):
                text += "\n" * (span.line - before.line) + span.text
            for sentence in _SENTENCE_END.split(text):
                named = mentions(sentence)
                if named and not _ABOUT_OTHERS.search(sentence, 0, named[0][1]):
                    line = spans[0].line + text.count("\n", 0, text.find(sentence) + named[0][1])
                    yield _Claim("licence section", path, line, named_in(sentence))
                    return


def _labelled_lines(path: str, document: Document, *, is_private: bool = False) -> Iterator[_Claim]:
    for number, prose in enumerate(document.prose(MASK), 1):
        if _LABELLED.match(prose) and (found := _LABELLED.match(document.lines[number - 1])):
            names = named_in(re.sub(r"\]\([^)]*\)", "", found[1]))
            yield _Claim("licence line", path, number, names, is_private=is_private)


def _memory_index(checkout: Checkout) -> Iterator[_Claim]:
    index = memory_directory(checkout) / INDEX
    with suppress(Unreadable):
        document = Document(decode(read_bytes(index)))
        yield from _labelled_lines(checkout.repository.display(index), document, is_private=True)


def _manifests(checkout: Checkout) -> Iterator[_Claim]:
    for path in ("package.json", *_TOML_KEYS):
        is_read = path in checkout.repository.listing.tracked and checkout.includes(path)
        text = checkout.text(path) if is_read else ""
        if "license" not in text:
            continue
        try:
            values = _declared(path, text)
        except Unreadable as error:
            checkout.skip(path, error)
            continue
        for value in values:
            lines = enumerate(split_lines(text), 1)
            line = next((n for n, row in lines if "license" in row and value in row), None)
            yield _Claim("manifest", path, line, named_in(value.upper()))


def _declared(path: str, text: str) -> list[str]:
    import tomllib

    from checks.sources.json import parse_json

    try:
        data = tomllib.loads(text) if path in _TOML_KEYS else parse_json(text)
    except (ValueError, RecursionError) as error:
        raise Unreadable(f"invalid TOML: {error}") from error
    values = []
    for dotted in _TOML_KEYS.get(path, ("license", "license.type")):
        value = data
        for key in dotted.split("."):
            value = value.get(key) if isinstance(value, dict) else None
        if isinstance(value, str):
            values.append(value)
    return values


def _footer_edits(claim: _Claim, truth: frozenset[Licence]) -> tuple[Edit, ...]:
    named = mentions(claim.footer or "")
    if claim.footer is None or claim.line is None or len(truth) != 1 or len(named) != 1:
        return ()
    _, start, end = named[0]
    return (Edit(claim.line, claim.footer, start, end, listed(truth)),)

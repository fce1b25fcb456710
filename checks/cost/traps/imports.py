"""Imports that bring in nothing, or more than was meant."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from checks.claude.imports import MAX_IMPORT_HOPS, imports_after, looks_like_path
from checks.claude.instructions import DeadImport, Instruction
from checks.claude.instructions.reader import resolve_import
from checks.claude.patterns import path_patterns
from checks.claude.sources import real_path
from checks.core.errors import Unreadable
from checks.core.report import Finding
from checks.core.rules import Rule
from checks.cost import rules
from checks.cost.traps.scene import Scene
from checks.sources.markdown import Document

_PATH = r"(?:[\w.~/-]|\\ )*[\w]"
_NEAR_MISS = re.compile(
    rf"""(?<![\w\\@/])@(?:["']([^"'\n@]{{1,200}})["']|({_PATH})((?: [\w-]+){{1,3}}\.md\b)?)"""
)
_DOCUMENT_SUFFIXES = (".md", ".mdx", ".mdc", ".markdown", ".txt", ".rst")


def missing_imports(scene: Scene) -> Iterator[Finding]:
    repository = scene.repository
    dead = [found for found in scene.instructions.dead_imports if _is_missing(scene, found)]
    inside = [repository.display(found.path) for found in dead if repository.contains(found.path)]
    personal = repository.ignored(inside)
    for found in dead:
        if repository.display(found.path) in personal:
            continue
        holder = found.importer.path
        target = scene.quote(holder, f"@{found.mention.target}")
        meant = _meant(scene, found)
        yield scene.finding(
            rules.MISSING_IMPORT,
            holder,
            found.mention.line,
            f"{target or 'This import'} names no file, so nothing is imported.",
            target=target,
            evidence=scene.quote(holder, f"{repository.display(found.path)} does not exist"),
            fix=meant
            and scene.quote(holder, f"Write @{_relative(meant, real_path(holder).parent)}"),
            tokens=meant and scene.tokens_in(meant),
        )


def blocked_imports(scene: Scene) -> Iterator[Finding]:
    """Files that the client finds and declines."""
    outside = "lies outside the start directory, and external imports are not approved"
    for file in scene.instructions.files:
        if scene.is_sample(file):
            continue
        match file.obstacle:
            case "too_deep":
                cause = f"is more than {MAX_IMPORT_HOPS} imports deep"
                yield _at_import(scene, rules.IMPORT_TOO_DEEP, file, f"never loads: it {cause}")
            case "outside":
                yield _at_import(
                    scene, rules.OUTSIDE_START_DIRECTORY, file, f"does not load: it {outside}"
                )
            case "wrong_type" if file.importer:
                cause = f"never loads: Claude Code does not import {file.path.suffix} files"
                yield _at_import(scene, rules.IGNORED_IMPORT, file, cause)
            case "linked_outside":
                message = f"This rule does not load: what it links to {outside}."
                tokens = scene.tokens_in(file.path)
                yield scene.finding(
                    rules.OUTSIDE_START_DIRECTORY, file.path, 1, message, tokens=tokens
                )
    for found in scene.instructions.dead_imports:
        if _is_directory(found) and not scene.is_sample(found.importer):
            target = scene.quote(found.importer.path, f"@{found.mention.target}")
            yield scene.finding(
                rules.IGNORED_IMPORT,
                found.importer.path,
                found.mention.line,
                f"{target or 'This import'} is a directory, so nothing is imported.",
                target=target,
                fix="Import each file that is needed, or drop the @ to name the directory only.",
            )


def misspelled_imports(scene: Scene) -> Iterator[Finding]:
    """An `@` before the name of a real file, which the client does not take for that file."""
    tried = {real_path(file.path) for file in scene.instructions.files if file.kind == "import"}
    reported = set(scene.reached | tried)
    for file in scene.loaded:
        for line, written, path in _near_misses(scene, file):
            if real_path(path) not in reported:
                reported.add(real_path(path))
                target = scene.quote(file.path, f"@{written}")
                cause = _why_not(file, line, written)
                yield scene.finding(
                    rules.IGNORED_IMPORT,
                    file.path,
                    line,
                    f"{target or 'A file named here'} is not imported: {cause}.",
                    target=target,
                    fix=scene.quote(
                        file.path, f"To import it, give it a line: @{_spelled(written)}"
                    ),
                    tokens=scene.tokens_in(path),
                )


def unwanted_imports(scene: Scene) -> Iterator[Finding]:
    for file in scene.loaded:
        if file.importer is None:
            continue
        if file.path.name == ".env" or file.path.suffix == ".env":
            cause = "is imported, so its values are sent to the model"
            yield _at_import(scene, rules.IMPORTED_ENV_FILE, file, cause, file.text)
        elif file.loads == "start" and _is_conditional_rule(file.importer):
            below = [f.text for f in scene.loaded if f.loads == "start" and _descends(f, file)]
            cause = "loads in every session, although the rule that imports it is conditional"
            yield _at_import(scene, rules.IMPORT_IN_CONDITIONAL_RULE, file, cause, "\n".join(below))


def _at_import(
    scene: Scene, rule: Rule, file: Instruction, predicate: str, sent: str = ""
) -> Finding:
    assert file.importer and file.mention
    target = scene.quote(file.importer.path, f"@{file.mention.target}")
    is_text = file.path.suffix.lower() not in (".png", ".jpg", ".jpeg", ".gif", ".webp", ".pdf")
    return scene.finding(
        rule,
        file.importer.path,
        file.mention.line,
        f"{target or scene.repository.display(file.path)} {predicate}.",
        target=target,
        tokens=scene.counter.count(sent)
        if sent
        else scene.tokens_in(file.path)
        if is_text
        else None,
    )


def _is_missing(scene: Scene, found: DeadImport) -> bool:
    target = found.mention.target
    if scene.is_sample(found.importer) or os.path.isdir(found.path):
        return False
    if target.startswith("~/") and found.importer.scope == "project":
        return False
    if not found.importer.path.name.lower().endswith(_DOCUMENT_SUFFIXES):
        return False
    bare = target.rstrip(".,;:!?)]}\"'*")
    if not looks_like_path(bare) or os.path.exists(found.path.with_name(Path(bare).name or "_")):
        return False
    # `@scope/package/file.js` is a module, unless the repository has such a directory.
    first, is_nested = bare.split("/")[0], "/" in bare
    if (
        is_nested
        and first not in ("", ".", "..", "~")
        and not bare.lower().endswith(_DOCUMENT_SUFFIXES)
    ):
        bases = (found.importer.path.parent, scene.repository.root)
        return any(os.path.isdir(base / first) for base in bases)
    return True


def _is_directory(found: DeadImport) -> bool:
    """`@docs` could be a handle, and `@packages/core` is usually just a way to name a place."""
    target = found.mention.target
    stands_alone = _line(found.importer, found.mention.line).strip(" \t\r-*") == f"@{target}"
    return "/" in target and stands_alone and os.path.isdir(found.path)


def _meant(scene: Scene, found: DeadImport) -> Path | None:
    """The file that the path names from a directory further up."""
    root = scene.repository.root
    bases = (base for base in found.importer.path.parents if base.is_relative_to(root))
    paths = (Path(os.path.normpath(base / found.mention.target.lstrip("/"))) for base in bases)
    return next((path for path in paths if os.path.isfile(path)), None)


def _relative(path: Path, base: Path) -> str:
    return Path(os.path.relpath(path, base)).as_posix().replace(" ", "\\ ")


def _near_misses(scene: Scene, file: Instruction) -> Iterator[tuple[int, str, Path]]:
    frontmatter, real = file.source.frontmatter, real_path(file.path)
    if file.kind == "memory" or file.path.suffix.lower() != ".md":
        return
    paths: dict[str, Path] = {}
    for found in _NEAR_MISS.finditer(frontmatter.body):
        for written in _readings(found):
            path = resolve_import(scene.repository, real, written)
            if written not in paths and "." in path.name and os.path.isfile(path):
                paths[written] = path
    paths = {k: path for k, path in paths.items() if real_path(path) not in scene.reached}
    if not paths:
        return
    try:
        prose = Document(frontmatter.body, frontmatter=False).prose()
        imported = {mention.target for mention in imports_after(frontmatter)}
    except Unreadable:
        return
    for number, text in enumerate(prose, frontmatter.body_line):
        for found in _NEAR_MISS.finditer(text):
            for written in _readings(found):
                if written in paths and written not in imported:
                    yield number, written, paths[written]


def _readings(found: re.Match[str]) -> list[str]:
    quoted, plain, more_words = found.groups()
    if quoted:
        return [quoted]
    return [plain.replace("\\ ", " "), *([plain + more_words] if more_words else [])]


def _why_not(file: Instruction, line: int, written: str) -> str:
    before, found, after = _line(file, line).partition(f"@{written}")
    if not found or " " in written:
        return "quotes do not work, and a space needs a backslash before it"
    if not written[0].isascii():
        return "a path cannot start with a letter outside ASCII"
    if before[-1:].strip():
        return "the @ must follow a space"
    if after[:1].strip():
        return "what follows the name is read as part of it"
    return "it stands inside HTML or is read as emphasis"


def _spelled(written: str) -> str:
    return ("" if written[0].isascii() else "./") + written.replace(" ", "\\ ")


def _line(file: Instruction, number: int) -> str:
    frontmatter = file.source.frontmatter
    index = number - frontmatter.body_line
    return "".join(frontmatter.body.split("\n", index + 1)[index : index + 1])


def _is_conditional_rule(file: Instruction) -> bool:
    return file.kind == "rule" and bool(path_patterns(file.source.frontmatter.fields.get("paths")))


def _descends(file: Instruction | None, ancestor: Instruction) -> bool:
    return file is not None and (file.path == ancestor.path or _descends(file.importer, ancestor))

"""Answers where a commit's tree holds a path, a name, a task or a dependency."""

import io
import posixpath
import re
from fnmatch import fnmatchcase
from functools import cached_property, lru_cache
from pathlib import Path

from benchmarks.corpus.git import git, git_text
from benchmarks.corpus.mentions import Mention

LARGEST_SOURCE = 400_000
"""In bytes. A larger file is generated or is data, and reading it would take most of the time."""

PROSE = re.compile(r"\.(md|mdc|mdx|rst|adoc)$|(^|/)\.\w+rules$")
_NOT_SOURCE = re.compile(
    PROSE.pattern + r"|\.(png|jpe?g|gif|webp|svg|ico|pdf|woff2?|ttf|zip|dll|meta|map|snap|jsonl)$"
    r"|[.-]lock(\.\w+)?$|(^|/)(node_modules|vendor)/"
)
_MANIFEST = re.compile(
    r"(^|/)(package\.json|composer\.json|deno\.jsonc?|pyproject\.toml|requirements[\w-]*\.txt"
    r"|Cargo\.toml|go\.mod|Gemfile|mix\.exs|pubspec\.yaml|Package\.swift|pom\.xml|bb\.edn"
    r"|Makefile|[Jj]ustfile|Taskfile\.ya?ml|Rakefile|\.?mise\.toml|libs\.versions\.toml)$"
    r"|\.(mk|rake|gemspec|gradle|gradle\.kts|csproj|props)$"
)
_DEPENDENCY = re.compile(r"""([\w-]+)(?:/v\d)?["']?(?:[\s:=,{"'^~<>]|[Vv]ersion)+v?\d+\.\d""")
_SEPARATORS = re.sub(rb"[^\w-]", b" ", bytes(range(256)))
"""A table that turns all but a word's bytes into spaces, much faster than a pattern finds words."""


def _words(content: bytes) -> set[bytes]:
    """`--dry-run` also counts as `dry-run`, `dry` and `run`."""
    words = set(content.translate(_SEPARATORS).split())
    return words.union(*([word.strip(b"-"), *word.split(b"-")] for word in words if b"-" in word))


class Trees:
    """The trees of one clone. Each blob is read once, however many commits hold it."""

    def __init__(self, clone: Path, instructions: str):
        """Only the words of `instructions` can be asked about, so no others are remembered."""
        self.clone = clone
        self.at = lru_cache(maxsize=32)(lambda commit: Tree(self, commit))
        self._holders: dict[bytes, list[str]] = {word: [] for word in _words(instructions.encode())}
        self._indexed: set[str] = set()
        self._texts: dict[str, str] = {}

    def holder(self, word: str, paths: dict[str, str]) -> str | None:
        """The path of a blob that holds the word. `paths` is keyed by blob."""
        holders = self._holders.get(word.encode(), [])
        # Most words are in a blob that another tree shares, which saves reading this one's.
        if not any(blob in paths for blob in holders):
            for blob, content in self._read(paths.keys() - self._indexed):
                self._indexed.add(blob)
                for held in self._holders.keys() & _words(content):
                    self._holders[held].append(blob)
        return next((paths[blob] for blob in holders if blob in paths), None)

    def texts(self, blobs: dict[str, str]) -> dict[str, str]:
        for blob, content in self._read(set(blobs.values()) - self._texts.keys()):
            self._texts[blob] = content.decode(errors="replace")
        return {path: self._texts[blob] for path, blob in blobs.items()}

    def _read(self, blobs: set[str]) -> list[tuple[str, bytes]]:
        if not blobs:
            return []
        request = "\n".join(sorted(blobs)).encode()
        stream = io.BytesIO(git(self.clone, "cat-file", "--batch", stdin=request))
        contents = []
        for header in stream:
            blob, kind, *size = header.decode().split()
            content = b"" if kind == "missing" else stream.read(int(size[0]) + 1)
            contents.append((blob, content if len(content) <= LARGEST_SOURCE else b""))
        return contents


class Tree:
    """One commit's files. Each index is built when it is first needed."""

    def __init__(self, trees: Trees, commit: str):
        self._trees = trees
        self._blobs: dict[str, str] = {}
        self._paths: list[str] = []
        for entry in git_text(trees.clone, "ls-tree", "-rtz", commit).split("\0")[:-1]:
            details, _, path = entry.partition("\t")
            self._paths.append(path)
            if " blob " in details:
                self._blobs[path] = details.split()[2]

    def find(self, mention: Mention, document: str) -> str | None:
        """A path that bears the mention out, or None."""
        target = mention.target
        match mention.kind:
            case "link":
                return self._link(target, document)
            case "path":
                return self._path(target)
            case "skill":
                name = target[1:].rpartition(":")[2]
                return self._path(f"skills/{name}") or self._path(f"{name}.md")
            case "command":
                return self.manifest_with(target.split()[-1])
            case "word":
                return self._dependencies.get(target.lower())
            case _:
                # Source code holds only the last word of `config.load` or `tool sync`.
                name = re.split(r"[. ]", target)[-1].lstrip("-")
                return self._stems.get(name) or self._trees.holder(name, self._sources)

    def manifest_with(self, word: str) -> str | None:
        pattern = re.compile(rf"(?<![\w.-]){re.escape(word)}(?![\w-])")
        holders = (path for path, text in self._manifests.items() if word in text)
        return next((path for path in holders if pattern.search(self._manifests[path])), None)

    def _path(self, target: str) -> str | None:
        """Any path that ends with the target, since a document may start its paths anywhere."""
        end = "/" + re.sub(r"^(\.{0,2}/)+", "", target).rstrip("/")
        if "*" in end:
            pattern = "*" + end.replace("**/", "*")
            return next((path for path in self._paths if fnmatchcase(f"/{path}", pattern)), None)
        at = self._listing.find(f"{end}\n")
        start = self._listing.rfind("\n", 0, at) + 2
        return None if at < 0 else self._listing[start : at + len(end)]

    def _link(self, target: str, document: str) -> str | None:
        file, _, anchor = target.partition("#")
        beside = posixpath.join(posixpath.dirname(document), file) if file else document
        tried = (posixpath.normpath(path).lstrip("/") for path in (beside, file))
        path = next((path for path in tried if f"\n/{path}\n" in self._listing), None)
        if not anchor or path not in self._blobs or not PROSE.search(path):
            return path
        text = self._trees.texts({path: self._blobs[path]})[path]
        headings = re.findall(r"^#+ (.*)", text, re.MULTILINE)
        return path if _letters(anchor) in map(_letters, headings) else None

    @cached_property
    def _listing(self) -> str:
        return "".join(f"\n/{path}" for path in self._paths) + "\n"

    @cached_property
    def _sources(self) -> dict[str, str]:
        return {blob: path for path, blob in self._blobs.items() if _is_source(path)}

    @cached_property
    def _stems(self) -> dict[str, str]:
        return {path.rpartition("/")[2].partition(".")[0]: path for path in self._paths}

    @cached_property
    def _manifests(self) -> dict[str, str]:
        return self._trees.texts({p: blob for p, blob in self._blobs.items() if _is_manifest(p)})

    @cached_property
    def _dependencies(self) -> dict[str, str]:
        return {name: path for path, text in self._manifests.items() for name in _required(text)}


@lru_cache(maxsize=100_000)
def _is_source(path: str) -> bool:
    return not _NOT_SOURCE.search(path)


@lru_cache(maxsize=100_000)
def _is_manifest(path: str) -> bool:
    return _is_source(path) and bool(_MANIFEST.search(path))


@lru_cache(maxsize=4096)
def _required(manifest: str) -> list[str]:
    """The names that stand before a version number."""
    return _DEPENDENCY.findall(manifest.lower())


def _letters(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading.lower())

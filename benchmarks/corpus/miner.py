"""Proposes instruction lines that a commit corrected after they had become untrue."""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from benchmarks.corpus.git import git_text
from benchmarks.corpus.history import Change, RemovedLine, changes
from benchmarks.corpus.mentions import NUMBER, Mention, mentions
from benchmarks.corpus.trees import PROSE, Trees

_ROW_KINDS = {"word": "dependency", "skill": "command"}
"""A plain word is looked up only among dependencies, and a `/skill` is a kind of command."""
_TOKEN = re.compile(r"[\w./:@-]+", re.ASCII)
_ORDINAL = re.compile(
    r"^[\s#*|-]*(?:\w+ )?\d[\d.]*[.):](?!\d)|^#+ \d[\d.]*|^\s*version: .*"
    r"|(?:[§#]|\b[A-Z]-|\b(?:phase|step|stage|section|rule|item|check|gate)s?[ -])\d[\d.–-]*",
    re.IGNORECASE,
)
"""Numbers that order a document's own parts, and say nothing of the code."""
_DATE = re.compile(r"\b20\d\d\b")


@dataclass(frozen=True)
class Candidate:
    commit: str
    """Where the line is still wrong."""
    fixed_in: str
    file: str
    line: int
    target: str
    kind: str
    evidence: str
    """`gone`, `replaced`, `swapped` or `value`. docs/corpus.md defines them."""
    detail: str
    subject: str
    before: str
    after: str | None
    """The line that took its place, if a similar one did."""


class _Suspect(NamedTuple):
    mention: Mention
    evidence: str
    detail: str


def mine(clone: Path, per_commit: int | None = None) -> Iterator[Candidate]:
    """Candidates with distinct targets, in a fixed random order: any prefix is a fair sample."""
    history = [change for change in changes(clone) if change.removed]
    texts = {line.text for change in history for line in change.removed}
    texts.update(text for change in history for added in change.added.values() for text in added)
    trees = Trees(clone, "\n".join(texts))
    seen: set[str] = set()

    def is_new(candidate: Candidate) -> bool:
        known = candidate.target in seen
        seen.add(candidate.target)
        return not known

    for change in sorted(history, key=lambda change: _rank(change.commit)):
        yield from islice(filter(is_new, _Correction(change, trees).candidates()), per_commit)


def _rank(*key: object) -> bytes:
    """A place in a random order that is the same on every run."""
    return hashlib.sha256(" ".join(map(str, key)).encode()).digest()


def _heir(mention: Mention, new: list[Mention], before: str, after: str | None) -> Mention | None:
    """The new token that stands in the old one's place, or that is spelt much like it."""
    if mention.kind == "word":
        return None
    others = {other.target: other for other in new if other.kind == mention.kind}
    exact = [target for target in others if before.replace(mention.target, target) == after]
    alike = exact or get_close_matches(mention.target, others, n=1)
    return others[alike[0]] if alike else None


class _Correction:
    """One commit, examined as a possible correction of its parent."""

    def __init__(self, change: Change, trees: Trees):
        self.change, self.trees = change, trees
        added = [text for texts in change.added.values() for text in texts]
        self.kept_lines = {text.strip() for text in added}
        self.kept = {token.rstrip(".:") for token in _TOKEN.findall("\n".join(added))}

    def candidates(self) -> Iterator[Candidate]:
        """At most one for each line."""
        change = self.change
        for line in sorted(change.removed, key=lambda at: _rank(change.commit, at.file, at.number)):
            if line.text.strip() in self.kept_lines:
                continue
            after = self._successor(line)
            if found := next(self._dropped(line, after), None) or self._value(line, after):
                (kind, target), evidence, detail = found
                place = change.parent, change.commit, line.file, line.number
                claim = target, _ROW_KINDS.get(kind, kind), evidence, detail
                yield Candidate(*place, *claim, change.subject, line.text, after)

    def _successor(self, line: RemovedLine) -> str | None:
        # Comparing characters is slow, so only lines that share half of the words are tried.
        words = set(re.findall(r"\w+", line.text))
        added = self._added_words.get(line.file, ())
        near = [text for text, others in added if 2 * len(words & others) >= len(words)]
        return next(iter(get_close_matches(line.text, near, n=1, cutoff=0.7)), None)

    def _dropped(self, line: RemovedLine, after: str | None) -> Iterator[_Suspect]:
        """The tokens that the commit took out of the instructions, and that the tree doubts."""
        old, successors = mentions(line.text), mentions(after or "")
        new = [mention for mention in successors if mention not in old]
        for mention in old:
            if mention in successors or self.kept.issuperset(_TOKEN.findall(mention.target)):
                continue
            holder = self._holder(mention, line)
            if not holder and (was := self.trees.at(line.written_in).find(mention, line.file)):
                yield _Suspect(mention, "gone", f"in {was} at {line.written_in[:10]}")
            elif (heir := _heir(mention, new, line.text, after)) and (
                now := self._holder(heir, line)
            ):
                detail = f"{heir.target} was already in {now}"
                if not holder:
                    yield _Suspect(mention, "replaced", detail)
                elif self._only_prose and line.text.replace(mention.target, heir.target) == after:
                    yield _Suspect(mention, "swapped", f"{detail}; the old one is in {holder}")

    def _value(self, line: RemovedLine, after: str | None) -> _Suspect | None:
        """A number that changed in an otherwise unchanged line, while the code stood still."""
        if after is None or _DATE.search(after):
            return None
        before, after = (_ORDINAL.sub("", text).strip() for text in (line.text, after))
        if before == after or NUMBER.sub("0", before) != NUMBER.sub("0", after):
            return None
        pairs = zip(NUMBER.findall(before), NUMBER.findall(after), strict=True)
        old, new = next(pair for pair in pairs if pair[0] != pair[1])
        mention = Mention("version" if "." in old else "count", old)
        if "." in new and (manifest := self.trees.at(self.change.parent).manifest_with(new)):
            return _Suspect(mention, "value", f"{new} was already in {manifest}")
        return (
            _Suspect(mention, "value", f"now {new}; no code changed") if self._only_prose else None
        )

    def _holder(self, mention: Mention, line: RemovedLine) -> str | None:
        """Where the tree held the token just before the commit."""
        tree = self.trees.at(self.change.parent)
        holder = tree.find(mention, line.file)
        if not holder and mention.kind == "word":
            # A manifest may still name a dependency without a version, as a script or a workspace.
            return tree.manifest_with(mention.target.lower())
        return holder

    @cached_property
    def _added_words(self) -> dict[str, list[tuple[str, set[str]]]]:
        return {
            file: [(text, set(re.findall(r"\w+", text))) for text in texts]
            for file, texts in self.change.added.items()
        }

    @cached_property
    def _only_prose(self) -> bool:
        ends = self.change.parent, self.change.commit
        paths = git_text(self.trees.clone, "diff-tree", "-r", "-z", "--name-only", *ends)
        return all(PROSE.search(path) for path in paths.split("\0")[:-1])

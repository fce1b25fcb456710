"""Decides which mentions of files and directories are stale."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from checks.core.text import counted
from checks.references.documents import is_foreign
from checks.references.index import is_glob, joined, literal_part
from checks.references.model import Checked, Mention, Source, is_under, parent
from checks.references.past import Fate, Past
from checks.references.present import Present
from checks.references.rules import MISSING_FILE, STALE_PATH
from checks.references.wording import wording_of
from checks.references.words import has_extension, is_stand_in

_MAX_CANDIDATES = 20
_MIN_RESOLVED = 3
_MIN_RESOLVED_SHARE = 0.7
_BUNDLE_PARTS = re.compile(r"(?:skills|commands|agents|hooks|references?|scripts)/")
# Documents name these as conventions, far more often than as one file of this repository.
_CONVENTIONAL = re.compile(
    r"""(?:CLAUDE|AGENTS?|GEMINI|SKILL|README|CHANGELOG|MEMORY)(?:\.local)?\.md | \.env.*
      | (?:\.claude/)?settings(?:\.local)?\.json | \.?mcp\.json | \.git(?:/.*)?
      | \.(?:claude|cursor|codex|gemini|agents|vscode|windsurf)
        (?:/(?:skills|commands|agents|rules))?
    """,
    re.VERBOSE,
)


class PathCheck:
    def __init__(self, present: Present, past: Past, checked: Checked) -> None:
        self._present, self._past, self._checked = present, past, checked
        self._resolved: Counter[Source] = Counter()
        self._unresolved: Counter[Source] = Counter()

    def run(self, mentions: Iterable[Mention]) -> None:
        missing, weak = self._sort(mentions)
        suspects = {found: paths for found in missing if (paths := self._removed(found))}
        suspects |= {found: paths for found in weak if (paths := self._displaced(found))}
        unproved = [m for m in missing if m in suspects or self._is_path(m)]
        ignored = self._ignored([*unproved, *suspects], suspects)
        proved = self._past.named_while_present(
            {found: paths for found, paths in suspects.items() if found not in ignored}
        )
        made = {(m.source, m.readings) for m in (*unproved, *proved) if wording_of(m).says_made}
        for found, (path, proof) in proved.items():
            if (found.source, found.readings) not in made and (fate := self._past.fate(path)):
                self._report_removed(found, fate, proof)
        unproved = [m for m in unproved if m not in ignored and self._is_path(m)]
        self._unresolved.update(m.source for m in unproved if self._is_telling(m))
        self._checked.references += len({*unproved, *(proved.keys() - weak)})
        for found in unproved:
            if found not in proved and (found.source, found.readings) not in made:
                self._report_unproved(found)

    def is_grounded(self, source: Source) -> bool:
        """Whether so many of a document's paths resolve that it must mean this repository."""
        resolved = self._resolved[source]
        total = resolved + self._unresolved[source]
        return resolved >= _MIN_RESOLVED and resolved >= total * _MIN_RESOLVED_SHARE

    def _sort(self, mentions: Iterable[Mention]) -> tuple[list[Mention], list[Mention]]:
        """Those that resolve nowhere, and those that resolve only as the tail of a path."""
        missing, weak = [], []
        for found in mentions:
            bases = found.source.bases
            if any(self._present.resolves(path, bases) for path in found.readings):
                self._resolved[found.source] += self._is_telling(found)
            elif any(any(self._present.tails(path)) for path in found.readings):
                weak.append(found)
            elif not self._is_module(found):
                missing.append(found)
                continue
            self._checked.references += 1
        return missing, weak

    def _is_module(self, found: Mention) -> bool:
        path = found.readings[0]
        if found.setting == "code":
            path = path.removesuffix(".js")  # As TypeScript spells an import.
        return not found.target.endswith("/") and self._present.is_module(path)

    @staticmethod
    def _is_telling(found: Mention) -> bool:
        return found.setting != "tree" and "/" in found.readings[0]

    def _is_path(self, found: Mention) -> bool:
        path = found.readings[0]
        if path.startswith(".git/") or joined(found.source.bases[0], path) is None:
            return False
        top, slash, _ = path.partition("/")
        return found.is_definite or (
            found.setting == "span" and bool(slash) and top in self._present.directories
        )

    def _removed(self, found: Mention) -> list[str]:
        """The removed paths that a mention may have meant, likeliest first."""
        removed, source = self._past.removed, found.source
        anchored = [at for path in found.readings for at in removed.anchored(path, source.bases)]
        tails = [at for path in found.readings for at in removed.tails(path) if not is_foreign(at)]
        tails.sort(key=lambda path: not is_under(path, source.bases[0]))
        return self._plausible(found, [*anchored, *tails])

    def _displaced(self, found: Mention) -> list[str]:
        """Like `_removed` for a mention that another path ends with. A bare name is still right."""
        path = found.readings[0]
        if "/" not in path.removeprefix("./") or found.setting == "code":
            return []
        return self._plausible(found, self._past.removed.anchored(path, found.source.bases))

    def _plausible(self, found: Mention, paths: Iterable[str]) -> list[str]:
        if _CONVENTIONAL.fullmatch(found.readings[-1]) and found.setting != "value":
            return []
        removed, source = self._past.removed, found.source
        wants_directory = found.target.endswith("/") and not is_glob(found.target)
        return [
            path
            for path in dict.fromkeys(paths)
            if (path in removed.directories or not wants_directory) and _may_mean(source, path)
        ][:_MAX_CANDIDATES]

    def _ignored(
        self, mentions: Sequence[Mention], meant: dict[Mention, list[str]]
    ) -> set[Mention]:
        bases = self._present.selective({base for found in mentions for base in found.source.bases})
        places = {found: {*meant.get(found, ()), *_places(found, bases)} for found in mentions}
        ignored = self._present.ignored(set().union(*places.values()))
        return {found for found, paths in places.items() if paths & ignored}

    def _report_removed(self, found: Mention, fate: Fate, proof: str) -> None:
        wording = wording_of(found)
        if wording.says_gone or wording.is_optional:
            return
        # A place for output may stand empty, but not once its contents have moved elsewhere.
        if fate.destination is None and wording.says_written_to and not self._held_code(fate):
            self._checked.add_unverified(found)
            return
        is_pattern = is_glob(found.target)
        fix = f"Name `{fate.destination}` instead." if fate.destination and not is_pattern else None
        self._checked.findings.append(
            found.finding(
                STALE_PATH,
                "no longer matches anything" if is_pattern else "no longer exists",
                evidence=f"{fate} {proof}",
                fix=fix,
                moved_to=None if is_pattern else fate.moved_to,
            )
        )

    def _held_code(self, fate: Fate) -> bool:
        files = self._past.removed.under(fate.path) if fate.is_directory else [fate.path]
        return any(path.endswith((".ts", ".tsx", ".js", ".py", ".rs", ".go")) for path in files)

    def _report_unproved(self, found: Mention) -> None:
        wording = wording_of(found)
        if wording.says_gone:
            return
        evidence = None if wording.allows_absence else self._among_its_like(found)
        if evidence is None:
            self._checked.add_unverified(found)
        else:
            finding = found.finding(MISSING_FILE, "does not exist", evidence=evidence)
            self._checked.findings.append(finding)

    def _among_its_like(self, found: Mention) -> str | None:
        """The evidence, if a file is absent from a directory that holds others of its type."""
        path, source = found.readings[0], found.source
        if found.setting not in ("span", "prose", "value") or not has_extension(path):
            return None
        if is_glob(path) or is_stand_in(path) or "/" not in path.removeprefix("./"):
            return None
        if found.setting != "value" and not self.is_grounded(source):
            return None
        extension = "." + path.rpartition(".")[2]
        for base in source.bases:
            whole = joined(base, path)
            if whole and _may_mean(source, whole) and (directory := parent(whole)):
                inside = self._present.under(directory)
                like = [at for at in inside if parent(at) == directory and at.endswith(extension)]
                if like:
                    others = counted(len(like), f"{extension} file")
                    return f"{directory}/ holds {others}, but not this one."
        return None


def _places(found: Mention, bases: set[str]) -> Iterator[str]:
    for base in found.source.bases:
        for path in found.readings if base in bases else ():
            if whole := joined(
                base, path.replace("*", "x") if is_glob(path) else literal_part(path)
            ):
                yield whole


def _may_mean(source: Source, path: str) -> bool:
    """A shipped document means its user's project, unless the path lies in what is shipped."""
    if source.bundle is None:
        return True
    return is_under(path, source.bundle) if source.bundle else bool(_BUNDLE_PARTS.match(path))

"""Resolves mentions of files and directories, and reports those that can be proved stale."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping

from checks.references.exemptions import ResolveRate, is_anchored, is_exempt
from checks.references.extract.wording import Wording, wording_of
from checks.references.index import is_glob, joined
from checks.references.model import Checked, Mention, Referrer
from checks.references.proof import Proof, Removal, Removals
from checks.references.resolve.candidates import displaced_paths, removed_paths
from checks.references.resolve.missing_files import missing_file_evidence
from checks.references.rules import MISSING_FILE, STALE_PATH
from checks.references.working_tree import WorkingTree

_SCRIPT_IMPORT = re.compile(r"\.[cm]?js$")


class PathCheck:
    def __init__(self, tree: WorkingTree, removals: Removals, checked: Checked) -> None:
        self._tree, self._removals, self._checked = tree, removals, checked
        self._rates: dict[Referrer, ResolveRate] = defaultdict(ResolveRate)
        self._makers: dict[str, set[str]] = defaultdict(set)

    def run(self, mentions: Collection[Mention]) -> None:
        missing, weak = self._sort(mentions)
        tree, removals = self._tree, self._removals
        meant = {found: removed_paths(found, tree, removals) for found in missing}
        meant |= {found: at for found in weak if (at := displaced_paths(found, tree, removals))}
        meant = {found: paths for found, paths in meant.items() if paths or self._is_path(found)}
        wordings = {found: wording_of(found) for found in meant.keys() - self._ignored(meant)}
        for found, wording in wordings.items():
            if wording.says_made:
                self._makers[found.readings[0].removeprefix("./")].add(found.source.unit)
        doubtful = {
            found: wording
            for found, wording in wordings.items()
            if not self.is_made(found.source, found.readings[0]) and not wording.says_gone
        }
        for found in filter(_has_directory, wordings.keys() - weak):
            rate = self._rates[found.source]
            rate.removed += bool(meant[found])
            rate.invented += not meant[found]
        proofs = self._removals.proofs({found: meant[found] for found in doubtful if meant[found]})
        sketches = _sketches(mentions, {at for at in missing if at in wordings} - proofs.keys())
        for found, wording in doubtful.items():
            proof = None if (found.source, found.diagram) in sketches else proofs.get(found)
            if proof and self._is_stale(found, wording, proof):
                self._checked.references += found not in weak
                self._report_removed(found, proof.removal, str(proof))
            elif found not in weak and self._is_path(found):
                self._checked.references += 1
                self._report_unproved(found, wording, meant[found])

    def is_made(self, source: Referrer, path: str) -> bool:
        """What one line creates, the rest of its document or skill may use."""
        return source.unit in self._makers.get(path.removeprefix("./"), ())

    def is_grounded(self, source: Referrer) -> bool:
        """Whether agents read a document, and enough of its paths resolve to show it is ours."""
        return source.is_agent_facing and self._rates[source].mostly_resolves

    def _sort(self, mentions: Iterable[Mention]) -> tuple[list[Mention], set[Mention]]:
        """Those that resolve nowhere, and those that resolve only as the tail of a path."""
        missing, weak = [], set()
        for found in mentions:
            if any(self._tree.resolves(path, found.source.bases) for path in found.readings):
                self._rates[found.source].resolved += _has_directory(found)
            elif any(any(self._tree.tails(path)) for path in found.readings):
                weak.add(found)
            elif not self._is_module(found):
                missing.append(found)
                continue
            self._checked.references += 1
        return missing, weak

    def _is_module(self, found: Mention) -> bool:
        path = found.readings[0]
        if found.setting == "code":
            path = _SCRIPT_IMPORT.sub("", path)  # TypeScript imports `a.ts` as `a.js`.
        return not found.target.endswith("/") and self._tree.is_module(path)

    def _is_path(self, found: Mention) -> bool:
        path = found.readings[0]
        if path.startswith(".git/") or joined(found.source.bases[0], path) is None:
            return False
        top, slash, _ = path.partition("/")
        starts_here = bool(slash) and top in self._tree.directories
        return found.is_definite or (starts_here and found.setting in ("span", "value"))

    def _ignored(self, meant: Mapping[Mention, Collection[str]]) -> set[Mention]:
        bases = self._tree.with_ignore_rules(
            {base for found in meant for base in found.source.bases}
        )
        places = {found: {*paths, *_places(found, bases)} for found, paths in meant.items()}
        ignored = self._tree.ignored({path for paths in places.values() for path in paths})
        return {found for found, paths in places.items() if not ignored.isdisjoint(paths)}

    def _is_stale(self, found: Mention, wording: Wording, proof: Proof) -> bool:
        if wording.says_optional or (proof.is_reworded and wording.hints_gone):
            return False
        return not is_exempt(found, wording, proof, self._rates[found.source])

    def _report_removed(self, found: Mention, removal: Removal, evidence: str) -> None:
        if is_glob(found.target):
            finding = found.finding(STALE_PATH, "no longer matches anything", evidence=evidence)
        else:
            fields = {"evidence": evidence, "fix": removal.fix, "moved_to": removal.moved_to}
            finding = found.finding(STALE_PATH, "no longer exists", **fields)
        self._checked.findings.append(finding)

    def _report_unproved(self, found: Mention, wording: Wording, removed: list[str]) -> None:
        """History cannot show that the line was ever right, but it may be wrong all the same."""
        source = found.source
        is_grounded = (
            source.is_instructions
            and (self.is_grounded(source) or found.setting == "value")
            and found.readings[0] not in self._makers
        )
        evidence = missing_file_evidence(found, wording, self._tree, is_grounded=is_grounded)
        is_plain = not (wording.hints_gone or wording.hints_example or wording.says_optional)
        is_specific = is_grounded and is_plain and found.setting == "span" and _has_directory(found)
        path = next((at for at in removed if is_anchored(found, at)), None)
        removal = self._removals.removal(path) if path and (evidence or is_specific) else None
        if removal and (evidence or removal.destination):
            self._report_removed(found, removal, str(removal))
        elif evidence:
            finding = found.finding(MISSING_FILE, "does not exist", evidence=evidence)
            self._checked.findings.append(finding)
        else:
            self._checked.add_unverified(found)


def _has_directory(found: Mention) -> bool:
    """Whether it is too specific to resolve, or fail to, by chance."""
    return found.setting != "tree" and not found.is_bare


def _sketches(
    mentions: Iterable[Mention], unreal: Collection[Mention]
) -> set[tuple[Referrer, int]]:
    """The tree diagrams that show a way to lay out files, since much of them never existed."""
    entries = Counter((found.source, found.diagram) for found in mentions if found.diagram)
    invented = Counter((found.source, found.diagram) for found in unreal if found.diagram)
    return {diagram for diagram, count in invented.items() if count * 3 > entries[diagram]}


def _places(found: Mention, bases: Collection[str]) -> Iterator[str]:
    for base in found.source.bases:
        for path in found.readings if base in bases else ():
            if whole := joined(base, path.replace("*", "x")):
                yield whole

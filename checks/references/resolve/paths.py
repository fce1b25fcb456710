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
    """Looks mentions up in the working tree, and asks history about those that are not there."""

    def __init__(self, tree: WorkingTree, removals: Removals, checked: Checked) -> None:
        self._tree, self._removals, self._checked = tree, removals, checked
        self._rates: dict[Referrer, ResolveRate] = defaultdict(ResolveRate)
        self._makers: dict[str, set[str]] = defaultdict(set)

    def run(self, mentions: Collection[Mention]) -> None:
        missing, weak = self._sort(mentions)
        tree, removals = self._tree, self._removals
        meant = {m: removed_paths(m, tree, removals) for m in missing}
        meant |= {m: paths for m in weak if (paths := displaced_paths(m, tree, removals))}
        meant = {m: paths for m, paths in meant.items() if paths or self._is_path(m)}
        wordings = {m: wording_of(m) for m in meant.keys() - self._ignored(meant)}
        for mention, wording in wordings.items():
            if wording.says_made:
                self._makers[mention.readings[0].removeprefix("./")].add(mention.source.unit)
        doubtful = {
            mention: wording
            for mention, wording in wordings.items()
            if not self.is_made(mention.source, mention.readings[0]) and not wording.says_gone
        }
        for mention in filter(_has_directory, wordings.keys() - weak):
            rate = self._rates[mention.source]
            rate.removed += bool(meant[mention])
            rate.invented += not meant[mention]
        proofs = removals.proofs({m: meant[m] for m in doubtful if meant[m]})
        sketches = _sketches(mentions, {m for m in missing if m in wordings} - proofs.keys())
        for mention, wording in doubtful.items():
            proof = None if (mention.source, mention.diagram) in sketches else proofs.get(mention)
            if proof and self._is_stale(mention, wording, proof):
                self._checked.references += mention not in weak
                self._report_removed(mention, proof.removal, str(proof))
            elif mention not in weak and self._is_path(mention):
                self._checked.references += 1
                self._report_unproved(mention, wording, meant[mention])

    def is_made(self, source: Referrer, path: str) -> bool:
        """Whether a line of the same document or skill says that it creates this path."""
        return source.unit in self._makers.get(path.removeprefix("./"), ())

    def is_grounded(self, source: Referrer) -> bool:
        """Whether agents read a document, and enough of its paths resolve to show it is ours."""
        return source.is_agent_facing and self._rates[source].mostly_resolves

    def _sort(self, mentions: Iterable[Mention]) -> tuple[list[Mention], set[Mention]]:
        """Those that resolve nowhere, and those that resolve only as the tail of a path."""
        missing, weak = [], set()
        for mention in mentions:
            if any(self._tree.resolves(path, mention.source.bases) for path in mention.readings):
                self._rates[mention.source].resolved += _has_directory(mention)
            elif any(any(self._tree.tails(path)) for path in mention.readings):
                weak.add(mention)
            elif not self._is_module(mention):
                missing.append(mention)
                continue
            self._checked.references += 1
        return missing, weak

    def _is_module(self, mention: Mention) -> bool:
        path = mention.readings[0]
        if mention.setting == "code":
            path = _SCRIPT_IMPORT.sub("", path)  # TypeScript imports `a.ts` as `a.js`.
        return not mention.target.endswith("/") and self._tree.is_module(path)

    def _is_path(self, mention: Mention) -> bool:
        path = mention.readings[0]
        if path.startswith(".git/") or joined(mention.source.bases[0], path) is None:
            return False
        top, slash, _ = path.partition("/")
        starts_here = bool(slash) and top in self._tree.directories
        return mention.is_definite or (starts_here and mention.setting in ("span", "value"))

    def _ignored(self, meant: Mapping[Mention, Collection[str]]) -> set[Mention]:
        bases = self._tree.with_ignore_rules({base for m in meant for base in m.source.bases})
        places = {m: {*paths, *_places(m, bases)} for m, paths in meant.items()}
        ignored = self._tree.ignored({path for paths in places.values() for path in paths})
        return {mention for mention, paths in places.items() if not ignored.isdisjoint(paths)}

    def _is_stale(self, mention: Mention, wording: Wording, proof: Proof) -> bool:
        if wording.says_optional or (proof.is_reworded and wording.hints_gone):
            return False
        return not is_exempt(mention, wording, proof, self._rates[mention.source])

    def _report_removed(self, mention: Mention, removal: Removal, evidence: str) -> None:
        if is_glob(mention.target):
            finding = mention.finding(STALE_PATH, "no longer matches anything", evidence=evidence)
        else:
            fields = {"evidence": evidence, "fix": removal.fix, "moved_to": removal.moved_to}
            finding = mention.finding(STALE_PATH, "no longer exists", **fields)
        self._checked.findings.append(finding)

    def _report_unproved(self, mention: Mention, wording: Wording, removed: list[str]) -> None:
        """History cannot show that the line was ever right, but it may be wrong all the same."""
        source = mention.source
        is_grounded = (
            source.is_instructions
            and (self.is_grounded(source) or mention.setting == "value")
            and mention.readings[0] not in self._makers
        )
        evidence = missing_file_evidence(mention, wording, self._tree, is_grounded=is_grounded)
        is_plain = not (wording.hints_gone or wording.hints_example or wording.says_optional)
        is_exact = mention.setting == "span" and _has_directory(mention)
        is_specific = is_grounded and is_plain and is_exact
        path = next((at for at in removed if is_anchored(mention, at)), None)
        removal = self._removals.removal(path) if path and (evidence or is_specific) else None
        if removal and (evidence or removal.destination):
            self._report_removed(mention, removal, str(removal))
        elif evidence:
            finding = mention.finding(MISSING_FILE, "does not exist", evidence=evidence)
            self._checked.findings.append(finding)
        else:
            self._checked.add_unverified(mention)


def _has_directory(mention: Mention) -> bool:
    """Whether a mention names its directory, so that it cannot resolve or fail by coincidence."""
    return mention.setting != "tree" and not mention.is_bare


def _sketches(
    mentions: Iterable[Mention], unreal: Collection[Mention]
) -> set[tuple[Referrer, int]]:
    """The tree diagrams that show a way to lay out files, since much of them never existed."""
    entries = Counter((m.source, m.diagram) for m in mentions if m.diagram)
    invented = Counter((m.source, m.diagram) for m in unreal if m.diagram)
    return {diagram for diagram, count in invented.items() if count * 3 > entries[diagram]}


def _places(mention: Mention, bases: Collection[str]) -> Iterator[str]:
    for base in mention.source.bases:
        for path in mention.readings if base in bases else ():
            if whole := joined(base, path.replace("*", "x")):
                yield whole

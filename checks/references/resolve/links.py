"""Checks links and imports, which name one exact place and so need no history."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from urllib.parse import unquote

from checks.clients.claude.imports import looks_like_path, spell_import
from checks.core.errors import Unreadable
from checks.core.report import NotMeasured
from checks.core.rules import Rule
from checks.references import rules
from checks.references.extract.wording import wording_of
from checks.references.extract.words import has_extension, is_placeholder, is_stand_in
from checks.references.index import as_link, joined, relative, without_climb
from checks.references.model import Checked, Reference, Referrer, parent
from checks.references.proof import Removals
from checks.references.resolve import sites
from checks.references.resolve.anchors import anchors_of, is_filled_in, slug
from checks.references.working_tree import WorkingTree
from checks.sources.repository import Repository
from checks.sources.repository_only import RepositoryOnly

_ELSEWHERE = re.compile(r"[A-Za-z][\w+.-]*:|//|~|www\.|[\w.-]+\.(?:com|org|net|io|dev|ai)(?:/|$)")
_NOT_A_HEADING = re.compile(r"L\d+.*|:~:.*|readme")
_PLACE_IN_FILE = re.compile(r"(?:(?<=\w):\d+(?:[-:]\d+)?)?(?:[#?].*)?$")
_MIN_SITE_ROUTES = 3


class LinkCheck:
    def __init__(self, repository: Repository, removals: Removals, checked: Checked) -> None:
        self._repository, self._removals, self._checked = repository, removals, checked
        self._tree = repository.derived(WorkingTree)
        self._anchors: dict[str, set[str] | None] = {}
        self._routes: Counter[Referrer] = Counter()

    def run(
        self, references: Iterable[Reference], is_made: Callable[[Referrer, str], bool]
    ) -> None:
        missing, resolved = {}, {}
        for reference in references:
            places = _places(reference)
            found = next(filter(self._tree.has, places), None)
            if found is not None:
                resolved[reference] = found
            elif places and (reference.kind == "link" or self._is_meant_as_import(reference)):
                missing[reference] = places
        self._routes.update(
            link.source for link in missing if sites.reads_as_route(_path_of(link), self._tree)
        )
        for reference, path in resolved.items():
            self._checked.references += 1
            self._check_anchor(reference, path)
        ignored = self._tree.ignored({path for places in missing.values() for path in places})
        for reference, places in missing.items():
            if ignored.isdisjoint(places) and not is_made(reference.source, places[0]):
                self._checked.references += 1
                report = self._report_link if reference.kind == "link" else self._report_import
                report(reference, places)
        hidden = {ref: places[0] for ref, places in missing.items() if places[0] in ignored}
        self._report_untracked(resolved | hidden)

    def _report_untracked(self, targets: Mapping[Reference, str]) -> None:
        """Only a report that is made for other clones says what they will lack."""
        repository = self._repository
        if not isinstance(repository, RepositoryOnly):
            return
        shared = {
            ref: at for ref, at in targets.items() if ref.source.path in repository.listing.tracked
        }
        not_added = repository.not_added(set(shared.values()))
        for reference, path in shared.items():
            if path in not_added:
                problem = "is not tracked by git, so a clone will lack it"
                fix = f"Add {repository.followed(path)} to git, or remove the {reference.kind}."
                self._report(reference, rules.UNTRACKED_TARGET, problem, fix=fix)

    def _is_displaced(self, source: Referrer) -> bool:
        """Whether its links are for another place: it is a template, or a saved web page."""
        is_saved_page = not source.is_instructions and self._routes[source] >= _MIN_SITE_ROUTES
        return source.is_template or is_saved_page

    def _check_anchor(self, link: Reference, path: str) -> None:
        anchor = unquote(link.target.partition("#")[2]).removeprefix("user-content-")
        if not anchor or not path.endswith((".md", ".mdc")) or _NOT_A_HEADING.fullmatch(anchor):
            return
        anchors = self._anchors_in(path)
        if anchors is None or anchor.lower() in anchors or is_placeholder(anchor):
            return
        if path in self._repository.misread and not anchor.isascii():
            return  # The heading may be there, in letters that were lost.
        if wording_of(link).says_example or self._is_displaced(link.source):
            self._checked.add_unverified(link)
        else:
            evidence = f"No heading or anchor in {path} gives that name."
            is_misspelled = slug(anchor) in anchors - {""}
            fix = f"Write the anchor as `#{slug(anchor)}`." if is_misspelled else None
            self._report(
                link, rules.BROKEN_ANCHOR, "leads to no heading", evidence=evidence, fix=fix
            )

    def _anchors_in(self, path: str) -> set[str] | None:
        if path not in self._anchors:
            self._anchors[path] = None
            try:
                if path in self._tree.files:
                    document = self._repository.document(path)
                    on_site = sites.may_be_on_site(path, self._tree)
                    if not (on_site and is_filled_in(document)):
                        self._anchors[path] = anchors_of(document, on_site=on_site)
            except Unreadable as error:
                gap = NotMeasured(what=f"Anchors in {path}", reason=str(error))
                self._checked.not_measured.append(gap)
        return self._anchors[path]

    def _is_meant_as_import(self, reference: Reference) -> bool:
        target = reference.target
        if not looks_like_path(target):
            return False
        if target.startswith(".") or target.endswith(".md") or "/" not in target:
            return True
        # `@scope/package/index.js` starts with no directory of ours.
        top = target.partition("/")[0]
        return any(self._tree.tails(top)) or any(self._removals.paths.tails(target))

    def _report_import(self, reference: Reference, places: Sequence[str]) -> None:
        source = reference.source
        problem = "is imported, but does not exist"
        spelled = self._tree.in_other_case(places[0])
        elsewhere = spelled or next(self._tree.anchored(reference.target, source.bases), None)
        if elsewhere and not source.is_template:
            evidence = f"It resolves to {places[0]}, and the file is {elsewhere}."
            fix = _link_fix(reference, elsewhere)
            self._report(reference, rules.STALE_IMPORT, problem, evidence=evidence, fix=fix)
        else:
            self._report_absent(reference, rules.STALE_IMPORT, problem, places)

    def _report_link(self, link: Reference, places: Sequence[str]) -> None:
        source, path, tree = link.source, _path_of(link), self._tree
        other_bases = [""] if source.skill is None else [source.skill, ""]
        if link.target.startswith("mdc:"):
            path, other_bases = path.removeprefix("/"), source.directories
        if spelled := tree.in_other_case(places[0]):
            problem = "differs in case from its target"
            evidence, fix = f"The path is {spelled}.", _link_fix(link, spelled)
            self._report(link, rules.LINK_CASE_MISMATCH, problem, evidence=evidence, fix=fix)
        elif sites.is_page(places[0], tree) or sites.is_served(source.path, path, tree):
            return
        elif found := next(tree.anchored(path, other_bases), None):
            if source.may_mean(found) and not (source.is_template or wording_of(link).says_example):
                problem = "does not work from this document"
                evidence, fix = f"It works from another base, as {found}.", _link_fix(link, found)
                self._report(link, rules.LINK_FROM_WRONG_BASE, problem, evidence=evidence, fix=fix)
        else:
            if not path.startswith(("/", "../")):
                places = [*places, *filter(None, (joined(base, path) for base in other_bases))]
            self._report_absent(link, rules.BROKEN_LINK, "leads nowhere", places)

    def _report_absent(
        self, reference: Reference, rule: Rule, problem: str, places: Sequence[str]
    ) -> None:
        removal = next(filter(None, map(self._removals.removal, places)), None)
        # What a template no longer holds may still be made where it is copied.
        if removal and (removal.destination or not reference.source.is_template):
            fix = _link_fix(reference, removal.destination) if removal.destination else None
            self._report(
                reference, rule, problem, evidence=str(removal), fix=fix, moved_to=removal.moved_to
            )
        elif self._may_be_illustration(reference, places[0]):
            if has_extension(_path_of(reference)):
                self._checked.add_unverified(reference)
        else:
            fix = self._depth_fix(reference)
            self._report(reference, rule, problem, evidence=f"There is no {places[0]}.", fix=fix)

    def _depth_fix(self, reference: Reference) -> str | None:
        """For a path that is right but for the number of its `../`."""
        path = _path_of(reference)
        inside = without_climb(path)
        if not path.startswith("../") or "/" not in inside.rstrip("/"):
            return None
        found = set(self._tree.anchored(inside, reference.source.bases))
        return _link_fix(reference, found.pop()) if len(found) == 1 else None

    def _may_be_illustration(self, reference: Reference, place: str) -> bool:
        path, source = _path_of(reference), reference.source
        is_on_site = reference.target.startswith("/") or source.path.endswith(".mdx")
        is_route = is_on_site and not path.endswith((".md", ".mdx"))
        is_word = "." not in path and ("/" not in path.lstrip("/") or source.skill is not None)
        if is_route or is_word or self._is_displaced(source):
            return True
        # A shipped command or agent has no folder of its own, so it shows what it will write.
        is_homeless = source.bundle is not None and source.skill is None
        if is_homeless and not path.startswith("../"):
            return True
        # A hidden folder, such as `.github/`, is in the project of whoever installs it.
        if source.bundle is not None and (is_stand_in(path) or re.match(r"\.\w", path)):
            return True
        wording = wording_of(reference)
        is_hinted = wording.hints_example and not self._tree.has(parent(place))
        return wording.says_example or wording.says_optional or wording.is_quoted or is_hinted

    def _report(self, reference: Reference, rule: Rule, problem: str, **fields: str | None) -> None:
        self._checked.findings.append(reference.finding(rule, problem, **fields))


def _path_of(reference: Reference) -> str:
    if reference.kind == "import":
        return reference.target
    # Cursor writes `mdc:` before a path from the root. Editors add `:12` for a line.
    path = re.sub(r"^mdc:/?", "/", re.split(r"[#?]", reference.target)[0])
    return unquote(re.sub(r"(?<=\w):\d+(?:[-:]\d+)?$", "", path))


def _places(reference: Reference) -> list[str]:
    """Where a reference leads, by each route to its document. Nowhere, if it leads outside."""
    path, source = _path_of(reference), reference.source
    if _ELSEWHERE.match(path.removeprefix("/") if "mdc:" in reference.target else path):
        return []
    if is_placeholder(path) or "*" in path or "\0" in path:
        return []
    if not path:
        return [source.path]
    if path.startswith("/"):
        places = [joined("", path[1:])] if reference.kind == "link" else []
    else:
        places = [joined(directory, path) for directory in source.directories]
    return [place for place in places if place is not None]


def _link_fix(reference: Reference, path: str) -> str:
    spelled = relative(path, parent(reference.source.path))
    if reference.kind == "import":
        if written := spell_import(spelled):
            return f"Write `{written}`."
        return f"Write `{spelled}` without the @: Claude Code cannot import it."
    target = f"mdc:{as_link(path)}" if reference.target.startswith("mdc:") else as_link(spelled)
    return f"Link to `{target}{_PLACE_IN_FILE.findall(reference.target)[0]}`."

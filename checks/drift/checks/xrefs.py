"""References to files that are gone, in all Markdown and in YAML."""

import posixpath
import re
from urllib.parse import quote, unquote

from checks.core.report import Report
from checks.core.text import counted
from checks.drift.checkout import Checkout, is_markdown, is_sample, is_test_data, is_yaml
from checks.drift.outcomes import NotApplicable, Note, Outcomes
from checks.drift.report import DriftFinding, Edit
from checks.drift.rules import XREFS
from checks.references.documents import Documents, is_foreign
from checks.references.engine import check_references
from checks.references.index import joined, relative
from checks.references.past import Past
from checks.references.report import ReferenceFinding
from checks.references.rules import LINK_FROM_WRONG_BASE, MISSING_FILE, STALE_COMMAND
from checks.sources.files import split_lines

_PATH = re.compile(r"@?([^#?:]*)")
_FOR_CONTRIBUTORS = re.compile(r"readme|contribut|develop|hacking|testing|releas", re.IGNORECASE)
_RECORD = re.compile(
    r"(?:^|/)(?:plans?|history|archived?|specs|rfcs?|adrs?|decisions|proposals|reports|research|blog)/"
    r"|(?:^|[/_.-])(?:plan|audit|prd|phase|\d{4}-\d\d-\d\d)[_.-][^/]*$",
    re.IGNORECASE,
)


def check(checkout: Checkout) -> Outcomes:
    repository = checkout.repository
    paths = (
        path
        for path in checkout.files
        if is_markdown(path) or is_yaml(path)
        if not (is_sample(path) or is_foreign(path) or is_test_data(path))
    )
    documents = [path for path, _ in checkout.texts(paths, "Reading documents")]
    checked = check_references(repository, documents)
    checkout.gaps += checked.not_measured
    if not checked.references:
        raise NotApplicable("no document refers to a file or command")
    faults = [finding for finding in checked.findings if not _is_from_skill(checkout, finding)]
    proved = [finding for finding in faults if _is_proved(checkout, finding)]
    everything = faults + checked.unverified
    # A reference that the repository hides from `refs`, under that audit's rule, stays hidden.
    shown = repository.conclude(
        Report(audit="refs", findings=everything if checkout.config.xrefs_strict else proved)
    )
    checkout.suppressed += shown.suppressed
    for finding in shown.findings:
        assert isinstance(finding, ReferenceFinding)
        yield DriftFinding.of(
            XREFS,
            finding.path,
            finding.line,
            finding.message,
            target=finding.target,
            evidence=finding.evidence,
            fix=finding.fix or "Point it at what is meant, or remove it.",
            edits=_edits(checkout, finding),
        )
    unverified = len(everything) - len(proved)
    total = counted(checked.references, "reference")
    yield Note(f"{total}; {unverified:,} unverified.", unverified)


def _is_from_skill(checkout: Checkout, finding: ReferenceFinding) -> bool:
    """A skill's files may spell their links from the skill's folder, and agents follow them."""
    documents = checkout.repository.derived(Documents)
    return finding.rule == LINK_FROM_WRONG_BASE.id and bool(documents.source(finding.path).skill)


def _is_proved(checkout: Checkout, finding: ReferenceFinding) -> bool:
    """A path or command needs more proof outside the instructions that the engine is made for.

    Manuals name their readers' files, and plans name the files of their day.
    """
    if finding.kind in ("link", "import"):
        return True
    if finding.path in checkout.shared(_agent_facing):
        # Open-bridge describes a layer of personal files that is absent until it is set up.
        return finding.rule != MISSING_FILE.id or not checkout.is_bridge
    if _RECORD.search(finding.path):
        return False
    if finding.kind == "command":
        return finding.rule == STALE_COMMAND.id and bool(_FOR_CONTRIBUTORS.search(finding.path))
    return _base(checkout, finding) is not None


def _agent_facing(checkout: Checkout) -> set[str]:
    return set(checkout.repository.derived(Documents).agent_facing())


def _written(finding: ReferenceFinding) -> str:
    """The target without an import's `@`, an anchor or a line number."""
    return str(_PATH.findall(finding.target or "")[0])


def _base(checkout: Checkout, finding: ReferenceFinding) -> str | None:
    """The directory from which the target spells out the whole path of something removed."""
    written, directory = unquote(_written(finding)), posixpath.dirname(finding.path)
    bases = [""] if written.startswith("/") else [directory]
    if finding.kind == "path" and "/" in written.rstrip("/"):
        bases.append("")
    removed = checkout.repository.derived(Past).removed
    return next((at for at in bases if (joined(at, written.lstrip("/")) or ".") in removed), None)


def _edits(checkout: Checkout, finding: ReferenceFinding) -> tuple[Edit, ...]:
    if finding.moved_to is None or finding.line is None:
        return ()
    old, base = _written(finding), _base(checkout, finding)
    if not old or base is None:
        return ()
    new = relative(finding.moved_to, base)
    if not new.startswith("../"):
        new = re.findall(r"^(?:\.?/)?", old)[0] + new
    if finding.kind == "link":
        new = re.sub(r"[^\w./@+-]", lambda special: quote(special[0]), new)
    elif not re.fullmatch(r"[\w./@+-]+", new):
        return ()
    lines = split_lines(checkout.text(finding.path))
    line = "".join(lines[finding.line - 1 : finding.line])
    if finding.kind == "path" and any(_places(new, line)):
        return ()  # A line that has both names is about the move.
    return tuple(Edit(finding.line, line, *place, new) for place in _places(old, line))


def _places(path: str, line: str) -> list[tuple[int, int]]:
    whole = rf"(?<![\w./-]){re.escape(path)}(?![\w/-]|\.\w)"
    return [found.span() for found in re.finditer(whole, line)]

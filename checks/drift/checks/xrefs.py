"""References to files that are gone, in all Markdown and in YAML."""

import posixpath
import re
from urllib.parse import quote

from checks.core.report import Report
from checks.core.text import counted
from checks.drift.checkout import Checkout, is_markdown, is_sample, is_yaml
from checks.drift.outcomes import NotApplicable, Note, Outcomes
from checks.drift.report import DriftFinding, Edit
from checks.drift.rules import XREFS
from checks.references.documents import is_foreign
from checks.references.engine import check_references
from checks.references.report import ReferenceFinding
from checks.sources.files import split_lines

_PATH = re.compile(r"[^#?:]*")


def check(checkout: Checkout) -> Outcomes:
    repository = checkout.repository
    paths = (
        path
        for path in checkout.files
        if (is_markdown(path) or is_yaml(path)) and not (is_sample(path) or is_foreign(path))
    )
    documents = [path for path, _ in checkout.texts(paths, "Reading documents")]
    checked = check_references(repository, documents)
    checkout.gaps += checked.not_measured
    if not checked.references:
        raise NotApplicable("no document refers to a file or command")
    is_strict = checkout.config.xrefs_strict
    found = checked.findings + (checked.unverified if is_strict else [])
    # A reference that the repository hides from `refs` under that audit's rule stays hidden.
    shown = repository.conclude(Report(audit="refs", findings=found))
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
    unverified = len(checked.unverified)
    yield Note(
        f"{counted(checked.references, 'reference')}; {unverified:,} unverified.", unverified
    )


def _edits(checkout: Checkout, finding: ReferenceFinding) -> tuple[Edit, ...]:
    if finding.moved_to is None or finding.line is None or finding.target is None:
        return ()
    old = _PATH.findall(finding.target.removeprefix("@"))[0]
    new = _spelled_like(old, finding.moved_to, finding)
    if not old or new is None or new == old:
        return ()
    line = split_lines(checkout.text(finding.path))[finding.line - 1]
    places = re.finditer(rf"(?<![\w./-]){re.escape(old)}(?![\w/-]|\.\w)", line)
    return tuple(Edit(finding.line, line, *place.span(), new) for place in places)


def _spelled_like(old: str, destination: str, finding: ReferenceFinding) -> str | None:
    """The destination, from the same base as the old path. None if it would need quoting."""
    directory = posixpath.dirname(finding.path)
    if old.startswith("/"):
        new = f"/{destination}"
    elif finding.kind in ("link", "import") or old.startswith(("./", "../")):
        new = posixpath.relpath(f"/{destination}", f"/{directory}")
        new = f"./{new}" if old.startswith("./") and not new.startswith("../") else new
    else:
        new = (
            destination
            if old.startswith(f"{directory}/")
            else destination.removeprefix(f"{directory}/")
        )
    if finding.kind == "link":
        return re.sub(r"[^\w./@+-]", lambda special: quote(special[0]), new)
    return new if re.fullmatch(r"[\w./@+-]+", new) else None

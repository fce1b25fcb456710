"""The template gate: audits each set of seed files as the project that would install it."""

import fnmatch
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress

from checks.core.errors import Refusal, Unreadable
from checks.core.report import Finding, NotMeasured
from checks.core.text import counted, excerpt
from checks.folders import rules
from checks.folders.architecture import UnreadableRecord
from checks.folders.audit import audit_folders
from checks.folders.citations import text_holding
from checks.folders.markers import MARKER_WORD, excuse_on
from checks.folders.report import CitationsReport, FoldersOptions, Template, TemplatesReport
from checks.folders.scope import parse_names
from checks.sources.files import split_lines
from checks.sources.repository import Repository

_ROOTS = "tooling/*/seeds"


def audit_templates(repository: Repository, folders: Sequence[str] | None) -> TemplatesReport:
    """Gates each `tooling/*/seeds` as a root of its own, on the named or the default folders.

    Raises `Refusal` for a bad list of folders. A template's own refusal is a finding.
    """
    base = repository.config.folders.base
    options = FoldersOptions(folders=None if folders is None else parse_names(folders), mode="gate")
    roots = sorted(
        repository.display(path)
        for path in repository.root.glob(_ROOTS)
        if os.path.isdir(path / base) and repository.contains(path)
    )
    # A template is audited as a root of its own, which has to be on disk.
    repository.files.lacking.update(fnmatch.filter(repository.listing.absent, f"{_ROOTS}/{base}/*"))
    if not roots:
        reason = f"skipped, as no {_ROOTS} holds {base}/"
        gap = NotMeasured(what="templates", reason=reason)
        headline = f"The template gate was {reason}."
        skipped = TemplatesReport(headline=headline, templates=[], not_measured=[gap])
        return repository.conclude(skipped)
    templates, findings, gaps, suppressed = [], [], [], 0
    for root in roots:
        template, report = _audit(repository, root, options)
        if report is not None:
            findings += [_rerooted(finding, root) for finding in report.findings]
            gaps += [gap.updated(what=f"{root}: {gap.what}") for gap in report.not_measured]
            suppressed += report.suppressed
        templates.append(template)
        findings += [*_outcome_findings(template), *_shipped_markers(repository, root)]
    entries = sum(template.entries or 0 for template in templates)
    if not entries:
        message = "No template has an entry, so the gate measured nothing."
        findings.append(
            Finding.of(rules.UNMEASURED_TEMPLATE, "tooling", None, message, target="all")
        )
    whole = TemplatesReport(
        templates=templates, findings=findings, not_measured=gaps, suppressed=suppressed
    )
    return _with_verdicts(repository.conclude(whole), entries)


def _audit(
    repository: Repository, root: str, options: FoldersOptions
) -> tuple[Template, CitationsReport | None]:
    try:
        path = repository.root / root
        seeds = Repository(path, repository.environment, repository.progress, as_root=True)
        report = audit_folders(seeds, options, repository.config.folders)
    except UnreadableRecord as error:
        return Template(root=root, outcome="failed", reason=str(error)), None
    except Refusal as error:
        return Template(root=root, outcome="refused", reason=str(error)), None
    except Exception as error:  # Whatever breaks in one template, the others are still audited.
        reason = f"{type(error).__name__}: {excerpt(str(error))}"
        return Template(root=root, outcome="failed", reason=reason), None
    entries = sum(folder.entries for folder in report.folders)
    return Template(root=root, outcome="passed", entries=entries), report


def _rerooted(finding: Finding, root: str) -> Finding:
    return finding.updated(path=f"{root}/{finding.path}", fingerprint="", fault="")


def _outcome_findings(template: Template) -> Iterator[Finding]:
    if template.outcome == "failed":
        rule, message = rules.BROKEN_TEMPLATE, f"The audit ended in an error. {template.reason}"
    elif template.outcome == "refused":
        rule, message = rules.UNMEASURED_TEMPLATE, f"The audit was refused. {template.reason}"
    elif not template.entries:
        rule, message = rules.UNMEASURED_TEMPLATE, "The template's folders have no entries."
    else:
        return
    yield Finding.of(rule, template.root, None, message, target="template")


def _shipped_markers(repository: Repository, root: str) -> Iterator[Finding]:
    message = "The template ships a marker that excuses citations."
    for file in (file for file in repository.listing.files if file.startswith(f"{root}/")):
        with suppress(Unreadable):  # The citation scan names it.
            lines = split_lines(text_holding(repository, file, MARKER_WORD))
            for number, line in enumerate(lines, 1):
                if excuse_on(line):
                    yield Finding.of(rules.TEMPLATE_MARKER, file, number, message, target="marker")


def _with_verdicts(report: TemplatesReport, entries: int) -> TemplatesReport:
    """Decided after suppression, so that no template fails on a finding that is hidden."""
    gating = [finding.path for finding in report.findings if finding.gates]
    templates = [
        template.updated(outcome="failed")
        if any(path.startswith(f"{template.root}/") for path in gating)
        else template
        for template in report.templates
    ]
    failed, refused = (sum(t.outcome == kind for t in templates) for kind in ("failed", "refused"))
    headline = (
        f"{counted(len(templates), 'template')} with {counted(entries, 'entry', 'entries')}: "
        f"{failed:,} failed, {refused:,} refused."
    )
    return report.updated(headline=headline, templates=templates)

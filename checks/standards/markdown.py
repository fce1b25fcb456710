"""The Markdown audit: banned terms and heavy structure across a whole tree."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from checks.core.errors import Refusal
from checks.core.report import NotMeasured, noting_gap
from checks.core.text import counted, excerpt
from checks.sources.quotable import quotable_document
from checks.sources.repository import Repository
from checks.standards import rules
from checks.standards.bans import as_sets
from checks.standards.catalog import BASE_STANDARD, Standard, bundled_standard, catalog
from checks.standards.reading import require_git, same_file, second_routes
from checks.standards.report import (
    BanFinding,
    BanHit,
    Cadence,
    Entry,
    MarkdownOptions,
    MarkdownReport,
    TermCount,
    Totals,
)
from checks.standards.scan import scan
from checks.standards.selection import select
from checks.standards.structure import CHECKPOINTS, measure


def audit_markdown(repository: Repository, options: MarkdownOptions) -> MarkdownReport:
    """Reports the banned terms and the heavy structure in the selected Markdown files.

    Raises `Refusal` outside git, and when no file is selected.
    """
    require_git(repository)
    directory = Path(options.directory) if options.directory else repository.start
    selected, unmatched = select(repository, options.paths, directory)
    if not selected:
        raise Refusal(_nothing_selected(unmatched))
    repeats = second_routes(repository, selected)
    paths = [path for path in selected if path not in repeats]
    standards, gaps = _ban_sources(repository)
    bans = tuple(ban for standard in standards for ban in standard.bans)
    entries, findings = [], []
    for done, path in enumerate(paths):
        repository.progress("Measuring Markdown", done, len(paths))
        with noting_gap(gaps, path):
            document = quotable_document(repository, path)
            findings += scan(path, document, bans)
            entries.append(measure(path, document))
            findings += _advice(entries[-1])
    gaps.append(NotMeasured(what="phrases and voice", reason="they need a reader's judgment"))
    report = MarkdownReport(
        findings=findings,
        not_measured=gaps,
        files=[entry.path for entry in entries],
        unmatchedPaths=unmatched,
        bans=as_sets(bans),
        bundled=[standard.filename for standard in standards if standard.path is None],
        checkpoints=CHECKPOINTS,
        skipped=[same_file(link, first) for link, first in repeats.items()],
        entries=entries,
    )
    return _summed_up(repository.conclude(report))


def _nothing_selected(unmatched: list[str]) -> str:
    if not unmatched:
        return "Git lists no Markdown file here. Name a file to read it even though it is ignored."
    return f"No Markdown file of the repository matches {excerpt(', '.join(unmatched), 400)}."


def _ban_sources(repository: Repository) -> tuple[list[Standard], list[NotMeasured]]:
    """The repository's standards that ban something, or else the bundled one."""
    own = [standard for standard in catalog(repository) if standard.path is not None]
    gaps = [NotMeasured(what=s.path or s.filename, reason=s.problem) for s in own if s.problem]
    sources = []
    for standard in (standard for standard in own if standard.bans):
        # A style guide for code, in a folder of the same name, may well say "Do not use `any`".
        if standard.applies_to or standard.filename == BASE_STANDARD or standard.is_described:
            sources.append(standard)
        else:
            reason = "it has neither a `## Scope` nor the frontmatter of a standard"
            gaps.append(NotMeasured(what=f"the bans of {standard.path}", reason=reason))
    if sources:
        return sources, gaps
    bundled = bundled_standard(BASE_STANDARD)
    if empty := as_sets(bundled.bans).empty_sets:
        raise Refusal(
            f"The bundled {BASE_STANDARD} bans no {' or '.join(empty)}. Reinstall ctxscope."
        )
    return [bundled], gaps


def _advice(entry: Entry) -> Iterator[BanFinding]:
    path, cadence = entry.path, entry.cadence
    for bullet in entry.heavy_bullets:
        message = f"list item of {bullet.characters:,} characters"
        yield BanFinding.of(rules.HEAVY_BULLET, path, bullet.line, message, target="list item")
    for heavy in entry.heavy_paragraphs:
        size = f"{counted(heavy.sentences, 'sentence')} and {heavy.characters:,} characters"
        message = f"paragraph of {size}"
        yield BanFinding.of(rules.HEAVY_PARAGRAPH, path, heavy.line, message, target="paragraph")
    if entry.longest_run > CHECKPOINTS.run:
        message = f"{entry.longest_run:,} rendered lines without a heading"
        yield BanFinding.of(rules.DEEP_RUN, path, entry.longest_run_line, message, target="run")
    if flat := cadence.flattest:
        message = f"{flat.sentences} sentences within {counted(flat.spread, 'word')} of one length"
        yield BanFinding.of(rules.FLAT_CADENCE, path, flat.line, message, target="paragraph")
    if same := cadence.most_repeated:
        message = f"{same.repeats} of {same.sentences} sentences open with `{excerpt(same.opener)}`"
        yield BanFinding.of(rules.REPEATED_OPENER, path, same.line, message, target=same.opener)


def _summed_up(report: MarkdownReport) -> MarkdownReport:
    """Counted from the findings that suppression has left, so that all agree with the verdict."""
    hits = _hits_by_path(report.findings)
    terms = Counter(hit.term for in_file in hits.values() for hit in in_file)
    by_rule = Counter(finding.rule for finding in report.findings)
    totals = Totals(
        ban_hits=terms.total(),
        heavy_bullets=by_rule[rules.HEAVY_BULLET.id],
        heavy_paragraphs=by_rule[rules.HEAVY_PARAGRAPH.id],
        deep_runs=by_rule[rules.DEEP_RUN.id],
        cadence=Cadence(
            measured=sum(entry.cadence.measured for entry in report.entries),
            flat=sum(entry.cadence.flat for entry in report.entries),
            repeating=sum(entry.cadence.repeating for entry in report.entries),
        ),
    )
    return report.updated(
        headline=_headline(len(report.files), totals),
        totals=totals,
        terms=[TermCount(term=term, hits=count) for term, count in terms.most_common()],
        entries=[e.updated(bans=hits[e.path]) for e in report.entries],
    )


def _hits_by_path(findings: Sequence[BanFinding]) -> dict[str, list[BanHit]]:
    hits = defaultdict(list)
    for f in findings:
        if f.line and f.column and f.kind and f.term:
            hits[f.path].append(BanHit(line=f.line, column=f.column - 1, kind=f.kind, term=f.term))
    return hits


def _headline(files: int, totals: Totals) -> str:
    if not files:
        return "None of the Markdown files could be read."
    hits = counted(totals.ban_hits, "ban hit") if totals.ban_hits else "No ban hits"
    return (
        f"{hits} in {counted(files, 'Markdown file')}, with "
        f"{counted(totals.heavy_bullets, 'heavy bullet')}, "
        f"{counted(totals.heavy_paragraphs, 'heavy paragraph')} and "
        f"{counted(totals.deep_runs, 'deep run')}."
    )

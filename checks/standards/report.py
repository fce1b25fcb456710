"""The options and records of the standards audit and the Markdown audit."""

from collections.abc import Sequence
from typing import Annotated, Literal

from pydantic import Field

from checks.core.options import Option
from checks.core.report import CamelModel, Finding, Model, Report, omitted_if_none

BanKind = Literal["character", "word", "spelling"]


class StandardsOptions(Model):
    """What `standards` compares the branch with."""

    base: Annotated[
        str | None, Option("the git ref to compare with; default: the default branch", "REF")
    ] = None


class MarkdownOptions(Model):
    """Which files `markdown` reads."""

    paths: Annotated[
        Sequence[str],
        Option(
            "files, directories or globs; default: all the Markdown that git lists",
            "PATH",
            flags=("paths",),
        ),
    ] = ()
    directory: str | None = None
    """What `paths` are relative to, if not the directory that the repository was opened at."""


class BanFinding(Finding):
    """A finding of either audit. The extra keys are set wherever they apply."""

    column: int | None = None
    """Counted from 1."""
    standard: str | None = None
    kind: BanKind | None = None
    term: str | None = None


class BanSets(CamelModel):
    """The banned terms in force, by kind."""

    characters: Sequence[str] = ()
    words: Sequence[str] = ()
    spellings: Sequence[str] = ()
    empty_sets: Sequence[str] = ()

    @property
    def total(self) -> int:
        return len(self.characters) + len(self.words) + len(self.spellings)


class Skipped(Model):
    """A file that was left out, and why."""

    path: str
    reason: str


class Baseline(Model):
    """The commit that changes are counted from. If it is not usable, `reason` says why."""

    ref: str | None
    commit: str | None
    usable: bool
    reason: str | None


class AuditedFile(Model):
    """A changed file, and the standards that govern it."""

    path: str
    standards: Sequence[str]


class Review(Model):
    """A standard whose judgment rules are left to a reader."""

    standard: str
    path: str | None
    """None for a bundled standard."""
    files: int


class StandardsReport(Report):
    """The record of `standards`."""

    audit: str = "standards"
    findings: Sequence[BanFinding] = ()
    warning: str | None = None
    verdict: str | None = None
    """The message of success. With `warning`, it is fixed text that scripts match on."""
    baseline: Baseline
    files: Sequence[AuditedFile] = ()
    skipped: Sequence[Skipped] = ()
    bans: BanSets | None = None
    """None when there was no file to load them for."""
    bundled: Sequence[str] = ()
    """The bundled standards that stood in for ones the repository lacks."""
    review: Sequence[Review] = ()


class CatalogEntry(CamelModel):
    """One standard in force, with its text."""

    name: str
    description: str
    applies_to: Sequence[str]
    path: str | None
    """None for a bundled standard."""
    bans: int
    content: str


class CatalogReport(Report):
    """The record of `standards --list`."""

    audit: str = "standards"
    standards: Sequence[CatalogEntry] = ()


class Checkpoints(CamelModel):
    """The limits past which a bullet, paragraph, run or cadence is reported."""

    run: int = 40
    peer_bullet: int = 130
    bullet: int = 400
    paragraph: int = 700
    sentences: int = 4
    render_width: int = 80
    cadence: int = 3
    spread: int = 5
    opener: int = 2


class BanHit(Model):
    """One use of a banned term."""

    line: int
    column: int
    """Counted from 0."""
    kind: BanKind
    term: str


class HeavyBullet(Model):
    """A list item over the limit of characters."""

    line: int
    characters: int


class HeavyParagraph(Model):
    """A paragraph over the limit of sentences or of characters."""

    line: int
    sentences: int
    characters: int


class Rhythm(Model):
    """How much the sentences of one paragraph vary."""

    line: int
    sentences: int
    spread: int
    """The words by which the longest sentence exceeds the shortest."""
    repeats: int
    """How many sentences begin with `opener`, the commonest first word."""
    opener: str


class Cadence(CamelModel):
    """How many paragraphs have sentences of one length or one opener, and the worst of each."""

    measured: int
    flat: int
    repeating: int
    flattest: Rhythm | None = omitted_if_none()
    most_repeated: Rhythm | None = omitted_if_none()


class Entry(CamelModel):
    """The measures of one Markdown file. A run is the text between two headings."""

    path: str
    bans: Sequence[BanHit] = ()
    longest_run: int
    longest_run_line: int
    """Zero, like the run, in a file that has none."""
    heavy_bullets: Sequence[HeavyBullet]
    heavy_paragraphs: Sequence[HeavyParagraph]
    cadence: Cadence


class Totals(CamelModel):
    """The sums over all the files."""

    ban_hits: int
    heavy_bullets: int
    heavy_paragraphs: int
    deep_runs: int
    cadence: Cadence


class TermCount(Model):
    """How often one banned term was used."""

    term: str
    hits: int


class MarkdownReport(Report):
    """The record of `markdown`."""

    audit: str = "markdown"
    findings: Sequence[BanFinding] = ()
    files: Sequence[str]
    unmatched_paths: Sequence[str] = Field(default=(), alias="unmatchedPaths")
    totals: Totals | None = None
    terms: Sequence[TermCount] = ()
    """The terms that were hit, commonest first."""
    bans: BanSets
    bundled: Sequence[str] = ()
    """The bundled standards whose bans were used, because the repository declares none."""
    checkpoints: Checkpoints
    skipped: Sequence[Skipped] = ()
    entries: Sequence[Entry] = ()

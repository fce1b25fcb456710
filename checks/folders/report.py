"""The options and the records of `folders`. Their keys are aitk's, and so in camel case."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Field
from pydantic.alias_generators import to_camel

from checks.core.options import Option
from checks.core.report import Model, NotMeasured, Report

Mode = Literal["default", "gate", "citations-only"]

BEYOND_CITATIONS = NotMeasured(
    what="indexes, sections, entries and the architecture record",
    reason="only citations were asked for",
)


MODE = Option(
    "gate also fails on missing sections and index drift",
    switches={
        "--gate": ("gate", "also gate on missing sections and index drift"),
        "--citations-only": ("citations-only", "check only citations, and pass in silence"),
    },
)


class FoldersOptions(Model):
    folders: Annotated[
        Sequence[str] | None,
        Option(
            "names in .claude/ or the root; default: context, diagrams, wireframes",
            "A,B",
            flags=("--folder",),
        ),
    ] = None
    mode: Annotated[Mode, MODE] = "default"


class _Row(Model):
    model_config = ConfigDict(alias_generator=to_camel)


def _omitted_if_none() -> Any:
    return Field(default=None, exclude_if=lambda value: value is None)


class FolderRow(_Row):
    path: str
    base: str
    entries: int
    governs_content: bool


class Citation(_Row):
    file: str
    line: int
    path: str


class Citations(_Row):
    scanned: int = 0
    total: int = 0
    unresolved: Sequence[Citation] = ()


class CatalogTable(_Row):
    line: int
    rows: int


class Provenance(_Row):
    line: int
    kind: Literal["date", "change", "release"]
    text: str


class Narration(_Row):
    line: int
    pronoun: str
    verb: str


class BareReference(_Row):
    line: int
    name: str


class Entry(_Row):
    rel: str
    lines: int
    """As rendered, not as in the source."""
    stub: bool
    governed: bool
    sections: Sequence[str]
    catalog_tables: Sequence[CatalogTable]
    provenance: Sequence[Provenance]
    narration: Sequence[Narration]
    bare_references: Sequence[BareReference]


class Cause(_Row):
    question: Literal["domain", "reproduced", "history"]
    state: Literal["yes", "no", "unanswered"] = "unanswered"
    markers: int | None = _omitted_if_none()


class LongEntry(_Row):
    rel: str
    lines: int
    causes: Sequence[Cause]


class MissingSections(_Row):
    rel: str
    missing: Sequence[str]


class IndexDrift(_Row):
    rel: str
    unlisted: Sequence[str]
    missing: Sequence[str]


class Allowances(_Row):
    frame: int
    per_decision: int


class Decision(_Row):
    heading: str
    line: int
    claim: Literal["countable", "invariant", "neither"]
    figures: Sequence[str]
    quantified: str | None = _omitted_if_none()
    checks: Sequence[str]


class Architecture(_Row):
    rel: str
    lines: int
    allowances: Allowances | None = _omitted_if_none()
    ceiling: int | None = _omitted_if_none()
    decisions: Sequence[Decision]

    @property
    def excess(self) -> int | None:
        """The lines over the ceiling, if there is one."""
        return None if self.ceiling is None else max(self.lines - self.ceiling, 0)

    @property
    def testable(self) -> list[Decision]:
        return [decision for decision in self.decisions if decision.claim != "neither"]

    @property
    def checked(self) -> list[Decision]:
        """The testable decisions that name a check."""
        return [decision for decision in self.testable if decision.checks]


class Vocabulary(_Row):
    source: str
    pronouns: Sequence[str]
    verbs: Sequence[str]


class Checkpoints(_Row):
    lines: int
    render_width: int
    provenance_folder: str
    required_sections: Sequence[str]


class AllCheckpoints(Checkpoints):
    narration: Vocabulary | None


class CitationsReport(Report):
    """What `citations-only` gives. The keys that it cannot fill are absent, and not null."""

    audit: str = "folders"
    folders: Sequence[FolderRow]
    unresolved_folders: Sequence[str] = Field(serialization_alias="unresolvedFolders")
    citations: Citations
    missing_sections: Sequence[MissingSections] = Field(
        default=(), serialization_alias="missingSections"
    )
    index_drift: Sequence[IndexDrift] = Field(default=(), serialization_alias="indexDrift")
    entries: Sequence[Entry] = ()
    checkpoints: Checkpoints


class FoldersReport(CitationsReport):
    length: Sequence[LongEntry]
    architecture: Architecture | None
    checkpoints: AllCheckpoints


class Template(Model):
    root: str
    outcome: Literal["passed", "failed", "refused"]
    entries: int | None = None
    reason: str | None = None


class TemplatesReport(Report):
    audit: str = "folders"
    templates: Sequence[Template]


class StrippedFile(Report):
    audit: str = "folders"
    file: str
    text: str
    data: bytes = Field(exclude=True)

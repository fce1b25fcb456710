"""The options and record of the references audit."""

from collections.abc import Sequence
from typing import Literal

from checks.core.report import Finding, Model, Report

Kind = Literal["link", "import", "path", "command"]


class ReferencesOptions(Model):
    paths: Sequence[str] = ()
    """Files and directories, absolute or relative to the root, that narrow the documents read."""
    all: bool = False
    """Read all Markdown, and not only what agents read."""
    strict: bool = False
    """List the mentions that resolve nowhere but lack proof, as advisory findings."""


class ReferenceFinding(Finding):
    kind: Kind
    moved_to: str | None = None
    """From the root: the one existing file that git saw the target renamed to."""


class DocumentCount(Model):
    path: str
    stale: int


class ReferencesReport(Report):
    audit: str = "refs"
    findings: Sequence[ReferenceFinding] = ()
    documents: int = 0
    references: int = 0
    stale: int = 0
    unverified: int = 0
    """Mentions that resolve nowhere, with no proof that they ever should have."""
    by_document: Sequence[DocumentCount] = ()
    """The documents with stale references, worst first."""

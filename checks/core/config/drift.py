"""The `drift` section of the configuration."""

from pathlib import PureWindowsPath
from typing import Annotated, Any

from pydantic import AfterValidator, Field, PositiveInt, model_validator

from checks.core.report import Model
from checks.core.rules import Severity


def _inside_repository(path: str) -> str:
    # Windows rules know both separators and drives, so one verdict holds on every platform.
    parsed = PureWindowsPath(path)
    if parsed.anchor or ".." in parsed.parts or parsed.parts[:1] == ("~",) or "\0" in path:
        raise ValueError("should be a relative path that stays inside the repository")
    return path.removeprefix("./")


_Text = Annotated[str, Field(min_length=1)]
_Path = Annotated[_Text, AfterValidator(_inside_repository)]


class _Entry(Model):
    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        return {key: value for key, value in given.items() if value is not None}


class Count(_Entry):
    noun: _Text
    """A regular expression for the words that follow the number."""
    glob: _Path
    exclude: str | list[str] = Field(default_factory=list)


class Rename(_Entry):
    id: str | int = ""
    old: _Text
    new: str = ""
    """Empty for something that was removed without a successor."""
    reason: str = ""
    since: str | float = ""
    exceptions: list[str] = Field(default_factory=list)
    """Paths. One that ends in a slash covers a subtree."""


class TypoPattern(_Entry):
    id: str | int = ""
    regex: _Text
    suggest: str = ""
    replace: str | None = None
    exceptions: list[str] = Field(default_factory=list)
    """Matched texts."""


class ScopedFiles(_Entry):
    glob: _Path
    field: _Text = "scope"
    """Dots lead into nested mappings."""
    severity: Severity = "P2"
    """Of a missing scope."""


class Scopes(_Entry):
    allowed: list[str] | None = None
    files: list[ScopedFiles] | None = None


class Upstream(_Entry):
    name: str = ""
    repo: _Text
    branch: str = ""
    role: str = ""


class IdentityFile(_Entry):
    path: _Path
    max_lines: PositiveInt | None = None
    max_bytes: PositiveInt | None = None
    required_keys: list[str] = Field(default_factory=list)


class DriftConfig(Model):
    """Where a key is None, open-bridge's own files are asked instead."""

    history: bool | None = None
    state_dir: _Path | None = None
    exclude: list[str] = Field(default_factory=list)
    skill_roots: list[_Path] = Field(
        default_factory=lambda: ["skills", ".claude/skills", ".agents/skills", ".github/skills"]
    )
    counts: list[Count] = Field(default_factory=list)
    renames: list[Rename] | None = None
    vocabulary_renames: list[Rename] | None = None
    patterns: list[TypoPattern] | None = None
    xrefs_strict: bool = False
    scopes: Scopes | None = None
    default_scope: Annotated[str, Field(pattern=r"^[A-Za-z][\w-]*$")] | None = None
    upstreams: list[Upstream] | None = None
    identity_files: list[IdentityFile] = Field(default_factory=list)
    rule_globs: list[_Path] = Field(default_factory=list)
    portable: list[_Path] = Field(default_factory=list)
    instance_terms: list[_Text] = Field(default_factory=list)

"""The `folders` section of the configuration."""

import posixpath

from pydantic import Field, field_validator

from checks.core.report import Model

DEFAULT_BASE = ".claude"


class FoldersConfig(Model):
    base: str = DEFAULT_BASE
    """The directory that holds the context folders and the architecture record."""
    exclude: list[str] = Field(default_factory=list)
    """Patterns of further files whose citations are examples."""

    @field_validator("base")
    @classmethod
    def _below_the_root(cls, base: str) -> str:
        base = posixpath.normpath(base.strip().replace("\\", "/"))
        if base.partition("/")[0] in ("", ".", "..", "~") or ":" in base or not base.isprintable():
            raise ValueError("should be a directory below the root, such as 'canon'")
        return base

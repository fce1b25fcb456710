"""Marks a field of an options model as something that users can set."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field


@dataclass(frozen=True, eq=False)
class Option:
    """Annotate a field with this to make it a flag and a tool argument of the same name.

    A field without it can be set only from Python.
    """

    meaning: str
    """Shown in `--help`, the tool's schema and the manual."""
    metavar: str | None = None
    _: KW_ONLY
    flags: tuple[str, ...] = ()
    """Other spellings to use on the command line. One without dashes is positional."""
    switches: Mapping[str, tuple[str, str]] = field(default_factory=dict)
    """Flags that stand in for this one, each with the value that it sets and its meaning."""
    argument: str | None = None
    """Another name to use in tools."""


class Flag(Option):
    """An option for the command line. A tool takes it only by naming it in its `options`."""

"""How the client searches and reads files."""

import re
from contextlib import suppress
from sys import platform

from checks.claude.settings import Settings
from checks.core.errors import Refusal
from checks.core.globs import Globs
from checks.sources.repository import Repository

READ_LIMIT_TOKENS = 25_000
"""Where one Read stops."""

GLOB_IGNORE_SWITCH = "CLAUDE_CODE_GLOB_NO_IGNORE"


def offers_glob() -> bool:
    """Elsewhere than on Windows, search goes through the shell unless a flag names the tool."""
    return platform == "win32"


def glob_obeys_ignore_files(settings: Settings) -> bool:
    switch = settings.variable(GLOB_IGNORE_SWITCH)
    return switch is not None and switch.is_false


def read_denials(settings: Settings, repository: Repository) -> Globs:
    """The `Read(...)` deny rules that are relative to the project, for root-relative paths."""
    start = repository.start.relative_to(repository.root).parts
    patterns = []
    for rule, _ in settings.merged("permissions", "deny"):
        if found := re.fullmatch(r"Read\((?!//|~)(?:\./)?(.+)\)", str(rule)):
            anywhere = () if "/" in found[1].rstrip("/") else ("**",)
            patterns.append("/".join(("", *start, *anywhere, found[1].lstrip("/"))))
    with suppress(Refusal):
        return Globs(patterns)
    return Globs(())

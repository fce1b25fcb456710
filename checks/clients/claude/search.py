"""How the client searches and reads files."""

from sys import platform

from checks.clients.claude.settings import Settings

READ_LIMIT_TOKENS = 25_000
"""Where one Read stops."""

GLOB_IGNORE_SWITCH = "CLAUDE_CODE_GLOB_NO_IGNORE"


def offers_glob() -> bool:
    """Whether the client has a Glob tool by default. Only on Windows does it."""
    return platform == "win32"


def glob_obeys_ignore_files(settings: Settings) -> bool:
    """Whether the settings make Glob skip ignored files."""
    switch = settings.variable(GLOB_IGNORE_SWITCH)
    return switch is not None and switch.is_false

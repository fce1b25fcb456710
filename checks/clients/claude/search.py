"""How the client searches and reads files."""

from sys import platform

from checks.clients.claude.settings import Settings

READ_LIMIT_TOKENS = 25_000
"""Where one Read stops."""

GLOB_IGNORE_SWITCH = "CLAUDE_CODE_GLOB_NO_IGNORE"


def offers_glob() -> bool:
    """Elsewhere than on Windows, search goes through the shell unless a flag names the tool."""
    return platform == "win32"


def glob_obeys_ignore_files(settings: Settings) -> bool:
    switch = settings.variable(GLOB_IGNORE_SWITCH)
    return switch is not None and switch.is_false

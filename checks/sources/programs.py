"""Finds a program to run, and never takes a file of the audited repository for it."""

import os
import shutil
from collections.abc import Mapping
from pathlib import Path

_WINDOWS_SUFFIXES = (".com", ".exe", ".bat", ".cmd")


class ProgramSearch:
    """Searches only the absolute entries of PATH. The others start from the repository."""

    def __init__(self, variables: Mapping[str, str], *, is_windows: bool) -> None:
        self._is_windows = is_windows
        self.variables = {k.upper() if is_windows else k: v for k, v in variables.items()}
        """The child's environment, in which its own searches are as narrow."""
        # An empty PATH would mean the working directory.
        self._entries = _absolute_in(self.variables.get("PATH", "")) or _absolute_in(os.defpath)
        self.variables["PATH"] = os.pathsep.join(self._entries)
        if is_windows:
            self.variables["NODEFAULTCURRENTDIRECTORYINEXEPATH"] = "1"

    def find(self, command: str, start: Path) -> str | None:
        """An absolute path. A command that is spelled as a path is taken from `start`."""
        if os.path.dirname(command):
            return os.path.join(start, command)
        needs_suffix = self._is_windows and not command.lower().endswith(_WINDOWS_SUFFIXES)
        names = [command + suffix for suffix in _WINDOWS_SUFFIXES] if needs_suffix else [command]
        paths = (os.path.join(entry, name) for entry in self._entries for name in names)
        return next(filter(None, map(shutil.which, paths)), None)


def _absolute_in(search_path: str) -> list[str]:
    return list(filter(os.path.isabs, search_path.split(os.pathsep)))

"""What Claude Code keeps for itself, which is no part of a repository that lies around it."""

import os
from dataclasses import replace
from pathlib import Path

from checks.core.environment import Environment
from checks.sources.listing import Listing

_KEPT_BY_CLIENT = (
    ".credentials.json agent-memory backups cache debug downloads file-history history.jsonl ide "
    "image-cache local logs paste-cache plans plugins projects session-env sessions "
    "shell-snapshots statsig tasks teams telemetry todos usage-data"
)
"""In the configuration directory. What a user writes there, such as `skills`, is not among them."""


class ClientState:
    """Empty unless the root holds the configuration directory, as a home directory does."""

    def __init__(self, root: Path, environment: Environment) -> None:
        # The usual directory keeps its old sessions after a variable has named another.
        usual = environment.home / ".claude"
        directories = {Path(os.path.realpath(at)) for at in (environment.config_dir, usual)}
        inside = (at for at in directories if at.is_relative_to(root))
        places = [at / name for at in inside for name in _KEPT_BY_CLIENT.split()]
        self.paths = [place.relative_to(root).as_posix() for place in places]
        """Relative to the root."""
        self._prefixes = tuple(os.path.join(place, "") for place in places)

    def holds(self, absolute: str | Path) -> bool:
        return bool(self._prefixes) and os.path.join(absolute, "").startswith(self._prefixes)

    def left_out_of(self, listing: Listing) -> Listing:
        if not self.paths:
            return listing
        prefixes = tuple(f"{path}/" for path in self.paths)

        def others(paths: frozenset[str]) -> frozenset[str]:
            return frozenset(path for path in paths if not f"{path}/".startswith(prefixes))

        sets = ("tracked", "untracked", "deleted", "symlinks", "submodules", "text_links")
        kept = {name: others(getattr(listing, name)) for name in sets}
        absent = {path: listing.absent[path] for path in others(frozenset(listing.absent))}
        return replace(listing, absent=absent, **kept)

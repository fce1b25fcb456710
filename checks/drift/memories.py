"""Where this project's auto-memory is. Its text never reaches a report."""

import os
from pathlib import Path

from checks.clients.claude.locations import memory_dir
from checks.clients.claude.settings import load_settings
from checks.sources.repository import Repository

INDEX = "MEMORY.md"


def memory_directory(repository: Repository) -> Path:
    """The user's settings may move it. A repository's own files do not choose what is read."""
    layers = repository.derived(load_settings).layers
    for layer in reversed(layers):
        moved = layer.get("autoMemoryDirectory")
        is_usable = isinstance(moved, str) and (moved.startswith("~/") or os.path.isabs(moved))
        if is_usable and repository.display(layer.path) not in repository.listing.tracked:
            return repository.environment.locate(moved)
    return memory_dir(repository)

"""Where this project's auto-memory is. Its text never reaches a report."""

from pathlib import Path

from checks.claude.locations import memory_dir
from checks.drift.checkout import Checkout

INDEX = "MEMORY.md"


def memory_directory(checkout: Checkout) -> Path:
    return memory_dir(checkout.repository)

"""What is resident today, which is what advice about the past must apply to."""

from contextlib import suppress

from checks.claude.transcripts import latest_snapshot
from checks.core.errors import Unreadable
from checks.sources.repository import Repository


def instruction_texts(repository: Repository) -> dict[str, str]:
    """The files that load at the start, by their paths as reports spell them."""
    snapshot, texts = latest_snapshot(repository), {}
    for file in (snapshot and snapshot.instructions) or ():
        path = repository.display(file.path)
        with suppress(Unreadable):
            texts[path] = repository.text(path)
    return texts

"""Reads the files whose text a report may show."""

from checks.core.errors import Unreadable
from checks.sources.markdown import Document
from checks.sources.repository import Repository


def quotable_document(repository: Repository, path: str) -> Document:
    """Raises `Unreadable`, also for a file whose text no report may show."""
    document = repository.document(path)
    # Asking costs as much as reading the file, and only these two kinds can fail.
    is_suspect = ".env" in path or repository.files.is_link(repository.root / path)
    if is_suspect and not repository.may_quote(path):
        raise Unreadable("it may hold secrets, like any .env file")
    return document

"""The client's transcripts. Their format is internal, and their text is private and untrusted."""

from checks.clients.claude.transcripts.finder import Session, SessionIndex, project_sessions
from checks.clients.claude.transcripts.snapshot import (
    LoadedFile,
    Snapshot,
    ToolDefinition,
    latest_snapshot,
)

__all__ = [
    "LoadedFile",
    "Session",
    "SessionIndex",
    "Snapshot",
    "ToolDefinition",
    "latest_snapshot",
    "project_sessions",
]

"""The client's transcripts. Their format is internal, and their text is private and untrusted."""

from checks.claude.transcripts.finder import Session, SessionIndex, project_sessions
from checks.claude.transcripts.snapshot import (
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

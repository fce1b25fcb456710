"""Turns a report into plain data that is safe to send."""

from datetime import date
from typing import Any

from pydantic import BaseModel
from pydantic_core import to_json

from checks.core.text import safe_block, safe_line

BLOCK_KEYS = frozenset({"content", "diff", "text"})
"""The keys whose strings may span lines. Every other string is one capped line."""


def as_record(model: BaseModel) -> dict[str, Any]:
    # Python mode, because JSON mode fails on the surrogates of an undecodable file name.
    record: dict[str, Any] = _scrubbed(model.model_dump(), "")
    return record


def as_json(model: BaseModel) -> str:
    return to_json(as_record(model), indent=2, inf_nan_mode="null").decode()


def _scrubbed(value: Any, key: str) -> Any:
    if isinstance(value, str):
        return safe_block(value) if key in BLOCK_KEYS else safe_line(value)
    if isinstance(value, dict):
        return {safe_line(name): _scrubbed(item, name) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [_scrubbed(item, key) for item in value]
    return value.isoformat() if isinstance(value, date) else value

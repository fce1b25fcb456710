"""Turns a report into plain data that is safe to send."""

from typing import Any

from pydantic import BaseModel
from pydantic_core import to_json

from checks.core.text import safe_data


def as_record(model: BaseModel) -> dict[str, Any]:
    # Python mode, because JSON mode fails on the surrogates of an undecodable file name.
    record: dict[str, Any] = safe_data(model.model_dump())
    return record


def as_json(model: BaseModel) -> str:
    return to_json(as_record(model), indent=2, inf_nan_mode="null").decode()

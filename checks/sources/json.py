"""Parses JSON, with errors that name a line and never quote the text."""

import json
import re
from typing import Any

from checks.core.errors import Unreadable


def parse_json(text: str) -> Any:
    """Raises `Unreadable`."""
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        cause = error.msg.removesuffix(" at").removesuffix(" starting")
        raise Unreadable(f"invalid JSON: {cause} (column {error.colno})", error.lineno) from error
    except RecursionError as error:
        raise Unreadable("JSON nested too deeply") from error
    except ValueError as error:
        raise Unreadable("invalid JSON: a number has too many digits") from error


def value_at(data: Any, *keys: str) -> Any:
    """The value under these nested keys, or None."""
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data


def object_at(data: Any, *keys: str) -> dict[str, Any]:
    """The object under these nested keys. Empty if there is none, or something else."""
    return as_object(value_at(data, *keys))


def as_text(value: Any) -> str:
    """The value if it is a string, and else an empty one."""
    return value if type(value) is str else ""


def as_object(value: Any) -> dict[str, Any]:
    """The value if it is an object, and else an empty one."""
    return value if type(value) is dict else {}


def as_texts(value: Any) -> list[str]:
    """The strings in a list. Any other value has none."""
    return [item for item in value if type(item) is str] if type(value) is list else []


def as_objects(value: Any) -> list[dict[str, Any]]:
    """The objects in a list. Any other value has none."""
    return [item for item in value if type(item) is dict] if type(value) is list else []


def line_of(text: str, *strings: str) -> int | None:
    """The line of the last of these keys or values, each sought after the one before."""
    position = 0
    for string in strings:
        spellings = (re.escape(json.dumps(string, ensure_ascii=only)) for only in (False, True))
        found = re.compile("|".join(spellings)).search(text, position)
        if found is None:
            return None
        position = found.end()
    return text.count("\n", 0, position) + 1

"""Values for which the client was seen to discard a whole settings file. It checks more."""

from collections.abc import Callable
from typing import Any

from checks.core.errors import Unreadable
from checks.sources.json import line_of

_Check = tuple[str, Callable[[Any], bool]]

_MODES = ("default", "manual", "acceptEdits", "plan", "auto", "dontAsk", "bypassPermissions")
_OVERRIDES = ("on", "name-only", "user-invocable-only", "off")


def is_positive(value: Any) -> bool:
    """Whether a JSON value is a number above zero. Python would take `true` for one."""
    return type(value) in (int, float) and value > 0


def is_strings(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


def _is_hook_group(value: Any) -> bool:
    match value:
        case {"hooks": [*hooks]} if isinstance(value.get("matcher", ""), str):
            return all(isinstance(hook, dict) for hook in hooks)
        case _:
            return False


def _object_of(accepts: Callable[[Any], bool]) -> Callable[[Any], bool]:
    return lambda value: isinstance(value, dict) and all(map(accepts, value.values()))


_BOOLEAN: _Check = ("true or false", lambda value: isinstance(value, bool))
_GUARDS: _Check = (
    "a list of objects, each with a string 'matcher' and a list of objects under 'hooks'",
    lambda value: isinstance(value, list) and all(map(_is_hook_group, value)),
)
_LIST: _Check = ("a list", lambda value: isinstance(value, list))
_OBJECT: _Check = ("an object", lambda value: isinstance(value, dict))
_STRING: _Check = ("a string", lambda value: isinstance(value, str))

_CHECKS: dict[tuple[str, ...], _Check] = {
    ("alwaysThinkingEnabled",): _BOOLEAN,
    ("autoMemoryEnabled",): _BOOLEAN,
    ("claudeMdExcludes",): ("a list of strings", is_strings),
    ("cleanupPeriodDays",): ("a number above 0", is_positive),
    ("disableAllHooks",): _BOOLEAN,
    ("enableAllProjectMcpServers",): _BOOLEAN,
    ("enabledPlugins",): (
        "an object whose values are true or false",
        _object_of(lambda value: isinstance(value, bool) or is_strings(value)),
    ),
    ("env",): _OBJECT,
    ("hooks", "PermissionRequest"): _GUARDS,
    ("hooks", "PreToolUse"): _GUARDS,
    ("includeCoAuthoredBy",): _BOOLEAN,
    ("model",): _STRING,
    ("outputStyle",): _STRING,
    ("permissions",): _OBJECT,
    ("permissions", "additionalDirectories"): _LIST,
    ("permissions", "allow"): _LIST,
    ("permissions", "ask"): _LIST,
    ("permissions", "defaultMode"): (f"one of {', '.join(_MODES)}", lambda value: value in _MODES),
    ("permissions", "deny"): _LIST,
    ("pluginConfigs",): _OBJECT,
    ("sandbox",): _OBJECT,
    ("skillListingBudgetFraction",): (
        "a number above 0 and at most 1",
        lambda value: is_positive(value) and value <= 1,
    ),
    ("skillListingMaxDescChars",): (
        "a whole number above 0",
        lambda value: is_positive(value) and value % 1 == 0,
    ),
    ("skillOverrides",): (
        f"an object whose values are one of {', '.join(_OVERRIDES)}",
        _object_of(lambda value: value in _OVERRIDES),
    ),
    ("statusLine",): _OBJECT,
}


def check_settings(data: dict[str, Any], text: str) -> None:
    """Raises `Unreadable`, naming the key and never its value."""
    for keys, (expected, accepts) in _CHECKS.items():
        holder = data.get(keys[0], {}) if len(keys) > 1 else data
        if isinstance(holder, dict) and keys[-1] in holder and not accepts(holder[keys[-1]]):
            raise Unreadable(f"'{'.'.join(keys)}' must be {expected}", line_of(text, *keys))

"""Loads `.ctxscope.yaml`, refusing what it does not understand by line."""

from collections.abc import Iterator
from typing import Any, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from checks.core.config import CONFIG_FILE, Config
from checks.core.errors import Refusal, Unreadable, did_you_mean
from checks.core.text import excerpt
from checks.registry import AUDITS, rules_by_id
from checks.sources.yaml import Node, parse_yaml


def parse_config(text: str) -> Config:
    """Raises `Refusal`: an audit that skipped a broken configuration would give wrong verdicts."""
    try:
        root = parse_yaml(text)
    except Unreadable as error:
        raise Refusal(f"{CONFIG_FILE}:{error.line or 1}: {error.cause}") from error
    try:
        config = Config.model_validate({} if root.kind == "null" else _without_nulls(root.plain()))
    except ValidationError as error:
        raise Refusal(" ".join(_described(found, root) for found in error.errors()[:5])) from error
    for location, problem in _unusable_names(config):
        raise Refusal(f"{CONFIG_FILE}:{root.line_of(*location)}: {problem}")
    return config


def _without_nulls(value: Any, location: tuple[str, ...] = ()) -> Any:
    # A known key whose entries are all commented out means the same as no key.
    if not isinstance(value, dict):
        return value
    return {
        key: _without_nulls(item, (*location, key))
        for key, item in value.items()
        if item is not None or key not in _keys_at(location)
    }


def _described(error: ErrorDetails, root: Node) -> str:
    location = error["loc"]
    place = f"{CONFIG_FILE}:{root.line_of(*location)}"
    name = excerpt(".".join(map(str, location)))
    if error["type"] == "extra_forbidden":
        nearest = did_you_mean(str(location[-1]), _keys_at(location[:-1]), cutoff=0)
        return f"{place}: unknown key '{name}'.{nearest}"
    if error["type"] == "model_type":
        return f"{place}: {name or 'the file'} should be a mapping of keys to values."
    return f"{place}: {name}: {error['msg'].removeprefix('Value error, ')}."


def _keys_at(location: tuple[int | str, ...]) -> list[str]:
    model: type[BaseModel] = Config
    for step in location:
        if isinstance(step, str) and step in model.model_fields:
            model = _model_in(model.model_fields[step].annotation) or model
    return [field.alias or name for name, field in model.model_fields.items()]


def _model_in(annotation: Any) -> type[BaseModel] | None:
    if arguments := get_args(annotation):
        return next(filter(None, map(_model_in, arguments)), None)
    is_model = isinstance(annotation, type) and issubclass(annotation, BaseModel)
    return annotation if is_model else None


def _unusable_names(config: Config) -> Iterator[tuple[tuple[str | int, ...], str]]:
    """The place of each name of a rule or audit that cannot stand there, and why."""
    ignore = config.ignore
    named: dict[tuple[str | int, ...], str | None] = {
        **{("rules", n): name for n, name in enumerate(ignore.rules)},
        **{("targets", n, "rule"): entry.rule for n, entry in enumerate(ignore.targets)},
    }
    for glob, names in ignore.per_path.items():
        named |= {("per_path", glob, n): name for n, name in enumerate(names)}
    for location, name in named.items():
        if name is not None and name not in rules_by_id():
            nearest = did_you_mean(name, rules_by_id())
            yield ("ignore", *location), f"unknown rule '{excerpt(name)}'.{nearest}"
    for name, gates in config.gate.items():
        rule = rules_by_id().get(name)
        if rule is None and name not in AUDITS:
            nearest = did_you_mean(name, [*AUDITS, *rules_by_id()])
            yield ("gate", name), f"unknown rule or audit '{excerpt(name)}'.{nearest}"
        elif rule and gates and (rule.personal or rule.confidence == "low"):
            yield ("gate", name), f"'{name}' cannot gate: the repository's files do not prove it."

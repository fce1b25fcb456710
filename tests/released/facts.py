"""Describes an interface as facts, so that "add, never remove" is a comparison of sets.

A fact is a place and a word, such as `findings[]` and `line:number`. On disk, a place's words share
one line.
"""

import contextlib
import inspect
import io
import json
import re
import shutil
from collections import defaultdict
from functools import cache
from importlib import import_module
from typing import get_args

import pytest
from pydantic import BaseModel

from mcp_server.cli import main
from tests.released.calls import WRITING
from tests.released.sample import FIXTURES
from tests.support.project import Project

RELEASES = sorted(path.parent for path in FIXTURES.glob("*/commands.json"))
_JSON_TYPES = {
    bool: "boolean",
    int: "number",
    float: "number",
    str: "string",
    list: "array",
    dict: "object",
}


def recorded(release, name):
    return json.loads((release / f"{name}.json").read_bytes())


def cases(name, within=dict.items):
    """For `parametrize`: a release, a key and its recording, for every release."""
    return [
        pytest.param(release, key, entry, id=f"{release.name} {key}")
        for release in RELEASES
        for key, entry in within(recorded(release, name))
    ]


def packed(facts):
    places = defaultdict(list)
    for place, word in sorted(set(facts)):
        places[place].append(word)
    return {place: " ".join(_without_implied(words)) for place, words in places.items()}


def _without_implied(words):
    """`line:number` says `line` too."""
    typed = {word.partition(":")[0] for word in words if ":" in word}
    return [word for word in words if word not in typed]


def unpacked(stored):
    return [(place, word) for place, words in stored.items() for word in words.split()]


def lost(stored, facts):
    """The stored facts that no longer hold."""
    present = set(facts)
    return packed(fact for fact in unpacked(stored) if fact not in present)


def copy_of(project, base):
    for name in ("repo", "home", "upstream"):
        shutil.copytree(project.base / name, base / name)
    return Project(base)


def run(sample, line, scratch):
    """Runs a command line, on a copy in `scratch` if it writes."""
    words = line.split()
    return copy_of(sample, scratch).cli(*words) if WRITING & set(words) else said(sample, line)


@cache
def said(sample, line):
    """The result of a command line that only reads, which several tests may ask for."""
    return sample.cli(*line.split())


def help_of(project, *command):
    with contextlib.redirect_stdout(io.StringIO()) as text, contextlib.suppress(SystemExit):
        main([*command, "--help"], project.environment())
    return text.getvalue()


def flags_in(text):
    return set(re.findall(r"(?<![\w-])--?[a-z][a-z-]*", text))


def of_record(value, place="."):
    """Every key of a JSON value with its type. A null promises only the key."""
    if isinstance(value, list):
        for item in value:
            yield from of_record(item, f"{place}[]")
    elif isinstance(value, dict):
        for key, item in value.items():
            yield place, _word(key)
            if item is not None:
                yield place, f"{_word(key)}:{_JSON_TYPES[type(item)]}"
            yield from of_record(item, _below(place, key))


def of_tool(tool):
    hints = tool.annotations.model_dump(by_alias=True, exclude_none=True, exclude={"title"})
    yield from (("annotations", f"{key}={_word(value)}") for key, value in hints.items())
    # One word for all of them, because a further required argument breaks old callers too.
    yield "input", f"requires({','.join(sorted(tool.input_schema.get('required', ())))})"
    for name, schema in tool.input_schema["properties"].items():
        yield "input", f"{name}={_word(schema.get('default') or None)}"
    yield from _of_schema(tool.input_schema, "input")
    yield from _of_schema(tool.output_schema, "output")


def _of_schema(schema, place):
    for name, whole in schema.get("properties", {}).items():
        yield place, name
        for key, part in _alternatives(name, whole):
            if "type" in part:
                yield place, f"{key}:{part['type']}"
            yield from ((place, f"{key}|{_word(choice)}") for choice in part.get("enum", ()))
            yield from _of_schema(part, _below(place, key))


def _alternatives(key, schema):
    for part in schema.get("anyOf", [schema]):
        yield key, part
        if "items" in part:
            yield from _alternatives(f"{key}[]", part["items"])


def imported(dotted):
    module, _, name = dotted.rpartition(".")
    return getattr(import_module(module), name)


def of_python(dotted):
    """A report's attributes, or the parameters of anything else that is called."""
    thing = imported(dotted)
    if dotted.endswith("Report"):
        yield from _of_model(thing, ".")
        return
    if inspect.isclass(thing) and issubclass(thing, BaseModel):
        thing.model_rebuild()  # A model has no signature until its first use.
    parameters = inspect.signature(thing).parameters.values()
    required = (p.name for p in parameters if p.default is p.empty and p.kind != p.VAR_KEYWORD)
    yield ".", f"requires({','.join(required)})"
    for position, parameter in enumerate(parameters):
        if parameter.kind != parameter.POSITIONAL_ONLY:
            yield "keywords", parameter.name
        if parameter.kind != parameter.KEYWORD_ONLY:
            yield "positions", f"{position}:{parameter.name}"
        if isinstance(parameter.default, str | int | tuple | list | None):
            yield "defaults", f"{parameter.name}={_word(parameter.default)}"


def _of_model(model, place):
    model.model_rebuild()
    for name, field in model.model_fields.items():
        yield place, name
        for inner in _models_in(field.annotation):
            yield from _of_model(inner, _below(place, name))


def _models_in(annotation):
    if inspect.isclass(annotation) and not get_args(annotation):
        return [annotation] if issubclass(annotation, BaseModel) else []
    return [model for part in get_args(annotation) for model in _models_in(part)]


def _below(place, key):
    return f"{place.removesuffix('.')}.{key}"


def _word(value):
    return (value if isinstance(value, str) else json.dumps(value)).replace(" ", "_")

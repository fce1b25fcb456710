"""A tool: a command as the server offers it, with arguments made from the command's options."""

import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, Field, ValidationError, create_model

from checks.core.errors import Refusal, did_you_mean
from checks.core.options import Flag
from checks.core.text import excerpt
from mcp_server.command import Call, Command, takes_list
from mcp_server.paging import Layout, PageRequest, Record, page
from mcp_server.record import as_record


class CommonArguments(PageRequest):
    """What every tool accepts. The server's instructions explain these once for all tools."""

    path: str = ""


@dataclass(frozen=True, kw_only=True)
class Tool:
    name: str
    title: str
    description: str
    command: Command
    read_only: bool
    open_world: bool = False
    options: tuple[str, ...] | None = None
    """The options that it takes, if not all those that are meant for tools."""
    fixed: Mapping[str, Any] = field(default_factory=dict)
    """Options that it always sets."""
    shape: Callable[[Any], BaseModel] = lambda report: report
    """Rearranges the report for a reader who sees one page of it."""
    result: type[BaseModel] | None = None
    """What `shape` returns, if not the command's report."""
    layout: Layout = field(default_factory=Layout)

    @cached_property
    def arguments(self) -> type[CommonArguments]:
        fields: dict[str, Any] = {}
        for name, declared, option in self.command.settable():
            if not isinstance(option, Flag) if self.options is None else name in self.options:
                lenient = [BeforeValidator(_as_list)] if takes_list(declared) else []
                fields[name] = (
                    Annotated[declared.annotation, *declared.metadata, *lenient],
                    Field(declared.default, alias=option.argument, description=option.meaning),
                )
        return create_model("Arguments", __base__=CommonArguments, **fields)

    def answer(self, given: Mapping[str, Any], call: Call) -> Record:
        """One page of the result. Raises `Refusal` and `Unreadable`."""
        arguments = self._validated(given)
        own = {key: value for key, value in arguments if key not in CommonArguments.model_fields}
        call.path = arguments.path
        report = self.command.result(self.command.options(**own, **self.fixed), call)
        return page(as_record(self.shape(report)), arguments, self.layout)

    def _validated(self, given: Mapping[str, Any]) -> CommonArguments:
        valid = [declared.alias or name for name, declared in self.arguments.model_fields.items()]
        for name in given:
            if name not in valid:
                raise Refusal(
                    f"{self.name} has no argument '{excerpt(name)}'.{did_you_mean(name, valid)} "
                    f"Its arguments are: {', '.join(valid)}."
                )
        try:
            return self.arguments(**{k: v for k, v in given.items() if v not in (None, "")})
        except ValidationError as error:
            problems = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors()[:5])
            raise Refusal(f"Invalid arguments for {self.name}. {'; '.join(problems)}.") from error


def _as_list(value: Any) -> Any:
    # Models often send a list as JSON text, or one item without the list.
    if not isinstance(value, str):
        return value
    with suppress(ValueError, RecursionError):
        if isinstance(parsed := json.loads(value), list):
            return parsed
    return [value]

"""What a tool is made of."""

import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Annotated, Any, Generic, TypeVar

from pydantic import BaseModel, BeforeValidator, NonNegativeInt, PositiveInt

from checks.core.environment import Environment, Progress
from checks.core.report import Model
from mcp_server.paging import Layout

if TYPE_CHECKING:
    from checks.sources.repository import Repository


def _as_list(value: Any) -> Any:
    # Models often send a list as JSON text, or one item without the list.
    if not isinstance(value, str):
        return value
    with suppress(ValueError, RecursionError):
        if isinstance(parsed := json.loads(value), list):
            return parsed
    return [value]


Strings = Annotated[list[str], BeforeValidator(_as_list)]


class Arguments(Model):
    """What every tool accepts."""

    path: str = ""
    section: str | None = None
    match: str | None = None
    offset: NonNegativeInt = 0
    limit: PositiveInt | None = None


@dataclass(frozen=True)
class Call:
    """What a running tool knows besides its arguments."""

    environment: Environment
    progress: Progress

    def open(self, path: str, *, as_root: bool = False) -> "Repository":
        from checks.sources.repository import Repository  # Not needed to list the tools.

        return Repository(path, self.environment, self.progress, as_root=as_root)


AnyArguments = TypeVar("AnyArguments", bound=Arguments)


@dataclass(frozen=True, kw_only=True)
class Tool(Generic[AnyArguments]):
    name: str
    title: str
    description: str
    arguments: type[AnyArguments]
    result: type[BaseModel]
    run: Callable[[AnyArguments, Call], BaseModel]
    """Runs in a worker thread. It imports its audit itself, so that the server starts quickly."""
    layout: Layout = field(default_factory=Layout)
    read_only: bool = True
    destructive: bool = False
    open_world: bool = False

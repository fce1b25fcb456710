"""Says why a probe failed in our own words: a library's or a server's can hold a secret."""

from collections.abc import Iterator, Sequence
from http import HTTPStatus

import httpx2
from mcp.shared.exceptions import ConnectionClosedError, MCPError
from pydantic import ValidationError

from checks.cost.servers.lists import NoList


class Failure(Exception):
    """A cause that is safe to show."""


_CAUSES: dict[type[BaseException], str] = {
    httpx2.InvalidURL: "its url is not valid",
    httpx2.ConnectError: "no connection could be made",
    httpx2.LocalProtocolError: "one of its headers is not valid",
    httpx2.HTTPError: "the connection broke",
    FileNotFoundError: "its command was not found",
    PermissionError: "its command is not executable",
    ValidationError: "its answer is not valid MCP",
    ConnectionClosedError: "it closed the connection before it listed its tools",
}


def explain_failure(error: BaseException, statuses: Sequence[int]) -> NoList:
    """`statuses` are those of the HTTP replies, oldest first."""
    status = statuses[-1] if statuses else HTTPStatus.OK
    if status == HTTPStatus.UNAUTHORIZED:
        return NoList("the probe got HTTP 401", awaits_sign_in=True)
    cause = f"it answered HTTP {status}" if status >= 300 else _cause(list(_errors_in(error)))
    return NoList(f"the probe failed: {cause}")


def _cause(errors: list[BaseException]) -> str:
    for error in errors:
        if isinstance(error, Failure):
            return str(error)
    for kind, cause in _CAUSES.items():
        if any(isinstance(error, kind) for error in errors):
            return cause
    if isinstance(errors[0], MCPError):
        return f"it answered with JSON-RPC error {errors[0].code}"
    return f"it could not be started or reached ({type(errors[0]).__name__})"


def _errors_in(error: BaseException) -> Iterator[BaseException]:
    if isinstance(error, BaseExceptionGroup):
        for member in error.exceptions:
            yield from _errors_in(member)
    else:
        yield error
        if error.__cause__ is not None:
            yield from _errors_in(error.__cause__)

"""Pairs each server with the best source of its tools that is at hand."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from checks.clients.claude.servers.configuration import ConfiguredServer, load_configuration
from checks.clients.claude.servers.deferral import denied_by
from checks.clients.claude.servers.tools import text_cap, tool_prefix
from checks.clients.claude.settings import load_settings
from checks.clients.claude.transcripts import latest_snapshot
from checks.core.errors import Refusal, did_you_mean
from checks.core.text import counted, excerpt
from checks.cost.servers.known_tools import KnownTools, from_list, from_snapshot
from checks.cost.servers.lists import NoList, Probed, ToolList
from checks.cost.servers.pricing import Candidate
from checks.cost.servers.report import Server
from checks.sources.repository import Repository

_ONLY_SAVED = "no configuration names it, so it costs nothing today"
_ONLY_RECORDED = (
    "only the transcript names it: a connector, a command-line option, or removed since"
)
_TYPO_LIKENESS = 0.8


class CandidateFinder:
    """Lists every server that the configuration, a saved list or the newest transcript names.

    Raises `Refusal` for a saved list whose name looks like a typing error.
    """

    def __init__(
        self, repository: Repository, saved: Mapping[str, ToolList], probed: Probed
    ) -> None:
        self._repository = repository
        self._settings = repository.derived(load_settings)
        self._cap = text_cap(self._settings)
        self._configured = repository.derived(load_configuration).servers
        names = [server.name for server in self._configured]
        self._saved = {_meant(name, names, saved): listed for name, listed in saved.items()}
        self._probed = probed
        snapshot = latest_snapshot(repository)
        names_known = [*names, *self._saved]
        self._recorded = from_snapshot(snapshot, names_known, self._cap) if snapshot else {}

    def candidates(self) -> Iterator[Candidate]:
        seen: set[str] = set()
        # Sources know a server by name alone, and mean the entry of that name that starts.
        for server in sorted(self._configured, key=lambda server: not server.starts):
            is_meant = server.name not in seen and (server.starts or server.name in self._saved)
            seen.add(server.name)
            always_load = server.entry.always_load if server.entry else None
            known = self._known(server.name) if is_meant else KnownTools()
            yield self._allowed(Candidate(self._row(server), known, always_load))
        for name in dict.fromkeys([*self._saved, *self._recorded]):
            if name not in seen:
                row = Server(name=name, scope="unconfigured", state="disabled", note=_ONLY_SAVED)
                if name in self._recorded:
                    row = row.updated(state="enabled", note=_ONLY_RECORDED)
                yield self._allowed(Candidate(row, self._known(name)))

    def _row(self, server: ConfiguredServer) -> Server:
        place = server.declaration.place
        return Server(
            name=server.name,
            scope=server.declaration.scope,
            state=server.state,
            path=self._repository.display(place.path),
            line=place.line,
            transport=server.entry.transport if server.entry else None,
            note=server.reason,
        )

    def _known(self, name: str) -> KnownTools:
        probed, recorded = self._probed.get(name), self._recorded.get(name)
        if isinstance(probed, ToolList):
            return from_list(name, probed, self._cap)
        known = recorded or KnownTools()
        if name in self._saved:
            known = from_list(name, self._saved[name], self._cap)
            if known.instructions is None and recorded and recorded.connection is None:
                known.instructions = recorded.instructions
        if isinstance(probed, NoList):
            known.gaps.insert(0, probed.reason)
            if probed.awaits_sign_in and known.source == "none":
                known.connection = "awaits sign-in"
        return known

    def _allowed(self, candidate: Candidate) -> Candidate:
        """Without the tools that a deny rule removes, name and all."""
        row, tools = candidate.row, candidate.known.tools
        whole_server = tool_prefix(row.name).removesuffix("__")
        kept = [t for t in tools or () if not denied_by(self._settings, t.name, whole_server)]
        if tools is None or len(kept) == len(tools):
            return candidate
        note = row.note or f"deny rules remove {counted(len(tools) - len(kept), 'tool')}"
        known = replace(candidate.known, tools=kept)
        return replace(candidate, row=row.updated(note=note), known=known)


def _meant(name: str, configured: list[str], saved: Mapping[str, ToolList]) -> str:
    """The server that a saved list is for, which may be named as in its tools' names."""
    if name in configured:
        return name
    others = [other for other in configured if other not in saved]
    alike = [o for o in others if tool_prefix(o) == tool_prefix(name) or o.endswith(f":{name}")]
    if len(alike) == 1:
        return alike[0]
    if nearest := did_you_mean(name, others, cutoff=_TYPO_LIKENESS):
        raise Refusal(f"No server is named '{excerpt(name)}'.{nearest}")
    return name

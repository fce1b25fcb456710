"""Adds the records of one conversation, a session's or a subagent's, to the totals."""

import re
import sys
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any

from checks.claude.transcripts import Session
from checks.claude.transcripts.injections import AGENT_REPORT_TAG, Injection, injection_of
from checks.claude.transcripts.offers import offers_in, server_of
from checks.claude.transcripts.records import (
    BOOKKEEPING_TYPES,
    Record,
    as_object,
    as_objects,
    as_text,
    visible_text,
)
from checks.sessions.attribution import Attribution
from checks.sessions.commands import OTHER_PROGRAM, NamedPath, read_call
from checks.sessions.ledger import Ledger, Seen
from checks.sessions.sampling import Sampler
from checks.sessions.tallies import CommandTally, FileTally, History, Tally, ToolTally

UNMATCHED_TOOL = "(call not recorded)"

_EDITORS = frozenset({"Edit", "MultiEdit", "NotebookEdit", "Write"})
_SEARCH_TOOLS = frozenset({"Glob", "Grep", "LS"})
_AGENT_TOOLS = frozenset({"Agent", "Task"})
_NOT_A_REQUEST = "<synthetic>"
"""The model of a reply that the client made up, such as an error notice."""
_NOT_FOUND = "Exit code 127"
_TYPED_COMMAND = re.compile(r"<command-name>/?([^<\s]{1,200})</command-name>")


@dataclass(frozen=True)
class Shared:
    """What all the threads of a pass have in common."""

    history: History
    attribution: Attribution
    sampler: Sampler
    replies: Seen = field(default_factory=Seen)
    calls: Seen = field(default_factory=Seen)
    injections: Seen = field(default_factory=Seen)
    directories: dict[int, str] = field(default_factory=dict)
    """Where Bash calls ran after a `cd`, by the hash of their id. A fork's copies do not say."""


@dataclass(slots=True)
class _Call:
    """A call that waits for its result. It keeps none of its arguments but a path or a script."""

    tool: str
    is_new: bool
    cwd: str
    subject: str = ""


class Thread:
    def __init__(self, shared: Shared, session: Session, is_subagent: bool) -> None:
        self._shared, self._history = shared, shared.history
        self._session, self._start = session.id, str(session.cwd)
        self._side = shared.history.subagents if is_subagent else shared.history.main
        self._ledger = Ledger(self._side, shared.replies)
        self._waiting: dict[str, _Call] = {}
        self._seen_here = Seen()
        self._skills: dict[str, str] = {}
        self._typed = ""

    def take(self, record: Record) -> bool:
        """False for a record that is damaged."""
        kind = as_text(record.get("type"))
        if kind in ("assistant", "user"):
            message = record.get("message")
            if type(message) is not dict:
                return False
            (self._reply if kind == "assistant" else self._turn)(record, message)
        elif kind == "attachment":
            for offer in offers_in(as_object(record.get("attachment"))):
                self._history.offered_in[offer].add(self._session)
            if injection := injection_of(record):
                self._inject(record, injection)
        elif kind == "system":
            if record.get("subtype") == "compact_boundary":
                self.end_context()
        elif kind not in BOOKKEEPING_TYPES:
            self._history.lines["unknown"] += 1
        return True

    def end_context(self) -> None:
        self._ledger.end_context()

    def _reply(self, record: Record, message: Record) -> None:
        if message.get("model") != _NOT_A_REQUEST:
            self._ledger.note_reply(as_text(message.get("id")), as_object(message.get("usage")))
        for block in as_objects(message.get("content")):
            if block.get("type") == "tool_use":
                self._call(block, as_text(record.get("cwd")) or self._start)

    def _call(self, block: Record, cwd: str) -> None:
        identifier, tool = as_text(block.get("id")), as_text(block.get("name")) or UNMATCHED_TOOL
        if identifier in self._waiting:
            return
        history, arguments = self._history, as_object(block.get("input"))
        call = self._waiting[identifier] = _Call(tool, self._shared.calls.is_new(identifier), cwd)
        if call.is_new:
            history.tools[tool].calls += 1
            self._side.results.calls += 1
            history.working.add(self._session)
        if tool == "Bash":
            call.subject = as_text(arguments.get("command"))
            if not call.is_new:
                call.cwd = self._shared.directories.get(hash(identifier), cwd)
            elif cwd != self._start:
                self._shared.directories[hash(identifier)] = sys.intern(cwd)
        elif tool == "Read" or tool in _EDITORS:
            call.subject = as_text(arguments.get("file_path") or arguments.get("notebook_path"))
        elif tool == "Skill":
            name = as_text(arguments.get("skill") or arguments.get("command")).removeprefix("/")
            self._skills[identifier] = name
            history.invoked.add(("skill", name))
        elif tool in _AGENT_TOOLS:
            history.invoked.add(("agent", as_text(arguments.get("subagent_type"))))
        elif server := server_of(tool, arguments):
            history.invoked.add(("server", server))

    def _turn(self, record: Record, message: Record) -> None:
        content = message.get("content")
        is_prompt = True
        for block in as_objects(content):
            if block.get("type") == "tool_result":
                self._result(block)
                is_prompt = False
        if is_prompt:
            self._prompt(record, visible_text(content))

    def _prompt(self, record: Record, text: str) -> None:
        """Much of what is recorded as the user's was written by the client."""
        typed, self._typed = self._typed, ""
        if record.get("isCompactSummary"):
            self._inject(record, Injection("compact_summary", text))
        elif record.get("isMeta") and (typed or "sourceToolUseID" in record):
            name = self._skills.pop(as_text(record.get("sourceToolUseID")), typed)
            self._inject(record, Injection("skill_body" if name else "other", text, name=name))
        elif text.startswith(AGENT_REPORT_TAG):
            self._inject(record, Injection("agent_report", text))
        elif record.get("isMeta"):
            self._inject(record, Injection("other", text))
        elif text.startswith("<command-") and (command := _TYPED_COMMAND.search(text)):
            self._history.invoked.add(("skill", command[1]))
            # The client's own commands put their name first, and have no body.
            self._typed = command[1] if text.startswith("<command-message>") else ""

    def _result(self, block: Record) -> None:
        identifier = as_text(block.get("tool_use_id"))
        call = self._waiting.pop(identifier, None)
        if not self._seen_here.is_new(identifier):
            return  # The same result, recorded twice.
        if call is None:
            call = _Call(UNMATCHED_TOOL, self._shared.calls.is_new(identifier), self._start)
            self._history.tools[call.tool].calls += call.is_new
            self._side.results.calls += call.is_new
        content, failed = block.get("content"), block.get("is_error") is True
        text, tool = visible_text(content), self._history.tools[call.tool]
        if call.tool == "Bash":
            tokens = self._bash_result(call, text, failed)
        elif call.tool == "Read" and call.subject:
            tokens = self._read_result(call, text, failed)
        else:
            tokens = self._other_result(call, text, failed)
        self._ledger.charge(tool, len(text), tokens, call.is_new)
        self._ledger.charge(self._side.results, len(text), tokens, call.is_new)
        if call.is_new:
            _note_size(tool, content, len(text), tokens)
            tool.errors += failed

    def _bash_result(self, call: _Call, text: str, failed: bool) -> int:
        bash = read_call(call.subject, call.cwd)
        # What the shell could not find may be something pasted, and no program at all.
        program = OTHER_PROGRAM if failed and text.startswith(_NOT_FOUND) else bash.program
        command: CommandTally = self._history.commands[program]
        tokens = self._measure(command, text, command, call.is_new)
        if bash.only_reads and call.is_new:
            command.read_only_chars += len(text)
        if bash.searches:
            self._count(self._history.searches, len(text), tokens, call.is_new)
        self._attribute(bash.paths, len(text), tokens, call.is_new)
        return tokens

    def _read_result(self, call: _Call, text: str, failed: bool) -> int:
        read = self._history.reads[self._shared.attribution.shown(call.subject, call.cwd)]
        tokens = self._measure(read, text, read, call.is_new)
        if not failed:
            self._attribute([(call.subject, call.cwd, True)], len(text), tokens, call.is_new)
        return tokens

    def _other_result(self, call: _Call, text: str, failed: bool) -> int:
        tokens = self._shared.sampler.tokens(text, call.tool)
        if call.tool in _SEARCH_TOOLS:
            self._count(self._history.searches, len(text), tokens, call.is_new)
        elif call.subject and call.is_new and not failed:
            edited = self._shared.attribution.shown(call.subject, call.cwd)
            self._history.edited_in[edited].add(self._session)
        return tokens

    def _attribute(self, named: list[NamedPath], chars: int, tokens: int, is_new: bool) -> None:
        files: dict[str, bool] = {}
        for text, directory, is_read in named:
            if file := self._shared.attribution.file(text, directory, is_read):
                files[file] = files.get(file) or is_read
        for file, is_read in files.items():
            tally: FileTally = self._history.files[file]
            self._count(tally, chars / len(files), tokens / len(files), is_new)
            if is_new:
                tally.sessions.add(self._session)
            if is_new and is_read:
                tally.readings += 1
                tally.read_tokens += tokens / len(files)
                tally.read_in.add(self._session)

    def _inject(self, record: Record, injection: Injection) -> None:
        kind, text, paths, name = injection
        is_new = self._shared.injections.is_new(as_text(record.get("uuid")))
        tokens = self._measure(self._history.injected[kind], text, (kind, name), is_new)
        shown = self._shared.attribution.shown
        parts = [(shown(path, self._start), chars) for path, chars in paths if path]
        for source, chars in [(name, len(text))] if name else parts:
            share = tokens * chars / len(text) if chars else 0
            self._count(self._history.sources[kind, source], chars, share, is_new)

    def _measure(self, tally: Tally, text: str, source: Hashable, is_new: bool) -> int:
        tokens = self._shared.sampler.tokens(text, source)
        self._count(tally, len(text), tokens, is_new)
        return tokens

    def _count(self, tally: Tally, chars: float, tokens: float, is_new: bool) -> None:
        tally.calls += is_new
        self._ledger.charge(tally, chars, tokens, is_new)


def _note_size(tool: ToolTally, content: Any, chars: int, tokens: int) -> None:
    tool.call_chars[chars] += 1
    tool.call_tokens[tokens] += 1
    if type(content) is list:
        tool.images += sum(block.get("type") == "image" for block in as_objects(content))

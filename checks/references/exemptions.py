"""Whether a mention only happens to match a removed path.

History shows that a file of that name was there, not that the line meant it. So the less a document
is bound to this project, the more exactly it has to name the path.
"""

import re
from dataclasses import dataclass

from checks.references.extract.wording import Wording
from checks.references.index import is_glob, joined, literal_part
from checks.references.model import Mention, is_under
from checks.references.proof import Proof

_MIN_PATHS = 3
_MIN_RESOLVED_SHARE = 0.7
_MAX_INVENTED_SHARE = 1 / 3
_INPUT_SUFFIXES = (".txt", ".in", ".csv", ".jsonl", ".pdf")
_TWO_PLURALS = re.compile(r"[A-Za-z]+s/[A-Za-z]+s")
_TO_BE_COPIED = re.compile(
    r"\.(?:example|sample|template|dist)$|(?:^|[/.])(?:example|sample)\.[^/]*$"
)
_TOOL_FOLDER = re.compile(r"\.(?!github/)\w+/")
_COMPOUND = re.compile(r"[^\W_][_-][^\W_]|[a-z][A-Z]|[A-Z]{2}[a-z]|\w\.\w+\.\w|/.+/")


@dataclass
class ResolveRate:
    """How many of a document's paths resolve. Only those with a directory are counted."""

    resolved: int = 0
    removed: int = 0
    invented: int = 0
    """Those that this repository never held."""

    @property
    def mostly_resolves(self) -> bool:
        """Whether enough of the document's paths resolve to show that it means this project."""
        return self.resolved >= max(_MIN_PATHS, self._total * _MIN_RESOLVED_SHARE)

    @property
    def is_elsewhere(self) -> bool:
        """Whether it speaks of another project, or of this one as it might be."""
        return self.invented >= _MIN_PATHS and self.invented > self._total * _MAX_INVENTED_SHARE

    @property
    def _total(self) -> int:
        return self.resolved + self.removed + self.invented


def is_anchored(mention: Mention, path: str) -> bool:
    """Whether a mention leads to a path from its document or above, and is not just its tail."""
    return any(
        is_under(path, joined(base, literal_part(reading)) or "/")
        for base in mention.source.bases
        for reading in mention.readings
    )


def is_exempt(mention: Mention, wording: Wording, proof: Proof, rate: ResolveRate) -> bool:
    """Whether a mention probably does not mean the removed path that history matched it with."""
    source, removal = mention.source, proof.removal
    if not is_anchored(mention, removal.path) and not _is_tail_enough(mention, proof, rate):
        return True
    if mention.setting == "code" and wording.is_caption and removal.destination is None:
        return True
    if mention.is_bare and wording.says_example and removal.destination is None:
        return True  # It shows how to name a file.
    if _TO_BE_COPIED.search(removal.destination or "") and not _TO_BE_COPIED.search(removal.path):
        return True  # Each user now makes the file from a sample.
    if removal.is_uncommitted:
        return False
    if _is_illustration(mention, wording, proof):
        return True
    # Notes, plans and data come and go, and the place for them remains.
    if wording.says_written_to and not removal.is_lasting:
        return True
    if source.is_instructions or source.owns(removal.path):
        return False
    # A product's manual names its reader's input, of which the project once kept some too.
    is_input = removal.path.endswith(_INPUT_SUFFIXES)
    if is_input and not (removal.is_lasting or source.is_agent_facing):
        return True
    # A tool that uses itself has the hidden folder that its manual tells users to fill.
    is_tool_glob = is_glob(mention.target) and _TOOL_FOLDER.match(mention.target)
    if is_tool_glob and not source.is_agent_facing:
        return True
    return rate.is_elsewhere or _suits_any_project(mention, proof)


def _suits_any_project(mention: Mention, proof: Proof) -> bool:
    """A skill or agent says `tests/` of whichever project it works on."""
    removal = proof.removal
    if not proof.is_direct and removal.is_directory and removal.destination is None:
        return True
    is_usual_place = mention.is_bare and removal.is_directory and not _is_distinctive(mention)
    return is_usual_place and not (removal.is_lasting and mention.setting == "span")


def _is_tail_enough(mention: Mention, proof: Proof, rate: ResolveRate) -> bool:
    source, removal = mention.source, proof.removal
    if mention.setting == "prose" and _TWO_PLURALS.fullmatch(mention.target):
        return False  # The slash means "and".
    if source.skill is not None and is_under(removal.path, source.skill):
        return True
    if source.skill is not None and source.bundle is not None:
        return False  # It is installed alone, so it reaches other files only by their whole path.
    is_sample = mention.setting in ("code", "text")
    if source.is_instructions or source.owns(removal.path) or not source.is_agent_facing:
        is_dated = proof.is_direct or removal.is_uncommitted
        return _is_distinctive(mention) or (is_dated and not is_sample and not rate.is_elsewhere)
    if not (removal.is_uncommitted or (proof.is_direct and removal.is_lasting)):
        return False
    is_likely = rate.mostly_resolves or (removal.is_uncommitted and not removal.is_directory)
    return _is_distinctive(mention) or (is_likely and not is_sample)


def _is_distinctive(mention: Mention) -> bool:
    """Any project has a `config.ts` or a `src/api/`. Few have a `retry-policy.ts`."""
    return _COMPOUND.search(mention.readings[-1].removeprefix("./")) is not None


def _is_illustration(mention: Mention, wording: Wording, proof: Proof) -> bool:
    """An example that borrowed a real name teaches the same once the file has gone."""
    source, removal = mention.source, proof.removal
    if mention.setting in ("code", "text") and not removal.held_code:
        return not (source.is_instructions and mention.setting == "text" and removal.destination)
    if wording.says_read or mention.setting == "shell":
        return False
    if source.is_instructions:
        return wording.says_example and removal.destination is None
    return wording.says_example or (wording.hints_example and removal.destination is None)

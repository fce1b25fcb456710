"""Reads the words around a reference for a reason why its target need not exist."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass

from checks.references.model import Reference
from checks.sources.markdown import Block

_REACH_CHARS = 240
_MAX_LEAD_BLOCKS = 40
_SENTENCE_END = re.compile(r"(?<!e\.g)(?<!i\.e)(?<!etc)[.!?][*_)\"]*\s|[。；]")
_CODE = re.compile(r"`[^`]*`|\]\([^()]*\)")
_QUOTES = "`*_\"'@[]( \t\n"


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.IGNORECASE | re.VERBOSE)


_GONE = _pattern(r"""
    \b(?: removed|deleted|dropped|retired|renamed|replaced|superseded|obsolete|gone|formerly
        | former|previously|used\ to\ (?:be|live|have)|no\ longer|any\ ?more|once\ (?:was|lived)
        | (?:does|do|did)(?:\ not|n't)\ exist|never\ existed|there\ (?:is|are)\ no
        | re-?(?:introduce|create|add)|resurrect
        | (?:moved|migrated|extracted|split)\ (?:out\ of|from)
    )\b | 已删除|已移除|已废弃|不再|削除|廃止""")
_GONE_BEFORE = _pattern(r"""
    \b(?: no|not|old|legacy|deprecated|was|were|instead\ of|rather\ than|replaces|replacing
        | supersedes|delete|remove|rm(?:\ -\w+)*|mv|rename
    )(?:\ (?:the|a|an|any|separate|top-level|root))*$""")
_GONE_AFTER = _pattern(r"""
    ^(?:\w+\ )?\(?(?:(?:was|were|has|have|been|is|now)\ )*
    (?:moved|became|deprecated|legacy|merged)\b
""")
_GONE_LEAD = _pattern(r"\b(?:removed|deleted|deprecated|retired|change\ ?log|migrated)\b")
_MADE_BEFORE = _pattern(r"""
    (?: \b(?:creat|generat|produc|emit|scaffold|sav|writ|output|add|touch|mkdir|initiali[sz])
        (?:e|es|ed|s|ing|ten)?\b(?:\ -p)?:?
        (?:\ (?:a|an|the|new|empty|own|its|your|file|directory|folder|called|named|at|as))*:?
      | \b(?:cp|mv)\ (?:-\w+\ )*\S+
      | (?:\ |^)(?:>>?|-o|--out(?:put)?(?:-\w+)?=?|tee) | 创建|生成|保存到?|写入
    )$""")
_WRITTEN_TO = _pattern(r"""
    \b(?: sav(?:e|es|ed|ing)|writ(?:e|es|ing|ten)|outputs?|creat(?:e|es|ed|ing)|generat(?:e|es|ed)
        | stor(?:e|es|ed)|cop(?:y|ies|ied)|append(?:s|ed)?|emit(?:s|ted)?|install(?:s|ed)?
        | add|put|place|record(?:s|ed)?|export(?:s|ed)?|dump(?:s|ed)?|mov(?:e|es|ing)|lands?
    )\b[^;|]{0,80}\b(?:to|into|in|at|as|under)(?:\ (?:a|an|the|new|file|directory|folder))*:?$""")
_MADE_AFTER = _pattern(r"""
    ^[^;|]{0,40}?\b(?:(?:is|are|be|gets?)\ (?:\w+\ )?(?:created|generated|written)|git-?ignored
    |auto-?generated|not\ (?:committed|tracked|checked\ in)|untracked)\b""")
_MADE_LEAD = _pattern(r"\b(?:creat(?:e|es|ed)|generat(?:e|es|ed)|outputs?|produces?|new)\b")
_OPTIONAL = _pattern(r"""
    \b(?: (?:if|when|whether|unless|where)\b[^;]{0,80}
          \b(?:exists?|present|available|found|missing|absent)
        | if\ (?:any|there|it\ has|you\ have)|optional(?:ly)?|falls?\ ?back|look(?:s|ing)?\ for
        | check\ (?:for|if|whether)|planned|future|not\ yet|todo
    )\b | \[\ -[def]\ |\btest\ -[def]\b | 2>\s*/dev/null | 如果.*存在""")
_EXAMPLE = _pattern(r"""
    \b(?:e\.g\b|eg\b|examples?\b|for\ instance|such\ as|like\b|say\b|suppose|imagine|sample|template
       |hypothetical|(?:good|bad|wrong|correct|incorrect)\b\W*:) | [✅❌✓✗] | 例如|示例|比如""")


@dataclass(frozen=True)
class Wording:
    before: str
    after: str
    """The rest of the sentence, table row or line of code, on each side."""
    lead: str = ""
    """What introduces the list, table or fence."""
    heading: str = ""

    @property
    def says_gone(self) -> bool:
        return bool(
            _GONE.search(f"{self.before} {self.after}")
            or _GONE_BEFORE.search(self.before)
            or _GONE_AFTER.search(self.after)
            or _GONE_LEAD.search(f"{self.lead} {self.heading}")
        )

    @property
    def says_made(self) -> bool:
        """Whether the target itself is to be created."""
        return bool(_MADE_BEFORE.search(self.before) or _MADE_AFTER.search(self.after))

    @property
    def says_written_to(self) -> bool:
        """Whether something is put there, which may or may not create it."""
        return bool(_WRITTEN_TO.search(self.before))

    @property
    def lists_output(self) -> bool:
        return bool(_MADE_LEAD.search(f"{self.before} {self.lead} {self.heading}"))

    @property
    def is_optional(self) -> bool:
        return bool(_OPTIONAL.search(f"{self.before} {self.after}"))

    @property
    def is_example(self) -> bool:
        return bool(_EXAMPLE.search(f"{self.before} {self.lead} {self.heading}"))

    @property
    def allows_absence(self) -> bool:
        """Whether anything at all suggests that the target need not exist."""
        made = self.says_made or self.says_written_to or self.lists_output
        return made or self.says_gone or self.is_optional or self.is_example


def wording_of(reference: Reference) -> Wording:
    document = reference.source.document
    if document is None:
        return Wording("", "")
    index = bisect_right(document.blocks, reference.line, key=lambda block: block.line) - 1
    block = document.blocks[index] if index >= 0 else None
    first = last = reference.line
    if block and block.kind == "paragraph":
        first, last = max(block.line, first - 3), min(block.end_line, last + 3)
    head, tail = _around(document.lines[reference.line - 1], reference.target)
    before = " ".join([*document.lines[first - 1 : reference.line - 1], head])[-_REACH_CHARS:]
    after = " ".join([tail, *document.lines[reference.line : last]])[:_REACH_CHARS]
    if reference.setting == "span":
        before, after = _without_own_ticks(before, after)
    earlier = document.blocks[max(index - _MAX_LEAD_BLOCKS, 0) : max(index, 0)][::-1]
    return Wording(
        _SENTENCE_END.split(_plain(before))[-1].rstrip(_QUOTES),
        _SENTENCE_END.split(_plain(after) + " ")[0].lstrip(_QUOTES + ")/"),
        _plain(_lead(block, earlier)) if block else "",
        _plain(next((at.text for at in earlier if at.kind == "heading"), "")),
    )


def _around(line: str, target: str) -> tuple[str, str]:
    whole = re.search(rf"(?<![\w/.-]){re.escape(target)}(?![\w-])", line)
    start = whole.start() if whole else max(line.find(target), 0)
    return line[:start], line[start + len(target) :]


def _without_own_ticks(before: str, after: str) -> tuple[str, str]:
    return "".join(before.rsplit("`", 1)), after.replace("`", "", 1)


def _plain(text: str) -> str:
    """Other code spans become one word, so that `deleted.md` says nothing of its neighbour."""
    return " ".join(_CODE.sub("CODE", text).replace("**", "").split())


def _lead(block: Block, earlier: Sequence[Block]) -> str:
    for other in earlier:
        if other.kind == "heading":
            break
        if block.kind == "row":
            if other.level:
                return " ".join(other.cells)
        elif block.kind != "paragraph" or len(other.containers) < len(block.containers):
            is_lead = other.kind == "paragraph" and other.text.rstrip("* ").endswith((":", "："))
            return _SENTENCE_END.split(other.text[-_REACH_CHARS:])[-1] if is_lead else ""
    return ""

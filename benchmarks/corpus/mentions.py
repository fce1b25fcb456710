"""The tokens of a line that could be checked against a tree.

The patterns are loose on purpose. History discards most of what they match, and a reader the rest.
"""

import re
from functools import lru_cache
from typing import NamedTuple

NUMBER = re.compile(r"(?<![A-Za-uw-z_\d])\d+(?:[.,]\d+)*")

_URL = re.compile(r"\w+://\S+")
_RUNNERS = (
    r"(?:npm|bun|composer|mise|pdm) run|pnpm(?: run)?|yarn(?: run)?|composer|deno task"
    r"|make|just|task|rake|poe|gradlew|bb"
)
_FLAG = r"(?<![\w-])--[a-z][\w-]+"
_PROGRAM_WITH_WORDS = r'(?:^|(?<=`))[a-z][\w-]+(?: [a-z][\w-]+){1,2}(?=`|$| +[-#<\["])'
_PATTERNS = {
    "link": r"\]\(([^)\s]+)\)",
    "command": rf"(?:^|[`/(]|&& |\$ |exec )\s*((?:{_RUNNERS}) [a-z][\w:.-]*\w)",
    "skill": r"(?:^|[\s`(])(/[a-z][\w:-]+)(?![\w/.:-])",
    "path": r"(?<![\w.*/@-])([\w.*/@-]*[\w*](?:/[\w.*/@\[\]-]*|\.[A-Za-z]\w{0,7}\b(?![.(]\w|\()))",
    "subcommand": rf"({_FLAG}|{_PROGRAM_WITH_WORDS})",
    "env": r"\b([A-Z][A-Z\d]*(?:_+[A-Z\d]+)+)\b",
    "symbol": r"\b(\w*(?:[a-z][A-Z]|[A-Z]{2}[a-z]{2}|[a-z\d]_[a-z])\w*|\w+(?=\(\)))",
    "word": r"\b([A-Za-z][\w-]+\w)\b",
}
_CODE_SPAN = re.compile(r"`([^`]+)`")


class Mention(NamedTuple):
    kind: str
    target: str


@lru_cache(maxsize=4096)
def mentions(line: str) -> list[Mention]:
    """Each stretch of the line goes to the first kind that matches it."""
    rest = _URL.sub(" ", line).replace("**`", "`").replace("`**", "`")
    spans = set(_CODE_SPAN.findall(line))
    found = []
    for kind, pattern in _PATTERNS.items():
        for target in re.findall(pattern, rest, re.ASCII):
            if kind == "path":
                found += _path_or_member(target)
            elif kind == "word" and target in spans:
                found.append(Mention("symbol", target))
            else:
                found.append(Mention(kind, target))
        rest = re.sub(pattern, " ", rest, flags=re.ASCII)
    return list(dict.fromkeys(found))


def _path_or_member(token: str) -> list[Mention]:
    """`config.load` may be a file or a member, so it is tried as both."""
    token = token.rstrip(".").removeprefix("@")
    token = re.sub(r"^\*\*(?!/)|(?<!/)\*\*$", "", token)
    return [Mention("path", token)] + ([] if "/" in token else [Mention("symbol", token)])

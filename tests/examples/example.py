"""Builds a repository from a rule's `bad` or `good` text.

An example is the text of one file, or of several, with this notation:

    # docs/a.md                   The lines below are this file. `~/` is the home directory.
    # docs/a.md (a remark)        The same. The remark `saved as UTF-16` sets the encoding.
    # docs/{1..9}.md              Nine files with the same text.
    # docs/a.md -> b.md           A symbolic link.
    ... 20 more such lines        The line above, twenty more times.

`PROJECT` in a path is the name of the repository's folder in `~/.claude/projects`.
"""

import re
import shlex
from collections.abc import Callable
from dataclasses import dataclass, field

from checks.clients.claude.locations import project_slug
from checks.registry import rules_by_id

HERE = "<EXAMPLE>"
"""Marks the place of the example in `Example.within`."""

_HEADER = re.compile(r"^# (\S+(?: -> \S+| \(.+\))?)\n", re.MULTILINE)
_REPEAT = re.compile(r"^(.*\n) *\.\.\. ([\d,]+) more such lines\n", re.MULTILINE)
_RANGE = re.compile(r"\{1\.\.(\d+)\}")
_FENCE = re.compile(r"^(Reported|Better):\n\n(`{3,})text\n(.*?)\n\2$", re.MULTILINE | re.DOTALL)


def rule_ids():
    """Every rule of every audit."""
    return list(rules_by_id())


def shown(project, rule_id):
    """The bad and the good example, as `explain` shows them. One that is missing is None."""
    page = project.record("explain", rule_id)["text"]
    texts = {label: text for label, _, text in _FENCE.findall(page)}
    return texts.get("Reported"), texts.get("Better")


@dataclass(frozen=True)
class Example:
    """What a rule's examples need around them. It is the same for the bad and the good one."""

    arguments: str
    """The command line that reports the rule."""
    file: str | None = None
    """Where the text goes, unless it names its own files."""
    within: str | Callable = HERE
    """The whole of that file: a text with `HERE` in it, or a function of the example."""
    beside: dict = field(default_factory=dict)
    """Other files. They are on `main`, and the example is committed on a branch."""
    removed: dict = field(default_factory=dict)
    """Files that exist when the example is committed, and that the next commit deletes."""
    then: Callable | None = None
    """Takes the finished project, and adds what is outside it, such as transcripts."""
    reveals: tuple[str, ...] = ()
    """Rules that can judge the text only once this rule's fault is mended."""

    @property
    def command(self):
        """The arguments for `project.cli` or `project.record`."""
        return shlex.split(self.arguments)

    def build(self, project, text):
        """Fills an empty project with `text` and its surroundings, and returns it."""
        project.commit(self.beside | self.removed)
        project.git("switch", "-q", "-c", "topic")
        for header, body in self._sections(text).items():
            _write(project, header, body)
        project.commit()
        if self.removed:
            project.git("rm", "-q", *self.removed)
            project.commit()
        if self.then:
            self.then(project)
        return project

    def replace(self, project, old, new):
        """Turns a project built from `old` into one of `new`. Its history and surroundings stay."""
        for header in self._sections(old):
            for path in _paths(project, header):
                project.environment().locate(path).unlink()
        project.write(self.beside)
        for header, body in self._sections(new).items():
            _write(project, header, body)

    def _sections(self, text):
        text = _REPEAT.sub(lambda m: m[1] * (1 + int(m[2].replace(",", ""))), text + "\n")
        unnamed, *named = _HEADER.split(text)
        sections = dict(zip(named[::2], named[1::2], strict=True))
        if unnamed:
            body, within = unnamed.removesuffix("\n"), self.within
            whole = within(body) if callable(within) else within.replace(HERE, body)
            sections[self.file] = whole + "\n"
        return sections


def _paths(project, header):
    pattern = header.partition(" ")[0].replace("PROJECT", project_slug(project.root))
    count = int(found[1]) if (found := _RANGE.search(pattern)) else 1
    return [_RANGE.sub(str(number), pattern) for number in range(1, count + 1)]


def _write(project, header, body):
    remark = header.partition(" ")[2]
    encoding = found[1] if (found := re.fullmatch(r"\(saved as (.+)\)", remark)) else "utf-8"
    for path in _paths(project, header):
        if remark.startswith("-> "):
            project.link(path, remark.removeprefix("-> "))
        elif path.startswith("~/"):
            project.write_home({path.removeprefix("~/"): body.encode(encoding)})
        else:
            project.write({path: body.encode(encoding)})

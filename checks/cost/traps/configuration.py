"""Configuration that has no effect."""

import os
import re
from collections.abc import Iterator

from checks.claude.patterns import is_excluded_by
from checks.claude.settings import load_settings
from checks.core.report import Finding
from checks.cost import rules
from checks.cost.traps.scene import Scene
from checks.sources.json import line_of

_CAN_MATCH_ABSOLUTE = re.compile(r"[!{@(]*(?:/|\\|\*\*|[A-Za-z]:[/\\])")


def broken_settings(scene: Scene) -> Iterator[Finding]:
    for problem in scene.repository.derived(load_settings).problems:
        message = f"Claude Code ignores this whole file: {problem.cause}."
        yield scene.finding(rules.BROKEN_SETTINGS, problem.path, problem.line, message)


def relative_excludes(scene: Scene) -> Iterator[Finding]:
    for pattern, layer in scene.repository.derived(load_settings).merged("claudeMdExcludes"):
        if not pattern or _CAN_MATCH_ABSOLUTE.match(pattern):
            continue
        anywhere = "**/" + pattern.removeprefix("./").removeprefix("~/")
        missed = [file for file in scene.instructions.loaded if is_excluded_by(anywhere, file.path)]
        target = scene.quote(layer.path, pattern)
        yield scene.finding(
            rules.RELATIVE_EXCLUDE,
            layer.path,
            line_of(layer.text, "claudeMdExcludes", pattern),
            f"{target or 'This pattern'} excludes nothing: only absolute paths are matched.",
            target=target,
            fix=scene.quote(layer.path, f"Write {anywhere}"),
            tokens=sum(scene.counter.count(file.text) for file in missed),
        )


def claudeignore(scene: Scene) -> Iterator[Finding]:
    repository = scene.repository
    for directory in dict.fromkeys(
        (repository.root, repository.start, repository.start / ".claude")
    ):
        if os.path.isfile(path := directory / ".claudeignore"):
            message = "Claude Code does not read .claudeignore, so it hides nothing."
            yield scene.finding(rules.CLAUDEIGNORE, path, 1, message, tokens=0)

"""Configuration that has no effect."""

import re
from collections.abc import Iterator

from checks.clients.claude.patterns import is_excluded_by
from checks.clients.claude.settings import load_settings
from checks.core.report import Finding
from checks.cost import rules
from checks.cost.loading.context import RuleContext
from checks.sources.json import line_of

_CAN_MATCH_ABSOLUTE = re.compile(r"[!{@(]*(?:/|\\|\*\*|[A-Za-z]:[/\\])")


def broken_settings(context: RuleContext) -> Iterator[Finding]:
    for problem in context.repository.derived(load_settings).problems:
        message = f"Claude Code ignores this whole file: {problem.cause}."
        yield context.finding(rules.BROKEN_SETTINGS, problem.path, problem.line, message)


def relative_excludes(context: RuleContext) -> Iterator[Finding]:
    for pattern, layer in context.repository.derived(load_settings).merged("claudeMdExcludes"):
        if not pattern or _CAN_MATCH_ABSOLUTE.match(pattern):
            continue
        anywhere = "**/" + pattern.removeprefix("./").removeprefix("~/")
        missed = [
            file for file in context.instructions.loaded if is_excluded_by(anywhere, file.path)
        ]
        target = context.quote(layer.path, pattern)
        yield context.finding(
            rules.RELATIVE_EXCLUDE,
            layer.path,
            line_of(layer.text, "claudeMdExcludes", pattern),
            f"{target or 'This pattern'} excludes nothing: only absolute paths are matched.",
            target=target,
            fix=context.quote(layer.path, f"Write {anywhere}"),
            tokens=sum(context.counter.count(file.text) for file in missed),
        )


def claudeignore(context: RuleContext) -> Iterator[Finding]:
    repository = context.repository
    for directory in dict.fromkeys(
        (repository.root, repository.start, repository.start / ".claude")
    ):
        if repository.is_file(path := directory / ".claudeignore"):
            message = "Claude Code does not read .claudeignore, so it hides nothing."
            yield context.finding(rules.CLAUDEIGNORE, path, 1, message, tokens=0)

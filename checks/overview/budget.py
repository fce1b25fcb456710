"""Counts what the repository's own files load at start, and judges it against the budgets."""

import os
from collections import Counter
from collections.abc import Iterator

from checks.clients.claude.instructions import Instruction
from checks.clients.claude.models import model_profile
from checks.clients.inventory import ContextFile, Inventory
from checks.core.config import CONFIG_FILE
from checks.core.rules import Rule
from checks.core.text import counted
from checks.overview.report import BudgetUse, Change, OverviewFinding
from checks.overview.rules import GROWTH_OVER_BUDGET, RESIDENT_OVER_BUDGET
from checks.sources.files import with_lf
from checks.sources.repository_only import RepositoryOnly
from checks.sources.tokens import token_counter

_FILES_NAMED = 3
_KEYS = {RESIDENT_OVER_BUDGET: "max_resident_tokens", GROWTH_OVER_BUDGET: "max_growth_tokens"}


def own_tokens(own: RepositoryOnly) -> Counter[str]:
    """Resident tokens by file, under the name that a diff would show."""
    profile = model_profile()
    counter = token_counter("estimate", profile.vocabulary)
    tokens: Counter[str] = Counter()
    for file in own.derived(Inventory).files(profile):
        if file.loads == "start" and _is_portable(file):
            # Line ends follow a machine's git settings.
            tokens[own.followed(file.path)] += counter.estimate(with_lf(file.text))
    return tokens


def budget_findings(
    own: RepositoryOnly, use: BudgetUse, tokens: Counter[str], change: Change | None
) -> Iterator[OverviewFinding]:
    limit = use.max_resident_tokens
    if limit is not None and use.tokens > limit:
        heaviest = (f"{path} ({size:,})" for path, size in tokens.most_common(_FILES_NAMED))
        fact = f"The repository's own files load {counted(use.tokens, 'token')} at start"
        new = None if change is None or change.before is None else change.before <= limit
        evidence = f"Heaviest: {', '.join(heaviest)}."
        yield _overrun(own, RESIDENT_OVER_BUDGET, fact, use.tokens, evidence, new)
    limit = use.max_growth_tokens
    if limit is not None and change and change.growth is not None and change.growth > limit:
        grown = [f"{file.path} (+{file.change:,})" for file in change.files if file.change > 0]
        fact = f"This branch adds {counted(change.growth, 'token')} to every session"
        evidence = f"Grew most: {', '.join(grown[:_FILES_NAMED])}."
        yield _overrun(own, GROWTH_OVER_BUDGET, fact, change.growth, evidence, True)


def _overrun(
    own: RepositoryOnly, rule: Rule, fact: str, tokens: int, evidence: str, new: bool | None
) -> OverviewFinding:
    from checks.sources.yaml import parse_yaml  # Slow to import, and most runs never need it.

    key = _KEYS[rule]
    limit = getattr(own.config.budget, key)
    return OverviewFinding.of(
        rule,
        CONFIG_FILE,
        parse_yaml(own.text(CONFIG_FILE)).line_of("budget", key),
        f"{fact}, {tokens - limit:,} over the budget of {limit:,}.",
        audit="check",
        target=key,
        evidence=evidence,
        fix=rule.fix,
        tokens=tokens - limit,
        new=new,
    )


def _is_portable(file: ContextFile) -> bool:
    """An import by absolute path loads only where the clone happens to lie there."""
    if isinstance(file, Instruction) and file.mention and os.path.isabs(file.mention.target):
        return False
    return file.importer is None or _is_portable(file.importer)

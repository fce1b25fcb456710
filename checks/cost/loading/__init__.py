"""The findings of the load map: where the client does something other than the author meant."""

from dataclasses import dataclass

from checks.core.report import Finding
from checks.cost.loading import conditions, configuration, files, import_syntax, imports, listings
from checks.cost.loading.context import RuleContext
from checks.cost.loading.misplaced import Unreached, find_unreached, misplaced_files

_CHECKS = (
    imports.missing_imports,
    imports.blocked_imports,
    imports.imports_of_many_files,
    imports.unwanted_imports,
    files.hidden_agents_files,
    files.lost_text,
    files.misread_files,
    files.duplicate_text,
    conditions.lost_conditions,
    conditions.unmatched_globs,
    listings.dropped_agents,
    listings.shadowed_definitions,
    listings.broken_frontmatter,
    listings.cut_descriptions,
    listings.listing_over_budget,
    configuration.broken_settings,
    configuration.relative_excludes,
    configuration.claudeignore,
)


@dataclass(frozen=True)
class LoadingFaults:
    findings: list[Finding]
    unreached_files: list[Unreached]
    """Files that the client never meets, so that its model does not know them."""


def find_loading_faults(context: RuleContext) -> LoadingFaults:
    unreached_files, misspellings = (
        find_unreached(context),
        import_syntax.find_misspellings(context),
    )
    findings = list(misplaced_files(context, unreached_files))
    findings += [import_syntax.as_finding(context, found) for found in misspellings]
    findings += [finding for check in _CHECKS for finding in check(context)]
    unreached_files += [import_syntax.as_unreached(context, found) for found in misspellings]
    met = {file.path for file in context.instructions.files}
    return LoadingFaults(
        findings, list({s.path: s for s in unreached_files if s.path not in met}.values())
    )

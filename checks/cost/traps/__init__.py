"""The findings of the load map: where the client does something other than the author meant."""

from dataclasses import dataclass

from checks.core.report import Finding
from checks.cost.traps import conditions, configuration, files, imports, listings, spelling
from checks.cost.traps.scene import Scene
from checks.cost.traps.strays import Stray, find_strays, misplaced_files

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
class Traps:
    findings: list[Finding]
    strays: list[Stray]
    """Files that the client never meets, so that its model does not know them."""


def find_traps(scene: Scene) -> Traps:
    strays, misspellings = find_strays(scene), spelling.find_misspellings(scene)
    findings = list(misplaced_files(scene, strays))
    findings += [spelling.as_finding(scene, found) for found in misspellings]
    findings += [finding for check in _CHECKS for finding in check(scene)]
    strays += [spelling.as_stray(scene, found) for found in misspellings]
    met = {file.path for file in scene.instructions.files}
    return Traps(findings, list({s.path: s for s in strays if s.path not in met}.values()))

"""The findings of the load map: where the client does something other than the author meant."""

from collections.abc import Iterator

from checks.core.report import Finding
from checks.cost.traps import conditions, configuration, files, imports, listings
from checks.cost.traps.scene import Scene
from checks.cost.traps.strays import Stray, misplaced_files


def find_traps(scene: Scene, strays: list[Stray]) -> Iterator[Finding]:
    yield from misplaced_files(scene, strays)
    for check in (
        imports.missing_imports,
        imports.blocked_imports,
        imports.misspelled_imports,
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
    ):
        yield from check(scene)

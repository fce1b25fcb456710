"""An organisation's own vocabulary in a repository that is published."""

from checks.core.errors import NotApplicable
from checks.core.text import excerpt
from checks.drift.old_names import find_old_names
from checks.drift.outcomes import Outcomes
from checks.drift.project import Project
from checks.drift.rulebook import BRIDGE_ORIGIN
from checks.drift.rules import STRICT_OSS


def check(project: Project) -> Outcomes:
    if project.rulebook.is_private():
        raise NotApplicable(f"{BRIDGE_ORIGIN} says that this repository is not public")
    renames = project.rulebook.vocabulary_renames()
    if not renames:
        raise NotApplicable("no terms are listed in drift.vocabulary_renames")
    for hit in find_old_names(project, renames):
        old, new = excerpt(hit.rename.old), excerpt(hit.rename.new)
        fix = f"Write '{new}'." if new else "Remove the term."
        yield hit.finding(STRICT_OSS, f"'{old}' is internal vocabulary.", fix=fix)

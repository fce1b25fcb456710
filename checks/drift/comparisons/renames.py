"""Old names that are still in use."""

import re

from checks.core.config.drift import Rename
from checks.core.errors import NotApplicable
from checks.core.text import excerpt
from checks.drift.old_names import as_whole_name, find_old_names
from checks.drift.outcomes import Outcomes
from checks.drift.project import Project, is_markdown
from checks.drift.report import Edit
from checks.drift.rules import RENAMES

_PLACEHOLDER = re.compile(r"[<{\n]|\.\.\.|…")
_FILE_OR_DIRECTORY = re.compile(r"[^\s:]*(?:\.[A-Za-z]\w{0,7}|/)")


def check(project: Project) -> Outcomes:
    renames = project.rulebook.renames()
    if not renames:
        raise NotApplicable("no renames are listed in drift.renames")
    is_safe: dict[str, bool] = {}
    for hit in find_old_names(project, renames):
        old, new = hit.rename.old, hit.rename.new
        if old not in is_safe:
            is_safe[old] = _can_replace(project, hit.rename, renames)
        edit = Edit(hit.line, hit.line_text, hit.column, hit.column + len(old), new)
        fate = f"renamed to '{excerpt(new)}'" if new else "removed"
        yield hit.finding(
            RENAMES,
            f"'{excerpt(old)}' was {fate}, but is still named here.",
            fix=f"Write '{excerpt(new)}'." if new else "Remove the mention.",
            edits=(edit,) if is_safe[old] and is_markdown(hit.path) else (),
        )


def _can_replace(project: Project, rename: Rename, renames: list[Rename]) -> bool:
    new = rename.new
    if not new or _PLACEHOLDER.search(new):
        return False
    # A new name that has been renamed in its turn would need a second run.
    others = (other for other in renames if other.old != rename.old and other.new != new)
    if any(as_whole_name(other.old).search(new) for other in others):
        return False
    if not _FILE_OR_DIRECTORY.fullmatch(new):
        return True
    listing, tail = project.repository.listing, "/" + new.removeprefix("./").strip("/")
    return any(f"/{path}".endswith(tail) for path in (*listing.files, *listing.directories))

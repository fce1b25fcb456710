"""Proofs that need no history: the place that a mention points at is there, and lacks the file."""

import re

from checks.core.text import counted
from checks.references.extract.wording import Wording
from checks.references.extract.words import has_extension, is_source_code, is_stand_in
from checks.references.index import is_glob, joined
from checks.references.model import Mention, parent
from checks.references.working_tree import WorkingTree

_BUNDLED = re.compile(r"(?:\./)?(?:references?|assets)/[^/]+$")
_TOOL_FOLDER = re.compile(r"\.(?!claude/)\w")
_FILLED_IN_LATER = re.compile(r"template|example|sample|\.dist\b|\.gitkeep", re.IGNORECASE)


def missing_file_evidence(
    mention: Mention, wording: Wording, tree: WorkingTree, *, is_grounded: bool
) -> str | None:
    """What shows that a file is missing although history never had it, or None."""
    source, path = mention.source, mention.readings[0]
    if mention.setting not in ("span", "prose", "value") or mention.is_bare:
        return None
    if not has_extension(path) or is_glob(path) or is_stand_in(path) or source.is_template:
        return None
    if _is_promised_by_skill(mention, wording):
        return f"The skill's folder, {source.skill or '.'}/, has no such file."
    if is_grounded and not wording.hints_absence:
        return _among_its_like(mention, tree)
    return None


def _is_promised_by_skill(mention: Mention, wording: Wording) -> bool:
    source = mention.source
    if source.skill is None or source.document is None or not _BUNDLED.match(mention.readings[0]):
        return False
    # A skill about writing skills speaks of other skills' folders.
    is_about_skills = "SKILL.md" in source.document.text
    is_required = wording.says_read and not (wording.says_example or wording.says_optional)
    return is_required and not is_about_skills


def _among_its_like(mention: Mention, tree: WorkingTree) -> str | None:
    path = mention.readings[0]
    # Data and settings are often written at run time, or by each user.
    if not (is_source_code(path) or path.endswith(".md")):
        return None
    # So are the notes in a tool's hidden folder.
    is_state = path.endswith(".md") and _TOOL_FOLDER.match(path)
    extension = "." + path.rpartition(".")[2]
    for base in mention.source.bases:
        whole = joined(base, path)
        if not (whole and mention.source.may_mean(whole) and (directory := parent(whole))):
            continue
        if spelled := tree.in_other_case(whole):
            return f"The file is {spelled}, which differs in case."
        if is_state or tree.ignored([whole]):
            return None
        inside = (at[len(directory) + 1 :] for at in tree.under(directory))
        names = [name for name in inside if "/" not in name]
        like = sum(name.endswith(extension) and name != "README.md" for name in names)
        if like and not any(map(_FILLED_IN_LATER.search, names)):
            return f"{directory}/ holds {counted(like, f'{extension} file')}, but not this one."
    return None

"""Scores a valid document, section by section."""

from checks.core.text import counted
from checks.score.list_sections import WORDED_LISTS, score_dependencies, score_list
from checks.score.points import Part, Points
from checks.score.schema import PROJECT_STATUSES, PROJECT_TYPES
from checks.score.wording import is_description, is_long

_COMMANDS_WANTED = 3


def score_sections(document: Part) -> list[Points]:
    """The points of all eight sections, in the report's order."""
    return [
        _identity(document["identity"]),
        *(score_list(worded, document) for worded in WORDED_LISTS),
        score_dependencies(document),
        _working(document["working"]),
        _ownership(document["ownership"]),
    ]


def command_text(working: Part) -> str:
    """The text of all the commands in lower case, which is searched for `build` and `test`."""
    commands = working["commands"].items
    return "\n".join(f"{c['command'].text}\n{c['description'].text}" for c in commands).lower()


def _identity(identity: Part) -> Points:
    points = Points("identity", 15)
    points.earn(3, "for the name")
    hints = {
        "url": "the repository's address",
        "type": ", ".join(PROJECT_TYPES),
        "status": ", ".join(PROJECT_STATUSES),
    }
    for key, hint in hints.items():
        if identity[key].text:
            points.earn(2, f"for the {key}")
        else:
            points.miss(identity, f"add a {key} ({hint})")
    purpose = identity["purpose"]
    if is_long(purpose.text):
        points.earn(6, "for the purpose")
    elif purpose.text:
        points.earn(4, "for a short purpose")
        points.miss(purpose, f"extend the purpose {purpose.quoted} to three or more words")
    else:
        points.miss(identity, "add a purpose that says what the project does")
    return points


def _working(working: Part) -> Points:
    points = Points("working", 10)
    if working.node is None:
        wanted = f"{_COMMANDS_WANTED} commands (build and test among them)"
        points.miss(working, f"add {wanted}, the directory structure and notes")
        return points
    _commands(working, points)
    _structure(working["structure"], points)
    if notes := working["notes"].items:
        points.earn(2, f"for {counted(len(notes), 'note')}")
    else:
        points.miss(working["notes"], "add notes on what surprises newcomers")
    return points


def _commands(working: Part, points: Points) -> None:
    commands = working["commands"]
    count = len(commands.items)
    if not count:
        points.miss(commands, f"add {_COMMANDS_WANTED} commands, build and test among them")
        return
    points.earn(2, f"for having {counted(count, 'command')}")
    for word in ("build", "test"):
        if word in command_text(working):
            points.earn(1, f"for a {word} command")
        else:
            points.miss(commands, f"add a {word} command")
    if count >= _COMMANDS_WANTED:
        points.earn(1, f"for {_COMMANDS_WANTED} or more commands")
    else:
        points.steps.append(f"list at least {_COMMANDS_WANTED} commands")


def _structure(structure: Part, points: Points) -> None:
    paths = structure.items
    if not paths:
        points.miss(structure, "add the main directories, each with a description")
        return
    points.earn(2, f"for {counted(len(paths), 'path')} of structure")
    if any(is_description(path["description"].text) for path in paths):
        points.earn(1, "for a described path")
    else:
        points.miss(structure, "give a path a description that does not start with TODO")


def _ownership(ownership: Part) -> Points:
    points = Points("ownership", 5)
    if ownership.node is None:
        points.miss(ownership, "add a team, an escalation contact and maintainers")
        return points
    for key, wanted in (("team", "a team"), ("escalation", "an escalation contact")):
        if ownership[key].text:
            points.earn(2, f"for {wanted}")
        else:
            points.miss(ownership, f"add {wanted}")
    if maintainers := ownership["maintainers"].items:
        points.earn(1, f"for {counted(len(maintainers), 'maintainer')}")
    else:
        points.steps.append("add a maintainer")
    return points

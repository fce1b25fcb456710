"""Scores a valid document, section by section."""

from checks.core.text import counted
from checks.score.list_sections import POOLS, score_dependencies, score_pool
from checks.score.points import Part, Tally
from checks.score.schema import PROJECT_STATUSES, PROJECT_TYPES
from checks.score.wording import is_description, is_long

_COMMANDS_WANTED = 3


def score_sections(document: Part) -> list[Tally]:
    return [
        _identity(document["identity"]),
        *(score_pool(pool, document) for pool in POOLS),
        score_dependencies(document),
        _working(document["working"]),
        _ownership(document["ownership"]),
    ]


def command_text(working: Part) -> str:
    """What is searched for `build` and `test`."""
    commands = working["commands"].items
    return "\n".join(f"{c['command'].text}\n{c['description'].text}" for c in commands).lower()


def _identity(identity: Part) -> Tally:
    tally = Tally("identity", 15)
    tally.earn(3, "for the name")
    hints = {
        "url": "the repository's address",
        "type": ", ".join(PROJECT_TYPES),
        "status": ", ".join(PROJECT_STATUSES),
    }
    for key, hint in hints.items():
        if identity[key].text:
            tally.earn(2, f"for the {key}")
        else:
            tally.miss(identity, f"add a {key} ({hint})")
    purpose = identity["purpose"]
    if is_long(purpose.text):
        tally.earn(6, "for the purpose")
    elif purpose.text:
        tally.earn(4, "for a short purpose")
        tally.miss(purpose, f"extend the purpose {purpose.quoted} to three or more words")
    else:
        tally.miss(identity, "add a purpose that says what the project does")
    return tally


def _working(working: Part) -> Tally:
    tally = Tally("working", 10)
    if working.node is None:
        wanted = f"{_COMMANDS_WANTED} commands (build and test among them)"
        tally.miss(working, f"add {wanted}, the directory structure and notes")
        return tally
    _commands(working, tally)
    _structure(working["structure"], tally)
    if notes := working["notes"].items:
        tally.earn(2, f"for {counted(len(notes), 'note')}")
    else:
        tally.miss(working["notes"], "add notes on what surprises newcomers")
    return tally


def _commands(working: Part, tally: Tally) -> None:
    commands = working["commands"]
    count = len(commands.items)
    if not count:
        tally.miss(commands, f"add {_COMMANDS_WANTED} commands, build and test among them")
        return
    tally.earn(2, f"for having {counted(count, 'command')}")
    for word in ("build", "test"):
        if word in command_text(working):
            tally.earn(1, f"for a {word} command")
        else:
            tally.miss(commands, f"add a {word} command")
    if count >= _COMMANDS_WANTED:
        tally.earn(1, f"for {_COMMANDS_WANTED} or more commands")
    else:
        tally.steps.append(f"list at least {_COMMANDS_WANTED} commands")


def _structure(structure: Part, tally: Tally) -> None:
    paths = structure.items
    if not paths:
        tally.miss(structure, "add the main directories, each with a description")
        return
    tally.earn(2, f"for {counted(len(paths), 'path')} of structure")
    if any(is_description(path["description"].text) for path in paths):
        tally.earn(1, "for a described path")
    else:
        tally.miss(structure, "give a path a description that does not start with TODO")


def _ownership(ownership: Part) -> Tally:
    tally = Tally("ownership", 5)
    if ownership.node is None:
        tally.miss(ownership, "add a team, an escalation contact and maintainers")
        return tally
    for key, wanted in (("team", "a team"), ("escalation", "an escalation contact")):
        if ownership[key].text:
            tally.earn(2, f"for {wanted}")
        else:
            tally.miss(ownership, f"add {wanted}")
    if maintainers := ownership["maintainers"].items:
        tally.earn(1, f"for {counted(len(maintainers), 'maintainer')}")
    else:
        tally.steps.append("add a maintainer")
    return tally

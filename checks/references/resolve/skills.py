"""Checks `/name` invocations against the skills and commands that history shows removed."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import chain

from checks.clients.claude.listings.builtin import BUILT_IN_COMMANDS
from checks.core.errors import Unreadable
from checks.references.extract.wording import wording_of
from checks.references.model import Checked, Reference, is_under
from checks.references.proof import Removals
from checks.references.rules import STALE_SKILL
from checks.sources.history import UNCOMMITTED, Commit
from checks.sources.repository import Repository
from checks.sources.roles import is_foreign

_DEFINITION = re.compile(r"(?:^|/)(?:skills/(?:.+/)?([^/]+)/SKILL|commands/(.+))\.md$")
_SETTINGS = ".claude/settings.json"
_ENABLED_PLUGIN = re.compile(r'"([\w.-]+@[\w.-]+)"\s*:\s*true')
_PROGRAM_FILES = ("*.go", "*.java", "*.js", "*.py", "*.rb", "*.rs", "*.ts", "*.tsx")


def check_skills(
    repository: Repository, removals: Removals, names: Sequence[Reference], checked: Checked
) -> None:
    """Adds a finding for each `/name` whose definition history proves to be gone."""
    defined = _by_name(repository.listing.files) if names else {}
    missing = [call for call in names if _last_part(call.target) not in defined]
    checked.references += len(names) - len(missing)
    # A project that drops its own command of such a name still has the client's.
    missing = [call for call in missing if call.target[1:] not in BUILT_IN_COMMANDS]
    removed = _by_name(removals.paths.files) if missing else {}
    suspects = {
        call: paths
        for call in missing
        if (paths := [p for p in removed.get(_last_part(call.target), ()) if _fits(call, p)])
    }
    declared = _declared_names(repository, defined) if suspects else set()
    spoken = {name for name in {ref.target for ref in suspects} if _is_in_code(repository, name)}
    suspects = {
        call: paths
        for call, paths in suspects.items()
        if _last_part(call.target) not in declared and call.target not in spoken
    }
    proofs = removals.proofs(suspects)
    commits = {proof.removal.commit for proof in proofs.values()}
    handed_over = {commit for commit in commits if _enables_a_plugin(repository, removals, commit)}
    for call, proof in proofs.items():
        if proof.removal.commit in handed_over:
            checked.references += 1
            checked.add_unverified(call)
            continue
        wording = wording_of(call)
        is_described = wording.says_gone or (proof.is_reworded and wording.hints_gone)
        if not is_described and not wording.says_optional:
            checked.references += 1
            problem = "is no longer a skill or command"
            fix = _fix(call, proof.removal.moved_to)
            finding = call.finding(STALE_SKILL, problem, evidence=str(proof), fix=fix)
            checked.findings.append(finding.updated(target=call.target[1:]))


def _enables_a_plugin(repository: Repository, removals: Removals, commit: Commit) -> bool:
    """Whether a commit enables a plugin, whose commands may replace those that it removes."""
    before, after = (commit.before, _SETTINGS), (commit.name, _SETTINGS)
    texts = removals.history.texts({before, after}) if removals.history else {}
    if commit is UNCOMMITTED:
        with suppress(Unreadable):
            texts[after] = repository.text(_SETTINGS)
    old, new = (set(_ENABLED_PLUGIN.findall(texts.get(at, ""))) for at in (before, after))
    return bool(new - old)


def _fix(call: Reference, destination: str | None) -> str | None:
    namespace = call.target.removesuffix(_last_part(call.target))
    names = _by_name([destination]) if destination else {}
    return next((f"Write `{namespace}{name}` instead." for name in names), None)


def _last_part(name: str) -> str:
    return re.split(r"[/:]", name)[-1]


def _by_name(paths: Iterable[str]) -> dict[str, list[str]]:
    by_name = defaultdict(list)
    for path in paths:
        if path.endswith(".md") and (match := _DEFINITION.search(path)) and not is_foreign(path):
            by_name[_last_part(match[1] or match[2])].append(path)
    return by_name


def _fits(call: Reference, path: str) -> bool:
    """Whether a namespace, as in `/git:ship`, and the document's place suit a definition."""
    source = call.source
    home = re.sub(r"(?:^|/)\.\w+/.*", "", source.path if source.path[0] == "." else source.bases[0])
    if source.is_instructions and not is_under(path, home) and not path.startswith("."):
        return False
    namespace = call.target[1:].split(":")[:-1]
    is_ours = path.startswith(("skills/", "commands/")) or set(namespace) <= set(path.split("/"))
    return is_ours and "docs/" not in path


def _is_in_code(repository: Repository, name: str) -> bool:
    """Whether the project's own program has a command or route of this name."""
    if repository.git is None:
        return False
    options = ["-l", "-I", "-E", "--no-recurse-submodules", "-e", f"[\"'` ]{name}[\"'` ]"]
    if repository.listing.absent and not repository.git.is_partial:
        options.append("--cached")
    return bool(repository.git.run("grep", *options, "--", *_PROGRAM_FILES, accept=(0, 1)))


def _declared_names(repository: Repository, definitions: dict[str, list[str]]) -> set[str]:
    names = set()
    for path in chain.from_iterable(definitions.values()):
        with suppress(Unreadable):
            names.add(_last_part(repository.document(path).fields.get("name", "")))
    return names

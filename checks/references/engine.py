"""Checks the references of any list of documents."""

import re
from collections.abc import Iterator, Sequence

from checks.core.errors import Unreadable
from checks.core.report import NotMeasured, Unchecked, noting_gap
from checks.core.text import counted
from checks.references.documents import Documents
from checks.references.extract.markdown import markdown_references
from checks.references.model import Checked, Invocation, Mention, Reference
from checks.references.proof import Removals
from checks.references.resolve.commands import CommandCheck
from checks.references.resolve.links import LinkCheck
from checks.references.resolve.paths import PathCheck
from checks.references.resolve.scripts import Script, check_scripts, script_references
from checks.references.resolve.skills import check_skills
from checks.references.working_tree import WorkingTree
from checks.sources.repository import Repository

_YAML_KEY = re.compile(r"""\b(?:path|config|command)["']?[ \t]*:""")


def check_references(repository: Repository, documents: Sequence[str]) -> Checked:
    """Checks documents, given as paths from the root: Markdown, YAML, or the client's JSON."""
    checked = Checked()
    references: list[Reference] = []
    unread: list[NotMeasured] = []
    for done, path in enumerate(documents):
        repository.progress("Reading documents", done, len(documents))
        with noting_gap(unread, path):
            references += list(_references_in(repository, path))
    summary = f"{counted(len(unread), 'document')} could not be read."
    checked.not_measured += [Unchecked(**dict(at), summary=summary, blocks=False) for at in unread]
    if references:
        _check(repository, references, checked)
    return checked


def _references_in(repository: Repository, path: str) -> Iterator[Reference]:
    documents = repository.derived(Documents)
    source = documents.source(path)
    if repository.contains(path) and not repository.may_quote(path):
        raise Unreadable("it may hold secrets")
    if path.endswith(".json"):
        plugin = documents.layout.plugin_of(path)
        yield from script_references(source, repository.text(path), plugin)
    elif not path.endswith((".yaml", ".yml")):
        source.document = repository.document(path)
        yield from markdown_references(source, source.document)
    elif _YAML_KEY.search(text := repository.text(path)):
        from checks.references.extract.yaml import yaml_references  # Slow to import.

        yield from yaml_references(source, text)


def _check(repository: Repository, references: Sequence[Reference], checked: Checked) -> None:
    tree, removals = repository.derived(WorkingTree), repository.derived(Removals)
    plain = [ref for ref in references if type(ref) is Reference]
    paths = PathCheck(tree, removals, checked)
    paths.run([ref for ref in references if isinstance(ref, Mention)])
    links = (ref for ref in plain if ref.kind != "command")
    LinkCheck(repository, removals, checked).run(links, paths.is_made)
    calls = (ref for ref in references if isinstance(ref, Invocation))
    CommandCheck(repository, removals, checked).run(calls, paths.is_grounded)
    check_skills(repository, removals, [ref for ref in plain if ref.kind == "command"], checked)
    check_scripts(tree, removals, [ref for ref in references if isinstance(ref, Script)], checked)
    checked.not_measured = list(dict.fromkeys([*checked.not_measured, *removals.gaps]))
    for findings in (checked.findings, checked.unverified):
        distinct = {(f.path, f.line or 0, f.target or ""): f for f in findings}
        findings[:] = [distinct[place] for place in sorted(distinct)]

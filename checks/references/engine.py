"""Checks the references of any list of documents."""

import re
from collections.abc import Iterator, Sequence

from checks.core.errors import Unreadable
from checks.core.report import NotMeasured
from checks.references.commands import CommandCheck
from checks.references.documents import Documents
from checks.references.extraction import markdown_references
from checks.references.links import LinkCheck
from checks.references.model import Checked, Invocation, Mention, Reference
from checks.references.past import Past
from checks.references.paths import PathCheck
from checks.references.present import Present
from checks.references.scripts import Script, check_scripts, script_references
from checks.references.skills import check_skills
from checks.sources.repository import Repository

_YAML_KEY = re.compile(r"""\b(?:path|config|command)["']?[ \t]*:""")


def check_references(repository: Repository, documents: Sequence[str]) -> Checked:
    """Documents are paths from the root: Markdown, YAML, or JSON that configures the client."""
    checked = Checked()
    references: list[Reference] = []
    for done, path in enumerate(documents):
        repository.progress("Reading documents", done, len(documents))
        try:
            references += list(_references_in(repository, path))
        except Unreadable as error:
            checked.not_measured.append(NotMeasured(what=path, reason=str(error)))
    if references:
        _check(repository, references, checked)
    return checked


def _references_in(repository: Repository, path: str) -> Iterator[Reference]:
    documents = repository.derived(Documents)
    source = documents.source(path)
    if repository.contains(path) and not repository.may_quote(path):
        raise Unreadable("it may hold secrets")
    if path.endswith(".json"):
        yield from script_references(source, repository.text(path), documents.plugin_of(path))
    elif not path.endswith((".yaml", ".yml")):
        source.document = repository.document(path)
        yield from markdown_references(source, source.document)
    elif _YAML_KEY.search(text := repository.text(path)):
        from checks.references.values import yaml_references  # The YAML reader is slow to import.

        yield from yaml_references(source, text)


def _check(repository: Repository, references: Sequence[Reference], checked: Checked) -> None:
    present, past = repository.derived(Present), repository.derived(Past)
    plain = [found for found in references if type(found) is Reference]
    paths = PathCheck(present, past, checked)
    paths.run([found for found in references if isinstance(found, Mention)])
    links = (found for found in plain if found.kind != "command")
    LinkCheck(repository, past, checked).run(links, paths.is_made)
    calls = (found for found in references if isinstance(found, Invocation))
    CommandCheck(repository, past, checked).run(calls, paths.is_grounded)
    check_skills(repository, past, [found for found in plain if found.kind == "command"], checked)
    check_scripts(present, past, [at for at in references if isinstance(at, Script)], checked)
    checked.not_measured = list(dict.fromkeys([*checked.not_measured, *past.gaps]))
    for findings in (checked.findings, checked.unverified):
        distinct = {(found.path, found.line or 0, found.target or ""): found for found in findings}
        findings[:] = [distinct[place] for place in sorted(distinct)]

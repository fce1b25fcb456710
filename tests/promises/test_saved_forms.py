"""Every format we read gives the same result however an editor saved it."""

import pytest

from tests.promises.everything import AUDITS, FILES, build
from tests.support.project import Project

EMPTY_TREE = "4b825dc642cb6eb9a060e54bf8d69288fbee4904"
FORMS = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "no final newline": lambda text: text.rstrip("\n").encode(),
    "trailing spaces": lambda text: text.replace("\n", " \n").encode(),
}


def verdicts(project, audits=AUDITS):
    found = {}
    for name in audits:
        record = project.record(name)
        rows = [(row["rule"], row["path"], row["line"]) for row in record["findings"]]
        found[name] = (record["outcome"], rows, len(record["not_measured"]), record.get("score"))
        found[name] += (record.get("usage"), [item["loads"] for item in record.get("items", ())])
    return found


def save_again(project, form):
    paths = [project.root / name for name in FILES.keys() - {"docs/old.md", ".gitignore"}]
    for path in [*paths, *project.home.rglob("*.jsonl")]:
        path.write_bytes(form(path.read_text(encoding="utf-8")))


@pytest.fixture
def changed(project):
    """Every file differs from the base already, so that saving it again changes no scope."""
    build(project)
    project.git("branch", "-f", "main", project.git("commit-tree", EMPTY_TREE, "-m", "Empty"))
    project.git("merge", "-q", "--allow-unrelated-histories", "--no-edit", "main")
    return project


@pytest.mark.parametrize("form", FORMS)
def test_a_saved_form_changes_no_verdict(changed, form):
    clean = verdicts(changed)
    save_again(changed, FORMS[form])
    assert verdicts(changed) == clean


def test_a_folder_with_a_non_ascii_name_changes_no_verdict(project):
    other = build(Project(project.base, "año nuevo 日本").init())
    assert verdicts(other) == verdicts(build(project))


def test_utf_16_is_read_and_the_clients_misreading_is_a_finding(changed):
    audits = ("folders", "standards", "markdown", "score", "drift")
    clean = verdicts(changed, audits)
    save_again(changed, lambda text: text.encode("utf-16"))
    assert verdicts(changed, audits) == clean
    assert ("misread-encoding", "CLAUDE.md", 1) in verdicts(changed, ["cost"])["cost"][1]
    assert "UTF-16" in changed.cli("sessions").stdout

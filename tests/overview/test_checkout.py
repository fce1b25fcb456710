"""Reading the merge base: exact, harmless, and proof against what a commit can hold."""

import subprocess
from contextlib import contextmanager

from checks.overview.checkout import checked_out
from checks.sources.files import MAX_FILE_BYTES
from checks.sources.repository import Repository
from tests.support.project import Project


@contextmanager
def copy_of(project, commit):
    repository = project.open()
    with checked_out(repository, repository.git, commit) as checkout:
        yield checkout


def snapshot(directory):
    return {path: (path.lstat().st_mtime_ns, path.lstat().st_size) for path in directory.rglob("*")}


def store(project, kind, data):
    command = ["git", "hash-object", "-w", "--literally", "--stdin", "-t", kind]
    options = {"cwd": project.root, "env": project.variables, "input": data}
    return subprocess.check_output(command, **options).decode().strip()


def tree(project, *entries):
    rows = (f"{mode} {name}\0".encode() + bytes.fromhex(item) for mode, name, item in entries)
    return store(project, "tree", b"".join(rows))


def test_the_copy_has_the_files_and_history_and_the_original_is_untouched(project):
    first = project.commit({"gone.md": "old"})
    project.link("CLAUDE.md", "docs/año nuevo.md")
    base = project.commit({"docs/año nuevo.md": "one\r\n"})
    project.commit({"docs/año nuevo.md": "two"})
    before = snapshot(project.base)
    with copy_of(project, base) as checkout:
        copy = Repository(checkout.root, project.environment())
        assert (checkout.root / "CLAUDE.md").read_bytes() == b"one\r\n"
        assert copy.listing.files == ("CLAUDE.md", "docs/año nuevo.md", "gone.md")
        assert copy.git.text("log", "--format=%H").split() == [base, first]
    assert snapshot(project.base) == before
    assert not checkout.root.exists()


def test_no_filter_or_hook_runs(project):
    base = project.commit({".gitattributes": "*.md filter=spy eol=crlf\n", "a.md": "text\n"})
    spy = f"touch {project.base / 'ran'}"
    for scope in ("--local", "--global"):
        project.git("config", scope, "filter.spy.smudge", spy)
        project.git("config", scope, "core.hooksPath", project.home / "hooks")
    for hook in ("post-checkout", "post-index-change", "reference-transaction"):
        project.write_home({f"hooks/{hook}": f"#!/bin/sh\n{spy}\n"})
        (project.home / "hooks" / hook).chmod(0o755)
    with copy_of(project, base) as checkout:
        assert (checkout.root / "a.md").read_bytes() == b"text\n"
    assert not (project.base / "ran").exists()


def test_an_absent_blob_is_named_and_keeps_its_place(project):
    base = project.commit({"a.md": "lost", "b.md": "kept"})
    name = project.git("rev-parse", "HEAD:a.md")
    (project.root / ".git/objects" / name[:2] / name[2:]).unlink()
    with copy_of(project, base) as checkout:
        assert checkout.absent == {"a.md"}
        assert (checkout.root / "a.md").is_file()
        assert (checkout.root / "b.md").read_text() == "kept"


def test_a_huge_file_keeps_its_size_and_is_not_written_out(project):
    base = project.commit({"dump.sql": b"x" * (MAX_FILE_BYTES + 1)})
    with copy_of(project, base) as checkout:
        content = (checkout.root / "dump.sql").read_bytes()
        assert len(content) == MAX_FILE_BYTES + 1
        assert b"xxx" not in content
        assert not checkout.absent


def test_hostile_tree_entries_write_nothing_outside_the_copy(project):
    outside = project.base / "outside"
    outside.mkdir()
    blob = store(project, "blob", b"payload")
    inner = tree(project, ("100644", "config", blob))
    top = tree(
        project,
        ("40000", "..", inner),
        ("40000", ".git", inner),
        ("120000", "door", store(project, "blob", bytes(outside))),
        ("40000", "door", inner),
        ("100644", "n" * 300, blob),
        ("100644", "plain.md", blob),
        ("160000", "vendored", "1" * 40),
    )
    with copy_of(project, project.git("commit-tree", top, "-m", "Hostile")) as checkout:
        assert (checkout.root / "plain.md").read_text() == "payload"
        assert (checkout.root / "vendored").is_dir()
        assert "payload" not in (checkout.root / ".git/config").read_text()
        assert list(checkout.root.parent.iterdir()) == [checkout.root]
    assert not list(outside.iterdir())


def test_a_linked_worktree_of_a_shallow_clone_works(project):
    project.commit({"a.md": "one"})
    base = project.commit({"a.md": "two"})
    project.git("clone", "-q", "--depth=1", project.root.as_uri(), project.base / "shallow")
    Project(project.base, "shallow").git("worktree", "add", "-q", project.base / "linked")
    with copy_of(Project(project.base, "linked"), base) as checkout:
        assert (checkout.root / "a.md").read_text() == "two"
        assert Repository(checkout.root, project.environment()).git.is_shallow


def test_a_sha256_repository_works(folder):
    folder.git("init", "-q", "--object-format=sha256")
    with copy_of(folder, folder.commit({"a.md": "one"})) as checkout:
        assert (checkout.root / "a.md").read_text() == "one"

import os

import pytest

from checks.core.errors import Refusal, Unreadable
from checks.sources.files import decode, read_bytes
from checks.sources.git import GitError
from checks.sources.json import parse_json


def test_the_listing_follows_the_working_tree(project):
    project.link("link.md", "a.md")
    project.commit({"a.md": "", "gone.md": "", "docs/año nuevo.md": "", ".gitignore": "dist/\n"})
    project.write({"new.md": "", "dist/app.js": ""})
    (project.root / "gone.md").unlink()
    listing = project.open("docs").listing
    assert listing.files == (".gitignore", "a.md", "docs/año nuevo.md", "link.md", "new.md")
    assert (listing.deleted, listing.untracked) == ({"gone.md"}, {"new.md"})
    assert (listing.symlinks, listing.directories) == ({"link.md"}, {"docs"})


def test_outside_git_the_folder_is_walked(folder):
    folder.write({"a.md": "", ".gitignore": "dist/\n", "dist/b.md": "", ".hidden/c.md": ""})
    repository = folder.open()
    assert repository.listing.files == (".gitignore", ".hidden/c.md", "a.md")
    assert (repository.git, repository.git_problem) == (None, "not a git repository")


def test_a_damaged_repository_is_walked_and_says_why(project):
    project.commit({"a.md": ""})
    project.write({".git/index": "damaged"})
    repository = project.open()
    assert repository.listing.files == ("a.md",)
    assert "index" in repository.git_problem


def test_ignored_covers_absent_paths_and_survives_odd_ones(project):
    project.write({".gitignore": "dist/\n"}).link("link", "/")
    asked = ["dist/app.js", "dist/", "src/a.py", "../x", "/x", "link/x", ":(odd"]
    assert project.open().ignored(asked) == {"dist/app.js", "dist/"}


def test_a_missing_path_is_refused_by_name(folder):
    with pytest.raises(Refusal, match="nowhere: no such file"):
        folder.open("nowhere")


def test_a_link_out_of_the_repository_is_not_read(folder):
    folder.write_home({"secret.md": "private"}).link("a.md", folder.home / "secret.md")
    with pytest.raises(Unreadable, match="outside"):
        folder.open().text("a.md")
    assert folder.open().display(folder.home / "secret.md") == "~/secret.md"


def test_programs_in_the_git_configuration_never_run(project):
    project.commit({"a.md": "one\n", ".gitattributes": "*.md filter=a=b diff=shown\n"})
    witness = project.base / "ran"
    for key in ("core.fsmonitor", "filter.a=b.clean", "diff.shown.textconv", "diff.external"):
        project.git("config", key, f"touch {witness}; cat")
    project.write({"a.md": "two\n"})
    git = project.open().git
    assert git.text("status", "--porcelain") == " M a.md"
    assert "two" in git.text("blame", "--", "a.md")
    assert "+one" in git.text("log", "-p")
    assert not witness.exists()
    project.git("status")
    assert witness.exists()


def test_a_failing_git_command_gives_the_cause(project):
    with pytest.raises(GitError, match=r"git cat-file failed: .*nothing"):
        project.open().git.run("cat-file", "-p", "nothing")


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_not_read(folder):
    os.mkfifo(folder.root / "pipe")
    with pytest.raises(Unreadable, match="not a regular file"):
        read_bytes(folder.root / "pipe")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_text_reads_the_same_in_each_encoding(encoding):
    assert decode("año\r\nnuevo".encode(encoding)) == "año\nnuevo"


def test_a_json_error_has_its_line_and_quotes_nothing():
    with pytest.raises(Unreadable, match="line 2: invalid JSON") as caught:
        parse_json('{"token":\n hunter2}')
    assert "hunter2" not in str(caught.value)

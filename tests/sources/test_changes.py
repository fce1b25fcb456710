import os

import pytest

from checks.sources.changes import changed_since, merge_base
from tests.support.project import Project


def base_of(project, ref=None):
    return merge_base(project.open().git, ref)


def branch_off(project):
    first = project.commit({"a.md": "a\n"})
    project.git("switch", "-qc", "feature")
    project.commit({"b.md": "b\n"})
    return first


@pytest.mark.parametrize(
    "ref", ["refs/remotes/origin/main", "refs/remotes/origin/master", "refs/heads/master"]
)
def test_finds_the_default_branch_under_each_name(project, ref):
    first = branch_off(project)
    project.git("branch", "-D", "main")
    project.git("update-ref", ref, first)
    base = base_of(project)
    assert (base.commit, base.cause) == (first, None)
    assert ref.endswith(base.ref)


def test_the_remotes_own_default_comes_before_main(project):
    branch_off(project)
    second = project.git("rev-parse", "HEAD")
    project.git("update-ref", "refs/remotes/origin/trunk", second)
    project.git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/trunk")
    project.commit()
    assert (base_of(project).ref, base_of(project).commit) == ("origin/HEAD", second)


def test_the_callers_ref_comes_first(project):
    branch_off(project)
    second = project.git("rev-parse", "HEAD")
    project.commit()
    assert base_of(project, "HEAD~1").commit == second


@pytest.mark.parametrize("ref", ["nope", "--output=x", "main:a.md", "a\0b", "main..feature"])
def test_an_invalid_ref_is_never_replaced_by_the_default(project, ref):
    branch_off(project)
    assert (base_of(project, ref).commit, base_of(project, ref).cause) == (None, "invalid-ref")


def test_no_commits_gives_no_base(project):
    assert base_of(project).cause == "no-commits"


def test_no_default_branch_gives_no_base(project):
    branch_off(project)
    project.git("branch", "-m", "main", "trunk")
    assert base_of(project).cause == "no-default-branch"


def test_unrelated_history_gives_no_base(project):
    first = project.commit({"a.md": "a\n"})
    project.git("update-ref", "refs/remotes/origin/main", first)
    project.git("update-ref", "-d", "refs/heads/main")
    project.commit(message="Another start")
    assert (base_of(project).ref, base_of(project).cause) == ("origin/main", "unrelated")


@pytest.mark.parametrize("branches", ["--single-branch", "--no-single-branch"])
def test_a_shallow_clone_gives_no_base(project, branches):
    branch_off(project)
    project.git("switch", "-q", "main")
    clone = Project(project.base, "clone")
    clone.git("clone", "-q", "--depth=1", branches, "-b", "feature", project.root.as_uri(), ".")
    assert base_of(clone).cause == "shallow"


def test_only_changed_content_counts_and_the_index_is_left_alone(project):
    odd = 'say "a\\b"\n.md' if os.name == "posix" else "odd.md"
    project.link("link.md", "touched.md")
    names = ("touched.md", odd, "reverted.md", "edited.md", "moved.md", "a.txt")
    base = project.commit({name: f"{name}\n" for name in names})
    project.git("mv", "moved.md", "año.md")
    project.commit({"reverted.md": "other\n"})
    project.write({"reverted.md": "reverted.md\n", "edited.md": "new\n", "a.txt": "new\n"})
    for name in ("touched.md", odd, "link.md"):
        os.utime(project.root / name, (1, 1), follow_symlinks=False)
    index = (project.root / ".git/index").read_bytes()
    assert changed_since(project.open().git, base, "*.md") == {"edited.md", "moved.md", "año.md"}
    assert (project.root / ".git/index").read_bytes() == index

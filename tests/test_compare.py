"""`benchmarks.compare`, on a project whose every revision prints a record chosen by the test."""

import json

import pytest

from benchmarks.compare import main
from tests.support.project import CHECKOUT, Project


def finding(rule, line=1, **fields):
    usual = {"path": "a.md", "target": "x", "severity": "P2", "gates": False, "message": "Bad."}
    return usual | {"rule": rule, "line": line, "fingerprint": f"{rule}{line}"} | fields


def printing(*findings, code=0, not_measured=(), prelude=""):
    record = json.dumps({"findings": findings, "not_measured": not_measured})
    return {
        "checks/__init__.py": "",
        "mcp_server/__init__.py": "",
        "mcp_server/__main__.py": f"import os, sys\n{prelude}\nprint({record!r})\nsys.exit({code})",
    }


@pytest.fixture
def clone(project):
    clone = Project(project.base, "clones/one").init()
    clone.commit({"CLAUDE.md": "# One\n\nSee [it](gone.md).\n"})
    return clone


@pytest.fixture
def compare(project, clone, capsys):
    def run(*words, project=project.root):
        code = main([*map(str, words), str(clone.root.parent)], project)
        return code, [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]

    return run


def test_lists_what_came_went_and_changed(project, compare):
    kept = finding("kept")
    before = [kept, kept, finding("raised"), finding("rekeyed"), finding("moved")]
    after = [
        kept,
        finding("fresh", 7),
        finding("raised", gates=True, severity="P1"),
        finding("rekeyed", fingerprint="other"),
        finding("moved", 2, fingerprint="moved1"),
    ]
    old = project.commit(printing(*before, not_measured=[{"what": "a", "reason": "Big."}]))
    new = project.commit(printing(*after, code=2, not_measured=[{"what": "b", "reason": "Odd."}]))

    assert compare(old, new) == (
        1,
        [
            "one, check: 5 -> 5 findings",
            "exit 0 -> 2",
            "went kept a.md:1 (P2, advisory) Bad.",
            "came fresh a.md:7 (P2, advisory) Bad.",
            "changed raised a.md:1: gates False -> True, severity P2 -> P1",
            "changed rekeyed a.md:1: fingerprint",
            "changed moved a.md:2: line 1 -> 2",
            "went not measured: a: Big.",
            "came not measured: b: Odd.",
            "",
            "rule came went changed",
            "fresh 1 0 0",
            "kept 0 1 0",
            "moved 0 0 1",
            "raised 0 0 1",
            "rekeyed 0 0 1",
            "",
            "Differences: 8",
        ],
    )


def test_the_new_revision_is_the_working_tree_by_default(project, compare):
    project.commit(printing())
    project.write(printing(finding("fresh")))

    assert compare("HEAD", "HEAD")[0] == 0
    assert "fresh 1 0 0" in compare("HEAD")[1]


def test_two_crashes_do_not_count_as_agreement(project, compare):
    project.commit(printing(prelude="1 / 0"))
    code, lines = compare("HEAD")

    assert code == 1
    assert "crashed the new revision: ZeroDivisionError: division by zero" in lines


def test_a_run_sees_an_empty_home_and_records_no_history(project, compare, monkeypatch):
    monkeypatch.setenv("SECRET", "1")
    told = "sys.exit(str([os.listdir(os.environ['HOME']), os.getenv('SECRET'), *sys.argv[1:]]))"
    project.commit(printing(prelude=told))
    _, lines = compare("HEAD", "--command", "drift --check typos")

    assert lines[1].endswith("[[], None, 'drift', '--check', 'typos', '--json', '--no-history']")


def test_a_commit_is_cached_until_the_clone_moves(project, clone, compare):
    log = project.base / "runs"
    project.commit(printing(prelude=f"open({str(log)!r}, 'a').write('x')"))

    def runs_so_far():
        assert compare("HEAD", "--cache", project.base / "cache")[0] == 0
        return len(log.read_bytes())

    assert [runs_so_far(), runs_so_far()] == [2, 3]
    clone.commit()
    assert runs_so_far() == 5


def test_an_unknown_revision_is_refused(project, compare, capsys):
    project.commit(printing())
    with pytest.raises(SystemExit, match="2"):
        compare("nowhere")
    assert "nowhere" in capsys.readouterr().err


def test_reads_the_records_of_the_real_program(compare):
    code, lines = compare(".", "--command", "refs", project=CHECKOUT)

    assert (code, lines[0]) == (0, "one, refs: 1 -> 1 findings, the same, exit 2")

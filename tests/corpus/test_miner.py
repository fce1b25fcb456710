"""The miner, on small real histories."""

import json
import subprocess
import sys

import pytest

from benchmarks.corpus.miner import mine
from benchmarks.harness import CHECKOUT


def mined(project, **options):
    return [(at.kind, at.target, at.evidence) for at in mine(project.root, **options)]


def test_a_candidate_says_where_the_line_was_wrong_and_what_fixed_it(project):
    project.commit({"src/old.py": "", "AGENTS.md": "# Layout\n\nRoutes are in `src/old.py`.\n"})
    project.git("mv", "src/old.py", "src/new.py")
    wrong = project.commit()
    fixed = project.commit({"AGENTS.md": "# Layout\n\nRoutes are in `src/new.py`.\n"})
    [found] = mine(project.root)
    assert (found.commit, found.fixed_in, found.file, found.line) == (wrong, fixed, "AGENTS.md", 3)
    assert (found.kind, found.target, found.evidence) == ("path", "src/old.py", "gone")
    assert found.after == "Routes are in `src/new.py`."


CLAIMS = [
    ("link", "guide.md#set-up", "See [this](guide.md#set-up).", "guide.md", "# Set up"),
    ("command", "npm run e2e", "Run `npm run e2e`.", "package.json", '{"scripts": {"e2e": ""}}'),
    ("command", "make docs", "make docs  # builds them", "Makefile", "docs:"),
    ("subcommand", "--dry-run", "Pass --dry-run first.", "cli.go", 'Bool("dry-run")'),
    ("subcommand", "acme db reindex", "Run `acme db reindex`.", "cli.go", 'Use: "reindex"'),
    ("symbol", "TokenCache", "缓存由TokenCache负责。", "cache.rs", "struct TokenCache;"),
    ("symbol", "Store.open_all", "Call `Store.open_all` once.", "store.rb", "def open_all"),
    ("env", "APP_PORT", "Set APP_PORT.", "main.c", 'getenv("APP_PORT");'),
    ("dependency", "Express", "We serve with Express.", "package.json", '{"express": "^4.1"}'),
]


@pytest.mark.parametrize(("kind", "target", "line", "file", "source"), CLAIMS)
def test_a_line_deleted_after_its_subject_is_a_candidate(project, kind, target, line, file, source):
    project.commit({"CLAUDE.md": f"Rules\n{line}\n", file: source})
    project.commit({file: "nothing"})
    project.commit({"CLAUDE.md": "Rules\n"})
    assert mined(project) == [(kind, target, "gone")]


@pytest.mark.parametrize(("line", "file", "source"), [claim[2:] for claim in CLAIMS])
def test_a_line_deleted_with_its_subject_was_never_wrong(project, line, file, source):
    project.commit({"CLAUDE.md": f"Rules\n{line}\n", file: source})
    project.commit({"CLAUDE.md": "Rules\n", file: "nothing"})
    assert mined(project) == []


@pytest.mark.parametrize(
    ("file", "count"),
    [("web/AGENTS.md", 1), (".cursor/rules/a b.mdc", 1), ("规则/SKILL.md", 1), ("README.md", 0)],
)
def test_only_instruction_files_are_mined(project, file, count):
    project.commit({file: "Rules\nEdit `a.py`.\n", "a.py": ""})
    project.git("rm", "a.py")
    project.commit()
    project.commit({file: "Rules\n"})
    assert [found.file for found in mine(project.root)] == [file] * count


def test_a_moved_line_is_not_corrected_and_keeps_its_date(project):
    project.commit({"CLAUDE.md": "Rules\nEdit `a.py`.\n", "a.py": ""})
    project.git("rm", "a.py")
    project.commit()
    project.commit({"CLAUDE.md": "Rules\n", ".claude/rules/code.md": "Code\nEdit `a.py`.\n"})
    assert mined(project) == []
    project.commit({".claude/rules/code.md": "Code\n"})
    assert mined(project) == [("path", "a.py", "gone")]


def test_a_reworded_line_and_a_deleted_file_correct_nothing(project):
    project.commit({"CLAUDE.md": "Edit `a.py`.\n", "a.py": ""})
    project.git("rm", "a.py")
    project.commit()
    project.commit({"CLAUDE.md": "Start at a.py.\n"})
    project.git("rm", "CLAUDE.md")
    project.commit()
    assert mined(project) == []


def test_a_line_that_a_branch_broke_and_mended_is_no_candidate(project):
    project.commit({"CLAUDE.md": "Edit `a.py`.\n", "a.py": ""})
    project.git("switch", "-qc", "topic")
    project.git("mv", "a.py", "b.py")
    project.commit()
    project.commit({"CLAUDE.md": "Edit `b.py`.\n"})
    assert mined(project) == [("path", "a.py", "gone")]
    project.git("switch", "-q", "main")
    project.git("merge", "-q", "--no-ff", "topic", "-m", "Merge")
    assert mined(project) == []


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("Edit `lib/mian.py`.", "Edit `lib/main.py`.", [("path", "lib/mian.py", "replaced")]),
        ("Edit `lib/util.py`.", "Edit `lib/main.py`.", [("path", "lib/util.py", "swapped")]),
        ("Name it like `foo.py`.", "Name it like `bar.py`.", []),
        ("There are 12 tools.", "There are 14 tools.", [("count", "12", "value")]),
        ("We build on Go 1.24.", "We build on Go 1.25.", [("version", "1.24", "value")]),
        ("2. Then see step 4.", "3. Then see step 5.", []),
        ("Updated on 2025-01-02.", "Updated on 2025-03-04.", []),
    ],
)
def test_a_token_changed_while_the_code_stood_still(project, before, after, expected):
    project.commit({"CLAUDE.md": before, "lib/main.py": "", "lib/util.py": ""})
    project.commit({"CLAUDE.md": after})
    assert mined(project) == expected


def test_a_number_changed_with_the_code_needs_a_manifest_that_had_it_already(project):
    project.commit({"CLAUDE.md": "We have 2 tools.\nUse Go 1.24.\n", "go.mod": "go 1.25"})
    project.commit({"CLAUDE.md": "We have 3 tools.\nUse Go 1.25.\n", "third.go": ""})
    assert mined(project) == [("version", "1.24", "value")]


def test_the_command_samples_a_bare_clone_the_same_way_each_time(project):
    names = [f"part{number}.py" for number in range(8)]
    project.commit(dict.fromkeys(names, "") | {"CLAUDE.md": "\n".join(["Files", *names, ""])})
    project.git("rm", *names)
    project.commit()
    project.commit({"CLAUDE.md": "Files\n"})
    project.git("clone", "-q", "--bare", ".", project.base / "bare")
    command = [sys.executable, "-m", "benchmarks.corpus", "mine", project.base / "bare"]
    output = subprocess.check_output([*command, "--per-commit", "3"], cwd=CHECKOUT)
    everything = [found.target for found in mine(project.root)]
    assert sorted(everything) == names != everything
    assert [json.loads(line)["target"] for line in output.splitlines()] == everything[:3]

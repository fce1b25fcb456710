import codecs
import random

import pytest

from checks.drift.audit import audit_drift
from checks.drift.fixes import apply_fixes
from checks.drift.report import DriftOptions
from tests.support.drift import APACHE, MIT, config, skill

RENAME = config(renames=[{"old": "alpha", "new": "omega"}])


def fixed(project, files):
    """The files after `--fix`, having checked that its diff is exact and a second run idle."""
    project.commit(files)
    offered = project.record("drift")
    assert project.git("status", "--porcelain") == ""
    assert project.record("drift", "--fix")["findings"] == offered["findings"]
    after = {name: (project.root / name).read_bytes() for name in files}
    again = project.record("drift", "--fix")
    assert (again["diff"], again["fixed"]) == (None, [])
    if offered["diff"] and "\ufffd" not in offered["diff"]:
        (project.base / "fix.diff").write_bytes(offered["diff"].encode())
        project.git("apply", "--reverse", "--whitespace=nowarn", project.base / "fix.diff")
        assert project.git("status", "--porcelain") == ""
    return after


def test_every_kind_of_fix(project):
    project.commit(
        {"docs/old.md": "# Guide\n\n## Use\n", "docs/a.md": "[g](old.md#use) `docs/old.md`"}
    )
    project.git("mv", "docs/old.md", "docs/new name.md")
    settings = config(
        counts=[{"noun": "skills", "glob": "skills/*/SKILL.md"}],
        renames=[{"old": "alpha", "new": "omega"}],
        patterns=[
            {"regex": "teh", "suggest": "Likely 'the' — swapped."},
            {"regex": r"\b(\w+) \1\b", "replace": r"\1"},
        ],
        default_scope="user",
    )
    files = {
        "LICENSE": MIT,
        "README.md": "alpha has 12 skills in in teh alpha\n\nApache-2.0 — see LICENSE\n",
        "docs/a.md": "[g](old.md#use) `docs/old.md`",
        ".claude/agents/a b.md": "---\nname: a\n---\n",
        "skills/b/SKILL.md": "---\nmetadata:\n    version: 1\nname: b\n---\n",
    }
    after = fixed(project, settings | files | skill("a"))
    assert after["README.md"].decode() == "omega has 2 skills in the omega\n\nMIT — see LICENSE\n"
    assert after["docs/a.md"].startswith(b"[g](new%20name.md#use)")
    assert after[".claude/agents/a b.md"] == b"---\nname: a\nscope: user\n---\n"
    assert after["skills/a/SKILL.md"].endswith(b"things\nmetadata:\n  scope: user\n---\n")
    assert after["skills/b/SKILL.md"].startswith(b"---\nmetadata:\n    scope: user\n    version")


def test_a_moved_file_is_respelled_from_the_same_base(project):
    text = "[a](../src/app.py#L1) and [b](/src/app.py)\n\n`src/app.py`\n\n`app.py`\n"
    project.commit({"src/app.py": "print('hello')\n", "docs/AGENTS.md": text})
    project.git("mv", "src/app.py", "src/main.py")
    after = fixed(project, {"docs/AGENTS.md": text})
    assert after["docs/AGENTS.md"].decode() == text.replace("src/app", "src/main")


@pytest.mark.parametrize(
    "encode",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r\n", 1).encode("utf-8-sig"),
        lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
        lambda text: text.encode("utf-16"),
    ],
    ids=["crlf", "bom", "utf-16-be", "utf-16"],
)
def test_all_other_bytes_survive(project, encode):
    text = "alpha café \n\ncafé alpha\t\nno final newline alpha"
    project.commit(RENAME | {"año.md": encode(text)})
    project.cli("drift", "--fix")
    assert (project.root / "año.md").read_bytes() == encode(text.replace("alpha", "omega"))


@pytest.mark.parametrize("data", ["alpha café\n".encode("cp1252"), b"alpha\n\xc3\xa9 \xff\n"])
def test_a_file_that_is_not_utf_8_is_left_alone_and_named(project, data):
    record = project.commit(RENAME | {"a.md": data}) and project.record("drift", "--fix")
    assert (project.root / "a.md").read_bytes() == data
    assert [found["auto_fixable"] for found in record["findings"]] == [False]
    assert [gap["what"] for gap in record["not_measured"] if "UTF-8" in gap["reason"]] == ["a.md"]


def test_the_diff_is_exactly_the_fix(project):
    chance = random.Random(5)
    pieces = ["alpha", "alpha alpha-x", "beta", "", "é  ", "\t", "--- a"]
    files = {
        f"{number}.md": "".join(
            chance.choice(pieces) + chance.choice(["\n", "\r\n"])
            for _ in range(chance.randrange(20))
        )
        + chance.choice(pieces[:3])
        for number in range(25)
    }
    after = fixed(project, RENAME | files)
    for name, text in files.items():
        assert after[name].decode() == text.replace("alpha", "omega").replace("omega-x", "alpha-x")


UNSAFE = {
    "not Markdown": (RENAME, "a.sh", "alpha"),
    "placeholder": (config(renames=[{"old": "alpha", "new": "<org>"}]), "a.md", "alpha"),
    "absent file": (config(renames=[{"old": "a.txt", "new": "b.txt"}]), "a.md", "a.txt"),
    "renamed again": (
        config(renames=[{"old": "aa", "new": "bb"}, {"old": "bb", "new": "cc"}]),
        "a.md",
        "aa",
    ),
    "overlap": (
        config(renames=[{"old": "aa bb", "new": "x"}, {"old": "bb cc", "new": "y"}]),
        "a.md",
        "aa bb cc",
    ),
    "still a typo": (config(patterns=[{"regex": "oo", "replace": "o"}]), "a.md", "nooo"),
    "no default scope": (skill("a", "core"), ".claude/agents/a.md", "---\nname: a\n---\n"),
    "two licences": ({"LICENSE": MIT, "LICENSE-2": APACHE}, "README.md", "ISC — see LICENSE"),
    "claims disagree": (
        {"LICENSE": MIT, "AGENTS.md": "License: ISC"},
        "README.md",
        "ISC — see LICENSE",
    ),
}


@pytest.mark.parametrize(("setup", "path", "text"), UNSAFE.values(), ids=UNSAFE)
def test_doubtful_fixes_are_not_offered(project, setup, path, text):
    project.commit(setup | {path: text})
    record = project.record("drift", "--fix")
    assert path in [finding["path"] for finding in record["findings"]]
    assert (record["diff"], (project.root / path).read_text(encoding="utf-8")) == (None, text)


def test_a_new_name_that_contains_the_old_is_written_once(project):
    files = config(renames=[{"old": "deck", "new": "bridge deck"}]) | {"a.md": "deck\n"}
    assert fixed(project, files)["a.md"] == b"bridge deck\n"


def test_a_suppressed_line_is_not_fixed(project):
    text = "alpha <!-- ctxscope-ignore: renames -->\n"
    assert fixed(project, RENAME | {"a.md": text + "alpha\n"})["a.md"].decode() == text + "omega\n"


def test_a_file_that_changed_or_became_a_link_is_left_alone(project):
    project.commit(RENAME | {"a.md": "alpha\n", "docs/b.md": "alpha\n"})
    repository = project.open()
    report = audit_drift(repository, DriftOptions(checks=["renames"]))
    project.write({"a.md": "alpha\nmore\n"})
    (project.root / "docs").rename(project.base / "outside")
    project.link("docs", "../outside")
    report = apply_fixes(repository, report)
    assert (report.fixed, [gap.what for gap in report.not_measured]) == ([], ["a.md", "docs/b.md"])
    assert (project.root / "a.md").read_bytes() == b"alpha\nmore\n"
    assert (project.base / "outside/b.md").read_bytes() == b"alpha\n"


def test_a_fix_reaches_a_file_through_its_links_and_keeps_them(project):
    project.link("CLAUDE.md", "AGENTS.md").commit(RENAME | {"AGENTS.md": "alpha\n"})
    (project.base / "twin.md").hardlink_to(project.root / "AGENTS.md")
    assert project.record("drift", "--fix")["fixed"] == ["AGENTS.md"]
    assert (project.root / "CLAUDE.md").is_symlink()
    assert (project.base / "twin.md").read_bytes() == b"omega\n"

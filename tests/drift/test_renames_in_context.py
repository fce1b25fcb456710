"""An old name in a URL, or in a sentence about its renaming, is no plain use of it."""

import pytest

from tests.support.drift import config

BRANCH = config(renames=[{"old": "master", "new": "main"}])
REMOTE = "git@example.org:acme/tools.git"


def after_fixing(project, files):
    """The line and severity of each finding, and the text of a.md after `--fix`."""
    project.git("remote", "add", "origin", REMOTE)
    project.commit(files)
    findings = project.record("drift", "--fix")["findings"]
    text = (project.root / "a.md").read_text(encoding="utf-8")
    places = ((at, found) for found in findings for at in (found, *found.get("related", ())))
    return sorted((at["line"], found["severity"]) for at, found in places), text


def paragraphs(*texts):
    return "\n\n".join(texts) + "\n"


def test_other_projects_urls_and_sentences_about_the_rename_are_left_alone(project):
    text = paragraphs(
        "See https://example.org/other/lib/blob/master/a.md.",
        "See [master](https://example.org/acme/tools-extra/tree/master).",
        "See github.com/other/lib/tree/master and <https://example.org/a_(b)?ref=master>.",
        "uses: other/action@master",
        "We renamed master to main.",
        "The default branch changed from `master`\nto `main` in May.",
        "`master` → `main`",
        "`master` is now called `main`.",
        "The trunk (formerly master) is protected.",
        "The master branch was removed.",
        "Use main instead of master.",
    )
    assert after_fixing(project, BRANCH | {"a.md": text}) == ([], text)


def test_a_use_beside_them_is_still_fixed(project):
    text = paragraphs(
        "Push to {0}, as [the guide](https://example.org/other/master) says.",
        "We renamed master to main. Push to {0}.",
        "- We renamed it to main\n- Push to {0}",
        "Rename your branch before you merge into {0}.",
        "The file was removed from {0} in May.",
    )
    findings, fixed = after_fixing(project, BRANCH | {"a.md": text.format("master")})
    assert (findings, fixed) == ([(n, "P1") for n in (1, 3, 6, 8, 10)], text.format("main"))


def test_a_sentence_with_both_names_is_reported_but_not_edited(project):
    text = "CI runs on master and main.\n"
    assert after_fixing(project, BRANCH | {"a.md": text}) == ([(1, "P1")], text)


def test_a_url_of_this_project_is_advice_and_never_edited(project):
    text = paragraphs(
        "https://example.org/Acme/tools/blob/master/a.md",
        "http://localhost:8000/?branch=master",
        "Push to {}.",
    )
    findings, fixed = after_fixing(project, BRANCH | {"a.md": text.format("master")})
    assert (findings, fixed) == ([(1, "P2"), (3, "P2"), (5, "P1")], text.format("main"))


def test_the_merge_base_knows_the_projects_urls_too(project):
    after_fixing(project, BRANCH | {"a.md": "https://example.org/acme/tools/tree/master\n"})
    project.git("switch", "-q", "-c", "topic")
    project.commit({"b.txt": "Unrelated.\n"})
    findings = project.record("check", "--base", "main")["findings"]
    assert [found["new"] for found in findings if found["rule"] == "renames"] == [False]


@pytest.mark.parametrize(
    ("old", "new", "severity"), [("kit", "tools", "P2"), ("old.example.org", "example.org", "P1")]
)
def test_a_renamed_repository_or_host_is_reported_in_urls(project, old, new, severity):
    text = "https://old.example.org/acme/kit\n"
    files = config(renames=[{"old": old, "new": new}]) | {"a.md": text}
    assert after_fixing(project, files) == ([(1, severity)], text)


def test_a_typo_pattern_passes_over_urls(project):
    text = "{} page is https://example.org/?q=teh\n"
    files = config(patterns=[{"regex": r"\bteh\b", "replace": "the"}])
    files |= {"a.md": text.format("teh"), "a.yaml": "url: https://example.org/?q=teh\n"}
    assert after_fixing(project, files) == ([(1, "P3")], text.format("the"))


def test_a_moved_file_is_not_renamed_inside_a_url(project):
    text = "[Ours]({}), [theirs](https://example.org/view?file=docs/old.md)\n"
    project.commit({"docs/old.md": "Run the installer.\n", "a.md": text.format("docs/old.md")})
    project.git("mv", "docs/old.md", "docs/new.md")
    assert after_fixing(project, {})[1] == text.format("docs/new.md")

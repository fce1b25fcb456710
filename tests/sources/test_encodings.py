"""A file in another encoding is named, and nothing is said about the characters that it lost."""

import pytest

from tests.support.project import rules_of

GUIDE = {"docs/руководство.md": "# Установка\n", "docs/guide.md": "# Guide\n"}
GOOD = "См. [руководство](docs/руководство.md), [ещё](docs/guide.md).\n\n@docs/руководство.md\n"


def encoding_gaps(record):
    return [gap["what"] for gap in record["not_measured"] if "not UTF-8" in gap["reason"]]


@pytest.mark.parametrize("encoding", ["cp1251", "koi8-r", "gb18030", "shift_jis"])
@pytest.mark.parametrize("command", ["refs", "drift"])
def test_a_good_link_is_no_finding_and_the_encoding_is_named(project, encoding, command):
    project.commit(GUIDE | {"CLAUDE.md": GOOD.encode(encoding)})
    record = project.record(command)
    assert (record["findings"], encoding_gaps(record)) == ([], ["CLAUDE.md"])


def test_the_overview_passes_and_reports_that_the_client_misreads_the_file(project):
    project.commit(GUIDE | {"CLAUDE.md": GOOD.encode("cp1251")})
    result = project.cli("--json")
    assert (result.code, rules_of(result.record)) == (0, ["misread-encoding"])


def test_a_broken_link_that_lost_nothing_still_gates(project):
    project.commit({"CLAUDE.md": "См. [руководство](docs/gone.md).\n".encode("cp1251")})
    assert project.cli("refs").code == 2


def test_an_anchor_into_such_a_file_is_judged_only_if_it_is_ascii(project):
    links = "[a](guide.md#установка) [b](guide.md#gone)\n"
    project.commit({"CLAUDE.md": links, "guide.md": "# Установка\n".encode("cp1251")})
    record = project.record("refs")
    assert [finding["target"] for finding in record["findings"]] == ["guide.md#gone"]
    assert encoding_gaps(record) == ["guide.md"]


def test_the_rest_of_a_name_that_lost_letters_is_not_taken_for_a_removed_file(project):
    project.commit(
        {"a/notes.md": "", "a/моиnotes.md": "", "CLAUDE.md": "`моиnotes.md`\n".encode("cp1251")}
    )
    project.git("rm", "-q", "a/notes.md")
    assert project.record("refs")["findings"] == []


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_unicode_file_has_no_gap_even_with_a_replacement_character(project, encoding):
    project.commit(GUIDE | {"AGENTS.md": f"\ufffd [a](docs/нет.md) {GOOD}".encode(encoding)})
    record = project.record("refs")
    assert (rules_of(record), record["not_measured"]) == (["broken-link"], [])


def test_utf_32_is_named_as_unreadable(project):
    project.commit({"CLAUDE.md": "[a](gone.md)\n".encode("utf-32")})
    [gap] = project.record("refs")["not_measured"]
    assert (gap["what"], "neither UTF-8 nor UTF-16" in gap["reason"]) == ("CLAUDE.md", True)

"""The labelled rows keep their shape, their caps and their split. No clone is needed."""

import ast
import re
from collections import Counter

import pytest

from benchmarks.corpus.rows import (
    CATEGORIES,
    KINDS,
    PER_COMMIT,
    PER_REPOSITORY,
    READINGS,
    corrections,
    half_of,
    readings,
)
from benchmarks.harness import CHECKOUT


def test_every_row_names_a_line_of_a_commit_and_has_known_labels():
    for row in readings():
        assert re.fullmatch(r"[\w.-]+/[\w.-]+", row.repo), row
        assert re.fullmatch(r"[0-9a-f]{80}", row.commit + row.fixed_in), row
        assert row.commit != row.fixed_in, row
        assert row.line >= 1, row
        assert row.kind in KINDS, row
        assert row.evidence in ("gone", "replaced", "swapped", "value", "diff"), row
        assert row.category in CATEGORIES[row.verdict], row


def test_rows_hold_tokens_and_no_sentences():
    for row in readings():
        assert 1 <= len(row.target.split()) <= 3, row
        assert len(row.target) <= 120, row
        # Chinese and Japanese put no spaces between words, so the count above would miss them.
        assert sum(not character.isascii() for character in row.target) <= 12, row
        assert re.fullmatch(r"\S{1,150}", row.file), row
        assert re.fullmatch(r"[\w#+]{1,12} [a-z]{2}", f"{row.language} {row.written_in}"), row


def test_no_repository_commit_or_target_dominates():
    rows = readings()
    assert max(Counter(row.repo for row in rows).values()) <= PER_REPOSITORY
    assert max(Counter(row.fixed_in for row in rows).values()) <= PER_COMMIT
    assert len({(row.repo, row.target) for row in rows}) == len(rows)


def test_the_corpus_is_broad():
    rows = corrections()
    assert len({row.repo for row in rows}) >= 60
    assert len({row.repo for row in rows if row.half == "test"}) >= 30
    assert len({row.language for row in rows}) >= 12
    assert len({row.written_in for row in rows}) >= 3
    assert {row.kind for row in rows} == set(KINDS)


@pytest.mark.parametrize(
    ("repo", "half"), [("acme/a", "test"), ("ACME/a", "test"), ("acme/c", "tuning")]
)
def test_the_split_is_fixed_by_the_name(repo, half):
    assert half_of(repo) == half


def test_a_repository_that_the_rules_were_tuned_on_is_never_in_the_test_half():
    labels = (CHECKOUT / "benchmarks" / "labels.jsonl").read_text(encoding="utf-8")
    tuned_on = set(re.findall(r'"repo": "(.*?)"', labels))
    tuned_on |= {row.repo for row in readings() if row.evidence == "diff"}
    assert {half_of(repo) for repo in tuned_on} == {"tuning"}


def test_the_corpus_shares_no_code_with_the_engine():
    imported = set()
    for path in READINGS.parent.glob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                imported.update(alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                imported.add(node.module.partition(".")[0])
    assert imported & {"benchmarks", "checks", "mcp_server"} == {"benchmarks"}

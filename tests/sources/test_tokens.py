from importlib.util import find_spec

import pytest

from checks.core.errors import Refusal
from checks.sources.tokens import token_counter
from tests.support.project import CHECKOUT

SENTENCE = "Run the linter before every commit."
needs_ctok = pytest.mark.skipif(not find_spec("ctok"), reason="ctok needs Python 3.12")


@needs_ctok
@pytest.mark.parametrize(("vocabulary", "tokens"), [("legacy", 8), ("current", 10)])
def test_ctok_counts_by_family(vocabulary, tokens):
    assert token_counter("auto", vocabulary).count(SENTENCE) == tokens


def test_the_estimate_is_near_and_names_its_family():
    current, legacy = token_counter("estimate"), token_counter("estimate", "legacy")
    assert current.count(SENTENCE) == 10
    assert legacy.count(SENTENCE) in (7, 8)
    assert "estimated for Claude 4.7" in current.description
    assert "4.6" in legacy.description


@needs_ctok
def test_the_estimate_follows_ctok_on_our_own_manual():
    text = "".join(page.read_text(encoding="utf-8") for page in (CHECKOUT / "docs").glob("*.md"))
    counter = token_counter("ctok")
    assert counter.estimate(text[:50_000]) == pytest.approx(counter.count(text[:50_000]), rel=0.08)


@pytest.mark.skipif(bool(find_spec("ctok")), reason="ctok is installed")
def test_asking_for_an_absent_ctok_is_refused():
    with pytest.raises(Refusal, match="not installed"):
        token_counter("ctok")
    assert token_counter("auto").name == "estimate"


@pytest.mark.parametrize("piece", ["-", "\n", ".", "th", "\ud83d", "é", "漢"])
def test_a_longer_run_always_costs_more(piece):
    counter = token_counter("estimate")
    assert counter.count("") == 0 < counter.count(piece * 100) < counter.count(piece * 1_000)

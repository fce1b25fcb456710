import random
import re

import pytest

from checks.drift.patterns import PatternRunner


@pytest.mark.parametrize(
    "source",
    [r"^a", r"b$", r"\b(\w+)\s+\1\b", r"\Aa", r"a\Z", r"a(?!\s)", r"(?<!\s)b", r"a\s*+$", r"a[^b]"],
)
def test_candidate_lines_include_every_line_that_matches_alone(source):
    chance, pattern = random.Random(7), PatternRunner().compile(source)
    for _ in range(200):
        text = "".join(chance.choices("aab  \n", k=30))
        expected = {n for n, line in enumerate(text.split("\n"), 1) if re.search(source, line)}
        assert expected <= set(pattern.candidate_lines(text, "a.md")), text

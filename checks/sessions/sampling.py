"""Estimates the tokens of a history, which can be far more text than is worth reading."""

from collections.abc import Hashable
from dataclasses import dataclass

from checks.sources.tokens import TokenCounter

_THOROUGH_CHARS = 4_000_000
"""Every text is measured until this much has been."""
_THOROUGH_SAMPLE_CHARS = 64_000
_QUICK_SAMPLE_CHARS = 1_600
_MEASURE_EVERY = 32
_SLICES = 8


@dataclass(slots=True)
class _Density:
    texts: int = 0
    chars: int = 0
    tokens: int = 0


class Sampler:
    """Estimates tokens. After a budget of text, it measures only some texts of each source.

    The others are taken to have as many tokens per character as those.
    """

    def __init__(self, counter: TokenCounter) -> None:
        self._counter = counter
        self._budget = _THOROUGH_CHARS
        self._densities: dict[tuple[Hashable, bool], _Density] = {}

    def tokens(self, text: str, source: Hashable) -> int:
        if not text:
            return 0
        key = (source, text.isascii())
        density = self._densities.get(key) or self._densities.setdefault(key, _Density())
        density.texts += 1
        if self._budget <= 0 and density.texts % _MEASURE_EVERY and density.chars:
            return round(len(text) * density.tokens / density.chars) or 1
        sample = _sample(text, _THOROUGH_SAMPLE_CHARS if self._budget > 0 else _QUICK_SAMPLE_CHARS)
        self._budget -= len(sample)
        tokens = round(self._counter.estimate(sample) * len(text) / len(sample))
        density.chars += len(text)
        density.tokens += tokens
        return tokens


def _sample(text: str, size: int) -> str:
    if len(text) <= size:
        return text
    step, width = len(text) // _SLICES, size // _SLICES
    starts = range((step - width) // 2, step * _SLICES, step)
    return "".join([text[start : start + width] for start in starts])

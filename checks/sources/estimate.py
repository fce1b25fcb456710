"""A fast estimate of Claude's token counts: a weighted count of kinds of byte and their runs.

`benchmarks/fit_estimate.py` fits the weights to ctok and reports the held-out error.
"""

import math
import string

_CLASSES = {
    "a": string.ascii_lowercase.encode(),
    "A": string.ascii_uppercase.encode(),
    "0": string.digits.encode(),
    " ": b" \t",
    "n": b"\n",
    "-": b"-=_*#~",  # Punctuation that comes in long runs, which share a token.
    "+": b"\r" + bytes(range(0x80, 0xC0)),  # Free. UTF-8 is counted by its leading bytes:
    "L": bytes(range(0xC0, 0xCE)),  # accented Latin
    "R": bytes(range(0xD0, 0xD4)),  # Cyrillic
    "I": b"\xce\xcf" + bytes(range(0xD4, 0xE2)),  # Greek, Arabic, Indic and others
    "S": b"\xe2\xef",  # symbols and full-width punctuation
    "H": bytes(range(0xE3, 0xEA)),  # kana and Han
    "K": bytes(range(0xEA, 0xEF)),  # Hangul
    "E": bytes(range(0xF0, 0x100)),  # emoji
}
_TO_CLASS = bytes(
    ord(next((name for name, members in _CLASSES.items() if byte in members), "."))
    for byte in range(256)
)

# A run of classes, then its tokens in the current and in the legacy vocabulary.
_WEIGHTS: tuple[tuple[bytes, float, float], ...] = (
    (b"a", 0.351, 0.153),
    (b"A", 0.926, 0.329),
    (b"0", 0.816, 0.954),
    (b"n", 1.207, 1.556),
    (b"-", 0.945, 0.653),
    (b".", 0.687, 1.021),
    (b"L", 2.513, 2.160),
    (b"R", 0.441, 0.440),
    (b"I", 0.742, 0.743),
    (b"S", 1.044, 0.918),
    (b"H", 1.148, 1.176),
    (b"K", 1.468, 1.435),
    (b"E", 3.825, 4.640),
    (b" a", 0.303, 0.662),
    (b"aA", 0.682, 0.833),
    (b"-a", 0.671, 0.915),
    (b".a", 0.647, 0.797),
    (b"0 ", 2.649, 0.967),
    (b". ", 0.750, 0.068),
    (b"..", -0.323, -1.134),
    (b"nn", -1.923, -2.323),
    (b"n ", 0.502, 0.296),
    (b"----", -3.091, -2.412),
    (b"aaaaa", -0.713, -0.443),
    (b"th", -0.599, -0.575),
)
_MOST_BYTES_PER_TOKEN = 64
"""A floor, since some weights are negative and degenerate text could sum to nothing."""
_ENGLISH = b"th"
"""Sought in the text itself: English takes fewer tokens than other languages in its alphabet."""


def run_counts(data: bytes) -> dict[bytes, int]:
    classes = data.translate(_TO_CLASS)
    return {run: (data if run == _ENGLISH else classes).count(run) for run, _, _ in _WEIGHTS}


def estimate_tokens(data: bytes, *, legacy: bool = False) -> int:
    counts = run_counts(data)
    total = sum(counts[run] * (old if legacy else new) for run, new, old in _WEIGHTS)
    return max(round(total), math.ceil(len(data) / _MOST_BYTES_PER_TOKEN))

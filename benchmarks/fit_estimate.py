"""Fits the token estimate to ctok, and reports its error on repositories left out of the fit.

    python -m benchmarks.fit_estimate --fit CLONE... --test CLONE...

Needs Python 3.12, ctok and numpy. Without --fit it tests the committed weights. With it, it
prints the table for `checks/sources/estimate.py`.
"""

import argparse
import random
import subprocess
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from checks.sources.estimate import run_counts
from checks.sources.tokens import token_counter

MARKDOWN = (".md",)
CODE = (".js", ".json", ".lock", ".py", ".rs", ".sh", ".toml", ".ts", ".tsx", ".yaml", ".yml")
VOCABULARIES = ("current", "legacy")
SHORTEST, LONGEST = 200, 20_000


def sample(clones: list[Path], endings: tuple[str, ...], per_clone: int) -> Iterator[str]:
    for clone in clones:
        listed = subprocess.check_output(["git", "-C", clone, "ls-files", "-z"], text=True)
        paths = [clone / name for name in listed.split("\0") if name.endswith(endings)]
        usable = [path for path in paths if path.is_file() and path.stat().st_size >= SHORTEST]
        for path in random.Random(0).sample(usable, min(per_clone, len(usable))):
            yield path.read_text(encoding="utf-8", errors="replace")[:LONGEST]


def fit(texts: list[str], vocabulary: str) -> np.ndarray:
    """Least squares on the relative error, so that short files count as much as long ones."""
    exact = token_counter("ctok", vocabulary)
    rows = [np.array([*run_counts(t.encode()).values()]) / exact.count(t) for t in texts]
    return np.linalg.lstsq(np.array(rows), np.ones(len(rows)), rcond=None)[0]


def print_weights(clones: list[Path]) -> None:
    texts = [*sample(clones, MARKDOWN, 80), *sample(clones, CODE, 25)]
    columns = [fit(texts, vocabulary) for vocabulary in VOCABULARIES]
    for run, current, legacy in zip(run_counts(b""), *columns, strict=True):
        print(f'    (b"{run.decode()}", {current:.3f}, {legacy:.3f}),')


def print_errors(clones: list[Path]) -> None:
    for kind, endings in (("Markdown", MARKDOWN), ("code", CODE)):
        texts = list(sample(clones, endings, 60))
        for vocabulary in VOCABULARIES:
            exact = token_counter("ctok", vocabulary)
            errors = [abs(exact.estimate(text) / exact.count(text) - 1) for text in texts]
            median, high = np.percentile(errors, [50, 90])
            print(f"{kind}, {vocabulary}: {len(texts)} files, median {median:.1%}, p90 {high:.1%}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fit", nargs="+", type=Path, metavar="CLONE")
    parser.add_argument("--test", nargs="+", type=Path, metavar="CLONE")
    arguments = parser.parse_args()
    if arguments.fit:
        print_weights(arguments.fit)
    if arguments.test:
        print_errors(arguments.test)

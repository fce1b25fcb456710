"""However the gate is run, what has no bearing on the repository has none on the verdict.

Each seed deals the changes out among the ways. Six seeds pair each change with each way.
"""

import os
from random import Random

import pytest

from tests.promises.same_verdict import CHANGES, Run, build, copied

SEEDS = range(int(os.environ.get("CTXSCOPE_TEST_SEEDS", "1")))
WAYS = {
    "plain": ("--no-baseline",),
    "repo-only": ("--no-baseline", "--repo-only"),
    "base": ("--no-baseline", "--base", "main"),
    "only-new": ("--no-baseline", "--base", "main", "--only-new"),
    "baseline": (),
    "baseline and base": ("--base", "main"),
}
BLAMES_OLD_FAULTS = ("plain", "repo-only", "base")
FORMATS = ("text", "markdown", "sarif", "github", "html")


def deals():
    for seed in SEEDS:
        names = Random(seed // len(WAYS)).sample(sorted(CHANGES), len(CHANGES))
        for turn, way in enumerate(WAYS, seed):
            yield pytest.param(seed, way, names[turn % len(WAYS) :: len(WAYS)], id=f"{seed}-{way}")


def verdict(run, way):
    command = run.project.cli if run.in_process else run.project.spawn
    result = command("check", *run.arguments, *WAYS[way], "--json", **run.variables)
    record = result.record
    gating = sorted((f["path"], f["rule"], f["target"]) for f in record["findings"] if f["gates"])
    budget, baseline, change = (record.get(key) or {} for key in ("budget", "baseline", "change"))
    mended = baseline.get("fixed"), change.get("fixed_findings")
    return result.code, gating, budget.get("tokens"), mended


@pytest.mark.parametrize(("seed", "way", "changes"), list(deals()))
def test_a_change_to_the_surroundings_leaves_the_verdict(project, seed, way, changes):
    random = Random(f"{seed} {way}")
    old, new = build(project, random)
    expected = code, gating, _, _ = verdict(Run(project), way)

    blamed = old + new if way in BLAMES_OLD_FAULTS else new
    assert (code, len(gating)) == (2 if blamed else 0, len(blamed))
    assert all(any(name in target for *_, target in gating) for name in blamed)
    assert project.cli(*WAYS[way], "--format", random.choice(FORMATS)).code == code

    differing = {}
    for name in changes:
        run = Run(copied(project, project.base / name))
        CHANGES[name](run)
        if (found := verdict(run, way)) != expected:
            differing[name] = found
    assert not differing, f"expected {expected}"

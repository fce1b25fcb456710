"""Parity with ktext: `cases/expected.json` holds what its scorer gave for each file."""

import json
from pathlib import Path

import pytest

CASES = Path(__file__).with_name("cases")
EXPECTED = json.loads((CASES / "expected.json").read_text(encoding="utf-8"))["cases"]

SAVED_AS = {
    "lf": str.encode,
    "windows": lambda text: ("\ufeff" + text.replace("\n", "\r\n")).encode(),
    "padded": lambda text: text.replace("\n", "  \n").rstrip("\n").encode(),
    "utf-16": lambda text: text.encode("utf-16"),
}


def summary(record):
    if not record["valid"]:
        return {"valid": False, "error_paths": sorted(error["path"] for error in record["errors"])}
    return {
        "valid": True,
        "score": record["score"],
        "pass": record["pass"],
        "sections": {
            section["name"]: {"score": section["score"], "status": section["status"]}
            for section in record["sections"]
        },
        "fix_targets": [fix.partition(":")[0] for fix in record["fixes"]],
    }


def test_every_file_has_an_expectation():
    assert {path.name for path in CASES.glob("*.yaml")} == set(EXPECTED)


@pytest.mark.parametrize("name", EXPECTED)
def test_verdict_scores_and_fix_targets(folder, name):
    text = (CASES / name).read_text(encoding="utf-8")
    for form, encode in SAVED_AS.items():
        result = folder.write({"CONTEXT.yaml": encode(text)}).cli("score", "--json")
        assert summary(result.record) == EXPECTED[name], form
        assert result.code == (0 if EXPECTED[name].get("pass") else 2)


@pytest.mark.parametrize("name", [name for name in EXPECTED if EXPECTED[name]["valid"]])
def test_next_steps_cover_every_loss_largest_first(folder, name):
    record = folder.record("score", CASES / name)
    losses = [(s["name"], s["max"] - s["score"]) for s in record["sections"]]
    ranked = sorted((loss for loss in losses if loss[1]), key=lambda loss: -loss[1])
    assert [(s["section"], s["points_available"]) for s in record["next_steps"]] == ranked
    assert all(len(step["advice"].split()) > 2 for step in record["next_steps"])
    for section in record["sections"]:
        assert sum(int(detail.split()[0]) for detail in section["details"]) == section["score"]
    assert record["fixes"] == [fix for section in record["sections"] for fix in section["fixes"]]

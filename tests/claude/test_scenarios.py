"""The model against what the real client was seen to load, and against the client itself."""

import pytest

from tests.rig.layouts import random_layout
from tests.rig.recheck import compare
from tests.rig.replay import SCENARIOS, build, differences, predict


@pytest.mark.parametrize("scenario", SCENARIOS, ids=lambda scenario: scenario["name"])
def test_a_recorded_layout_loads_as_it_did_in_the_client(scenario, tmp_path):
    build(scenario, tmp_path.resolve())
    session, observed = predict(scenario, tmp_path.resolve()), scenario["observed"]

    def ordered(names):
        return [name for name in names if name not in session.unordered]

    assert sorted(session.at_start) == sorted(observed["at_start"])
    assert ordered(session.at_start) == ordered(observed["at_start"])
    turns = observed.get("after_each_turn", [])
    assert list(map(sorted, session.after_each_turn)) == list(map(sorted, turns))
    assert session.text == observed.get("text", session.text)
    assert sorted(session.skills + session.agents) == observed.get("listing", [])


def test_the_comparison_notices_each_kind_of_difference(tmp_path):
    layout = next(scenario for scenario in SCENARIOS if scenario["name"] == "every-location")
    build(layout, tmp_path.resolve())
    model, client = (predict(layout, tmp_path.resolve()) for _ in range(2))
    assert differences(client, model) == []
    client.at_start.reverse()
    client.skills.append("- extra")
    client.text["CLAUDE.md"] += "!"
    assert [line.partition(":")[0] for line in differences(client, model)] == [
        "at start",
        "skills",
        "text of CLAUDE.md",
    ]


@pytest.mark.parametrize("seed", [0, 5, 12])
def test_a_random_layout_loads_as_in_the_real_client(seed, tmp_path, claude):
    found, compared = compare(random_layout(seed), tmp_path.resolve(), claude)
    assert found == []
    assert compared > 20

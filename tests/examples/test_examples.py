"""Each rule's examples are run as `explain` shows them."""

import pytest

from tests.examples.example import rule_ids, shown
from tests.examples.table import EXAMPLES
from tests.support.project import Project, rules_of


def reported(base, example, text):
    project = example.build(Project(base).init(), text)
    record = project.record(*example.command)
    assert record["outcome"] != "refused", record["reason"]
    return set(rules_of(record))


def test_every_rule_has_an_entry_in_the_table():
    assert set(EXAMPLES) == set(rule_ids())


@pytest.mark.parametrize("rule", rule_ids())
def test_the_bad_example_is_reported_and_the_good_one_is_not(folder, rule):
    bad, good = shown(folder, rule)
    assert bad and good, "a rule needs both examples"
    before = reported(folder.base / "bad", EXAMPLES[rule], bad)
    after = reported(folder.base / "good", EXAMPLES[rule], good)
    assert rule in before
    assert rule not in after
    assert after <= {*before, *EXAMPLES[rule].reveals}, (
        "the good example trades one finding for another"
    )

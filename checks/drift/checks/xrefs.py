"""References to files that are gone, in all Markdown and in YAML."""

from checks.drift.checkout import Checkout
from checks.drift.outcomes import NotApplicable, Outcomes


def check(checkout: Checkout) -> Outcomes:
    raise NotApplicable("this version cannot check references")

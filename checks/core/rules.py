"""A rule: one kind of fault, named for the problem and documented where it is declared."""

from dataclasses import dataclass
from inspect import cleandoc
from typing import Literal

Severity = Literal["P0", "P1", "P2", "P3"]
Confidence = Literal["high", "medium", "low"]
"""How sure a finding is: shown by the files, a heuristic's guess, or only a lead."""


@dataclass(frozen=True, kw_only=True)
class Rule:
    """The one source of `explain`, the rule reference and SARIF help."""

    id: str
    severity: Severity
    gates: bool = False
    """Whether its findings gate by default, which they do only at P0 and P1."""
    confidence: Confidence = "high"
    personal: bool = False
    """Whether it describes one user's machine and not the repository. Then it can never gate."""
    summary: str
    """What the rule finds, in one sentence."""
    why: str
    """Why that matters, and what the rule leaves alone."""
    fix: str
    bad: str = ""
    good: str = ""

    @property
    def usually_gates(self) -> bool:
        return self.gates and self.severity <= "P1"

    @property
    def documentation(self) -> str:
        """The rule's page as Markdown, without a heading."""
        parts = [self.summary, cleandoc(self.why), f"Fix: {cleandoc(self.fix)}"]
        for label, example in (("Reported:", self.bad), ("Better:", self.good)):
            if example:
                fence = "````" if "```" in example else "```"
                parts += [label, f"{fence}text\n{cleandoc(example)}\n{fence}"]
        return "\n\n".join(parts)

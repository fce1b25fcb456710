"""The rules of `score`."""

from checks.core.rules import Rule

INVALID = Rule(
    id="invalid-context-yaml",
    severity="P1",
    gates=True,
    summary="CONTEXT.yaml is not valid YAML, or does not follow the ktext 1.0.0 schema.",
    why="""Tools that read the file reject all of it, and it gets no score. Nothing is coerced: an
        unquoted number or full date is not a string, and a key without a value is not a list.""",
    fix="Correct the line that the finding names.",
    bad="""
        decisions:
          - title: Storage
            rationale: One file is easy to back up
            date: 2024-07-09
    """,
    good="""
        decisions:
          - title: Storage
            rationale: One file is easy to back up
            date: "2024-07-09"
    """,
)
FOREIGN = Rule(
    id="foreign-context-yaml",
    severity="P1",
    gates=True,
    summary="The file is called CONTEXT.yaml, but is in another tool's format.",
    why="""Several tools use the name, and only ktext's format can be scored. `ctxscope check`
        leaves such a file alone.""",
    fix="Leave the file to the tool that owns it, and do not run `score` on it.",
    bad="""context:
          - content: Prefer table-driven tests""",
    good="""ktext: "1.0.0"
        identity: {name: tidepool, url: "https://example.com/tidepool"}""",
)
LOW_SCORE = Rule(
    id="low-context-score",
    severity="P1",
    gates=True,
    summary="CONTEXT.yaml scores below the threshold.",
    why="""The score measures how complete the file is and how its entries are worded. It says
        nothing about how well an agent will work with it.""",
    fix="Take the next steps in order: the first has the most points to gain.",
    bad="constraints: []\nconventions: []",
    good="""
        constraints:
          - content: Never round water levels before storage
            why: Rounded levels have stranded boats
        conventions:
          - rule: Use metres for every height
            why: The gauges report metres
    """,
)
INCOMPLETE = Rule(
    id="incomplete-context-yaml",
    severity="P3",
    summary="A section, a field or an entry's wording falls short of what the score asks for.",
    why="""An entry counts in full from three words on. A constraint also needs a directive such as
        "never", and a convention a verb such as "use".""",
    fix="Add or reword what the finding names.",
    bad="- content: Water levels",
    good="- content: Never round water levels before storage",
)
HOLLOW_POINTS = Rule(
    id="hollow-points",
    severity="P2",
    summary="Points in CONTEXT.yaml come from filler, duplicates, blank values or malformed URLs.",
    why="""The arithmetic counts entries and words, so a file that says nothing can reach 100. The
        points stay, so that the score equals ktext's, but they tell a reader nothing.""",
    fix="Write the real thing, or remove the entry.",
    bad="why: TODO",
    good="why: Rounded levels have stranded boats",
)
QUIRK = Rule(
    id="score-quirk",
    severity="P3",
    summary="The scoring's word matching or arithmetic treats an entry in a surprising way.",
    why="""Keywords are exact English words and sums are rounded once, as in ktext. So "requires"
        misses where "require" hits, and "latest" counts as a test command.""",
    fix="Reword the entry if the point matters to you. The text may be fine as it is.",
    bad="- content: Every release requires a changelog entry",
    good="- content: Every release must have a changelog entry",
)
IMPOSSIBLE_DATE = Rule(
    id="impossible-decision-date",
    severity="P2",
    summary="A decision in CONTEXT.yaml has a date that is on no calendar.",
    why="The schema checks only the digits' shape, so the file stays valid and earns the extra.",
    fix="Correct the date.",
    bad='date: "2026-02-30"',
    good='date: "2026-02-28"',
)
CUT_VALUE = Rule(
    id="cut-context-value",
    severity="P2",
    summary="An unquoted value in CONTEXT.yaml ends early, because ` #` starts a comment.",
    why="""Readers of the file never see the rest of the line. A `#` with a space after it is taken
        for a comment that was meant.""",
    fix="Put the value in quotes.",
    bad="why: Closes ticket #4 safely",
    good='why: "Closes ticket #4 safely"',
)

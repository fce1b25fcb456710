"""The rules of the standards audit and the Markdown audit."""

from checks.core.rules import Rule

_REWORD = "Reword the sentence. To quote the term itself, put it in a code span."

BANNED_CHARACTER = Rule(
    id="banned-character",
    severity="P1",
    gates=True,
    summary="Prose holds a character that a standard bans.",
    why="""
        A standard bans a character by naming it in a code span, in a `- Do not use` bullet under
        `## Punctuation`. Frontmatter, code, link destinations, URLs, HTML markup and entities are
        not prose, and are left alone.
    """,
    fix=_REWORD,
    bad="Run the tests; then commit.",
    good="Run the tests. Then commit.",
)
BANNED_WORD = Rule(
    id="banned-word",
    severity="P1",
    gates=True,
    summary="Prose holds a word that a standard bans.",
    why="""
        A standard bans a word by naming it in a code span, in a `- Do not use` bullet under
        `## Language`. Case does not matter. A word joined to a letter, digit, underscore or hyphen
        is another word, so `just-in-time` passes.
    """,
    fix=_REWORD,
    bad="Simply run the installer.",
    good="Run the installer.",
)
BANNED_SPELLING = Rule(
    id="banned-spelling",
    severity="P1",
    gates=True,
    summary="Prose holds a spelling that a standard bans.",
    why="""
        A `- Use American English spelling` bullet lists pairs of suffixes and example words. Only
        the other spelling of each example is banned, as a whole word, so `promise` and `hour` pass.
        A hyphen ends a word here.
    """,
    fix="Spell the word as the standard's example does.",
    bad="The rows are colour-coded.",
    good="The rows are color-coded.",
)
UNSCOPED_STANDARD = Rule(
    id="unscoped-standard",
    severity="P1",
    gates=True,
    summary="A standard does not say which files it governs.",
    why="""
        The first sentence under `## Scope` decides where a standard applies. With no path in it,
        the standard applies nowhere, and every file passes it unread.
    """,
    fix="""
        Name the paths in code spans in that sentence, or call it an attribute standard to apply it
        to every file.
    """,
    bad="## Scope\n\nGoverns the guides. They live in `docs/`.",
    good="## Scope\n\nGoverns the guides in `docs/`.",
)
UNREADABLE_STANDARD = Rule(
    id="unreadable-standard",
    severity="P1",
    gates=True,
    summary="A standard is missing or cannot be read, so its files went unchecked.",
    why="""
        The standard is gone from the working tree though git tracks it, is a dead link, leads
        outside the repository or is not text. The finding is against each changed file that its
        last committed version claims, or without such a version against the standard itself.
    """,
    fix="Restore it as a readable file inside the repository, or retire it with `git rm`.",
    bad="# standards/prose.md -> ../../handbook/prose.md",
    good="# standards/prose.md\n## Scope\n\nGoverns the guides in `docs/`.",
)
HEAVY_BULLET = Rule(
    id="heavy-bullet",
    severity="P2",
    summary="A top-level list item is longer than 400 characters.",
    why="""
        A list is for scanning, and an item of five rendered lines has to be read. Wrapped lines
        count towards the item. Nested items and link destinations do not.
    """,
    fix="Split the item, or make it a paragraph.",
    bad="""
        - Deploy on weekdays,
          and one more condition, with the reason for it and the exceptions to it,
          ... 5 more such lines
          once the tests pass.
    """,
    good="- Deploy on weekdays.\n- Wait for the tests to pass.",
)
HEAVY_PARAGRAPH = Rule(
    id="heavy-paragraph",
    severity="P2",
    summary="A paragraph has more than 4 sentences or 700 characters.",
    why="Such a paragraph often has two subjects. Quotes, tables and fences are not measured.",
    fix="Break the paragraph where its subject changes.",
    bad="Build the wheel. Run the tests on it. Tag. Push the tag to the origin. Tell the team.",
    good="Build the wheel. Run the tests on it.\n\nTag. Push the tag to the origin. Tell the team.",
)
DEEP_RUN = Rule(
    id="deep-run",
    severity="P2",
    summary="More than 40 rendered lines pass without a heading.",
    why="""
        A reader who arrives in the middle has nothing to steer by. Only a file's longest run is
        reported. Fenced code adds nothing. A lone table or a flat list of short items is exempt.
    """,
    fix="Add a heading where the subject turns.",
    bad="""
        ## Release

        A line about building or publishing.
        ... 20 more such lines

        A line about rolling back.
        ... 20 more such lines
    """,
    good="""
        ## Release

        A line about building or publishing.
        ... 20 more such lines

        ## Rollback

        A line about rolling back.
        ... 20 more such lines
    """,
)
FLAT_CADENCE = Rule(
    id="flat-cadence",
    severity="P3",
    summary="The sentences of a paragraph are all about the same length.",
    why="""
        In a paragraph of three sentences or more, the longest is at most five words longer than the
        shortest, which reads as monotone. Only a file's flattest paragraph is reported. Reference
        text is often flat on purpose.
    """,
    fix="Vary the length of the sentences, if the paragraph is meant to be read through.",
    bad="The job builds the site. The job tests each page. A bot posts the result.",
    good="The job builds the site and tests each page in turn. A bot reports. Nothing else runs.",
)
REPEATED_OPENER = Rule(
    id="repeated-opener",
    severity="P3",
    summary="More than two sentences of a paragraph open with the same word.",
    why="It often marks a list written as prose. Only a file's worst paragraph is reported.",
    fix="Open the sentences differently, or make them a list.",
    bad="It builds. It tests. It ships.",
    good="It builds, tests and ships.",
)

_BANS = (BANNED_CHARACTER, BANNED_WORD, BANNED_SPELLING)
OF_STANDARDS = (*_BANS, UNSCOPED_STANDARD, UNREADABLE_STANDARD)
OF_MARKDOWN = (*_BANS, HEAVY_BULLET, HEAVY_PARAGRAPH, DEEP_RUN, FLAT_CADENCE, REPEATED_OPENER)

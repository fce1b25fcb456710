"""Builds context folders that pass every check, for tests to spoil in one way."""

SECTIONS = "## Overview\n\n## Layout\n\n"
FIRST_LINE = 9
"""The line on which the text given to `entry` starts."""
RECORD = ".claude/ARCHITECTURE.md"
VOCABULARY = (
    "## Narration pronouns\n\n- `It`, `That`\n\n"
    "## Narration verbs\n\n- `was`, `replaced`, `used to`\n\n## Other\n\n`ran`\n"
)


def entry(text="", sections=SECTIONS, fields=""):
    return f"---\ntitle: T\ndescription: D\n{fields}---\n{sections}{text}"


def index(*targets, text=""):
    rows = "".join(f"- [T]({target}): D\n" for target in targets)
    return f"---\ntitle: T\nsubtitle: S\n---\n{rows}{text}"


def indexed(path, entries, *more_targets):
    files = {f"{path}/{name}": text for name, text in entries.items()}
    return files | {f"{path}/index.md": index(*entries, *more_targets)}


def context(text="", base=".claude"):
    """A governed folder whose one entry, a.md, ends with `text`."""
    return indexed(f"{base}/context", {"a.md": entry(text)})


def split(entries):
    """A governed folder that holds only the split folder `sub`."""
    return indexed(".claude/context", {}, "sub/index.md") | indexed(".claude/context/sub", entries)


def record(lines, allowances="A 4-line frame and two lines a decision."):
    """With the usual allowances, its ceiling is 8."""
    return f"{allowances}\n### One\n### Two\n" + "text\n" * (lines - 3)

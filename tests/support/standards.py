"""Builds standards for tests."""


def standard(scope, *, words=(), characters=(), body=""):
    text = f"---\ntitle: Test\ndescription: A test standard\n---\n\n## Scope\n\n{scope}\n"
    for heading, terms in (("Punctuation", characters), ("Language", words)):
        if terms:
            spans = ", ".join(f"`{term}`" for term in terms)
            text += f"\n## {heading}\n\n- Do not use these ({spans})\n"
    return text + body


def hits(record):
    """The ban hits of either audit's record."""
    return [(f["path"], f["line"], f["term"]) for f in record["findings"] if f.get("term")]

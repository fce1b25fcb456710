"""Building blocks for the drift tests."""

import json

MIT = "MIT License\n\nCopyright (c) 2026 Example\n"
APACHE = "\n      Apache License\n   Version 2.0, January 2004\n"
BRIDGE = {".bridge-origin": "is_public: true\n"}


def config(**keys):
    return {".ctxscope.yaml": json.dumps({"drift": keys}, indent=1)}


def skill(name, scope=None, body="", root="skills"):
    metadata = f"metadata:\n  scope: {scope}\n" if scope else ""
    text = f"---\nname: {name}\ndescription: Does things\n{metadata}---\n{body}"
    return {f"{root}/{name}/SKILL.md": text}


def found(report):
    return [(finding.severity, finding.path, finding.line) for finding in report.findings]


def status(report):
    """Of the one check that ran."""
    (only,) = (result.status for result in report.checks.values() if result.status != "not_run")
    return only

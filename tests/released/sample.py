"""A repository with a fault for most rules.

The recorded baselines and histories describe these very files, so none of them may change.
"""

import json
from pathlib import Path

from tests.support.project import Project
from tests.support.transcripts import Transcript

FIXTURES = Path(__file__).with_name("fixtures")
BASELINE = ".ctxscope-baseline.json"
STATE = ".drift"

_MIT = (
    "MIT License\n\nPermission is hereby granted, free of charge, to any person obtaining a copy\n"
    "of this software and associated documentation files.\n"
)
_ADVICE = "".join(
    f"Step {number} of a release needs a second reader, who signs the log before it goes on.\n"
    for number in range(12)
)
_INSTRUCTIONS = """# Project

@docs/guide.md

@docs/absent.md

@docs/removed.md

@docs/chain1.md

@.claude/context/index.md

@notes.mdx

Never commit @.env to git.

Routes are in `src/routes.py`.

The rest is in `src/app.py`, `src/util.py`, `src/models.py` and `docs/guide.md`.

Edit `src/modles.py`.

Deploys are in `.claude/context/deploy.md`.

See [the old page](docs/old.md).

Then see [the old page](docs/old.md) again.

See [setup](docs/guide.md#set-up) and [the guide](docs/Guide.md).

Run `npm run build`.

Run `make lint`.

Finish with `/ship-it`.

Results are in `reports/latest/summary.txt`.

<!-- ctxscope-ignore: broken-link -->
See [a marked page](docs/marked.md).
"""
_README = """# Demo

There are 7 guides and 5 kits. Run /server, then tools/sync.sh, and open acme-portal.

It is teh demo.

It is teh same again.

| Skill | Use |
|---|---|
| `ship` | Ships |
| `vanished` | Is gone |

## License

Apache-2.0
"""
_CONTEXT_YAML = """# Required fields and nothing else.
ktext: "1.0.0"
identity:
  name: tidepool
  url: https://example.com/tidepool
"""


def _front(body="Text.\n", **fields):
    return "---\n" + "".join(f"{key}: {value}\n" for key, value in fields.items()) + f"---\n{body}"


def _entry(text=""):
    return _front(f"## Overview\n\n## Layout\n\n{text}", title="T", description="D")


def _index(*targets):
    return _front("".join(f"- [T]({target}): D\n" for target in targets), title="T", subtitle="S")


def _routing(file):
    return f"# Routing\n\n| Domain | Source of truth |\n|---|---|\n| Mail | `{file}` |\n"


_REMOVED = {
    "src/routes.py": "ROUTES = []\n",
    "docs/old.md": "# Old\n",
    "docs/removed.md": "# Removed\n",
    ".claude/context/deploy.md": _entry(),
    ".claude/commands/ship-it.md": "Ship it.\n",
}
_LOADED = {
    "CLAUDE.md": _INSTRUCTIONS,
    "AGENTS.md": "# Agents\n\nKeep each module small, and test each change that you make to it.\n",
    "notes.mdx": "Notes.\n",
    ".env": "NAME=value\n",
    ".claudeignore": "secrets/\n",
    "docs/guide.md": _front(f"# Guide\n\n{_ADVICE}", paths="src/**"),
    **{f"docs/chain{n}.md": f"@chain{n + 1}.md\n" for n in range(1, 5)},
    "docs/chain5.md": "The end.\n",
    "docs/extra.md": "More.\n",
    ".claude/rules/copy.md": _ADVICE,
    ".claude/rules/cursor.md": _front("See [the guide](docs/guide.md).\n", globs="src/**"),
    ".claude/rules/broken.md": "---\npaths:\n  - **/*.sql\n---\nUse transactions.\n",
    ".claude/rules/unmatched.md": _front("@../../docs/extra.md\n", paths="./src/**"),
    ".claude/rules/denied.md": "Denied.\n",
    ".claude/rules/wide.md": "Written by PowerShell.\n".encode("utf-16"),
    ".claude/rules/style.mdc": "Use tabs.\n",
    ".claude/skills/ship/SKILL.md": _front(name="ship", description="Ships #1 builds"),
    ".claude/skills/torn/SKILL.md": _front(description="Ships a build.\n  Use when: asked."),
    ".claude/commands/ship.md": "Ship.\n",
    ".claude/agents/nameless.md": _front(description="Reviews a change."),
    ".claude/agents/review.md": _front(name="review", description="Reviews a change."),
}
_HOOK = {"type": "command", "command": "$CLAUDE_PROJECT_DIR/scripts/format.sh"}
_JSON = {
    "package.json": {"scripts": {"test": "true"}},
    "tools.json": {"tools": [{"name": "query", "inputSchema": {"type": "object"}}]},
    ".claude/settings.json": {
        "claudeMdExcludes": ["vendor/CLAUDE.md"],
        "permissions": {"deny": ["Read(./.claude/rules/denied.md)"]},
        "hooks": {"Stop": [{"hooks": [_HOOK]}]},
        "mcpServers": {"lost": {"command": "no-such-server"}},
    },
    ".mcp.json": {
        "mcpServers": {
            "db": {"command": "no-such-server", "args": ["${UNSET_NAME}"], "disabled": True},
            "bad": {"command": "no-such-server", "env": {"PORT": 1}},
        }
    },
}
_DRIFTING = {
    "README.md": _README,
    "LICENSE": _MIT,
    "VOICE.md": "# Voice\n\nPlain and short.\n",
    "guides/README.md": "# Guides\n",
    "guides/mail.md": _routing("src/app.py"),
    "guides/post.md": _routing("src/util.py"),
    "kit/tool/SKILL.md": _front(name="other", description="Helps", metadata="{scope: team}"),
    "kit/spare/notes.txt": "Spare.\n",
    "policies/leave.md": "# Leave\n",
    "shared/setup.md": "# Setup\n\nLog in to initech first.\n",
    "docs/then/names.md": "Run /server. Tehran is a city.\n",
    **{f"docs/{name}/page.md": "It is teh page.\n" for name in ("private", "drafts", "skipped")},
    "docs/citing.md": "See .claude/context/imagined.md.\n",
}
_FOLDERS = {
    ".claude/ARCHITECTURE.md": "A 4-line frame and 2 lines a decision.\n### One\n" + "text\n" * 9,
    ".claude/context/index.md": _index("api.md", "bare.md", "long.md", "deploy.md", "never.md"),
    ".claude/context/api.md": _entry("See .claude/context/gone.md.\n\nFixed on 2026-01-02.\n"),
    ".claude/context/bare.md": "# Bare\n",
    ".claude/context/long.md": _entry("A line.\n" * 160),
    ".claude/context/unlisted.md": _entry(),
    ".claude/context/split/index.md": _index("part.md"),
    ".claude/context/split/part.md": _entry(),
    ".claude/context/loose/page.md": _entry(),
    ".claude/diagrams/index.md": _index("flow.md"),
    ".claude/diagrams/flow.md": _entry(),
    "tooling/base/seeds/.claude/context/index.md": _index("stub.md"),
    "tooling/base/seeds/.claude/context/stub.md": _front(title="T", description="D", stub="true"),
}
_OTHERS = {
    "standards/prose.md": _front(
        "## Scope\n\nCovers `*`.\n\n## Language\n\n- Do not use `simply`\n",
        title="Prose",
        description="Words",
    ),
    "standards/loose.md": _front("## Rules\n\nBe brief.\n", title="Loose", description="No scope"),
    "CONTEXT.yaml": _CONTEXT_YAML,
    "src/CONTEXT.yaml": "identity:\n  name: 1\n",
    "Makefile": "all:\n\ttrue\n",
    **{f"src/{name}.py": f"NAME = '{name}'\n" for name in ("app", "util", "models")},
}
_ON_THE_BRANCH = {
    "docs/new.md": "It is simply new.\n\nIt is simply so.\n\n- " + "A long point. " * 60 + "\n",
    ".claude/rules/added.md": "Keep functions short.\n",
}
_UPSTREAM = {
    "LICENSE": _MIT,
    "CONTRIBUTING.md": "# Help\n",
    "CLAUDE.md": "See [one](one.md) and [two](two.md).\n",
}


def build(base, release):
    """The sample on the branch `topic`, with a past session, and with `../upstream` beside it."""
    project = Project(base).init()
    project.write({path: json.dumps(value, indent=1) for path, value in _JSON.items()})
    project.write({".ctxscope.yaml": (release / "configuration.yaml").read_bytes()})
    project.commit(_REMOVED | _LOADED | _DRIFTING | _FOLDERS | _OTHERS)
    project.git("checkout", "-q", "-b", "topic")
    project.git("rm", "-q", *_REMOVED)
    project.commit(_ON_THE_BRANCH)
    for day in (1, 2, 3):
        session = Transcript(project, f"s{day}", day=day)
        session.read("src/app.py").read("docs/guide.md").bash("git status").reply().save()
    project.write_home({".claude/skills/torn/SKILL.md": _front(name="torn", description="Mine")})
    project.write_home({"jobs/nightly.sh": "cat ~/.claude/skills/torn/SKILL.md\n"})
    Project(base, "upstream").init().commit(_UPSTREAM)
    return project

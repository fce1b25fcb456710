"""The calls that are made of a release when it is recorded. Its tests repeat the recorded ones."""

_COUNTING_FLAGS = ("--tools db=tools.json", "--tokenizer estimate", "--model haiku")
_VARIANTS = {
    "check --json": ("--base main --only-new", "--write-baseline"),
    "cost --json": _COUNTING_FLAGS,
    "mcp --json": (*_COUNTING_FLAGS, "--probe --trust --timeout 2.5"),
    "sessions --json": ("--sessions 1", "--since 2999-01-01", "--model haiku"),
    "refs --json": ("--all", "--strict", "AGENTS.md"),
    "drift --json": ("--strict-oss", "--check typos", "--cross-repo --upstream ../upstream"),
    "drift --check skill-shadowing --json": ("--consumer-dir ~/jobs",),
    "drift --check renames --json": (
        "--upstream public=../upstream",
        "--fix",
        "--record --no-recurring-scan",
        "--record --no-history",
        "--roll-up",
    ),
    "folders --json": (
        "--folder diagrams",
        "--gate",
        "--citations-only",
        "--templates",
        "--strip-stub tooling/base/seeds/.claude/context/stub.md",
    ),
    "standards --json": ("--base HEAD", "--list"),
    "markdown --json": ("AGENTS.md",),
    "score --json": ("--threshold 0", "--threshold 100", "src"),
    "explain typos": ("--json",),
    "explain prose . --json": (),
    "sessions": ("--top 1",),
    # The upstream is small, and so is quick to check in every format.
    "check ../upstream": (
        *(f"--format {form}" for form in ("text", "json", "markdown", "sarif", "github", "html")),
        "--verbose",
        "--repo-only",
        "--no-baseline",
        "--output report.sarif",
    ),
}
LINES = {
    f"{plain} {words}".strip(): plain
    for plain, variants in _VARIANTS.items()
    for words in ("", *variants)
}
"""Each line, with the plain one to which it adds words. One that is `WRITING` runs on a copy."""
WRITING = {"--write-baseline", "--output", "--fix", "--record", "--roll-up"}

_COUNTING = {"model": "haiku", "tokenizer": "estimate"}
TOOL_ARGUMENTS = {
    "audit_overview": {"path": "../upstream", "base": "main"},
    "context_cost": _COUNTING | {"tools": ["db=tools.json"]},
    "mcp_cost": _COUNTING | {"tools": ["db=tools.json"]},
    "probe_mcp_servers": _COUNTING | {"timeout": 2.5},
    "session_cost": {"sessions": 1, "since": "2001-01-01", "model": "haiku"},
    "audit_references": {"paths": ["CLAUDE.md"], "all": True, "strict": True},
    "audit_drift": {"check": ["typos", "strict-oss"], "strict_oss": True},
    "audit_upstreams": {"upstream": ["../upstream"]},
    "record_drift": {"check": ["typos"], "strict_oss": True, "no_recurring_scan": True},
    "audit_context_folders": {"folders": ["context"], "mode": "gate"},
    "audit_standards": {"base": "main"},
    "audit_markdown": {"paths": ["docs"]},
    "score_context_yaml": {"threshold": 100},
    "explain": {"name": "typos"},
}

PYTHON_NAMES = {
    "checks.core.environment": "Environment",
    "checks.sources.repository": "Repository",
    "mcp_server.cli": "main",
    "checks.overview.audit": "audit_overview",
    "checks.overview.report": "OverviewOptions OverviewReport",
    "checks.cost.audit": "audit_cost",
    "checks.cost.report": "CostOptions CostReport",
    "checks.cost.servers.audit": "audit_servers ServersOptions",
    "checks.cost.servers.report": "ServersReport",
    "checks.sessions.audit": "audit_sessions",
    "checks.sessions.report": "SessionOptions SessionsReport",
    "checks.references.audit": "audit_references",
    "checks.references.report": "ReferencesOptions ReferencesReport",
    "checks.drift.audit": "audit_drift",
    "checks.drift.report": "DriftOptions DriftReport",
    "checks.folders.audit": "audit_folders",
    "checks.folders.templates": "audit_templates",
    "checks.folders.report": "FoldersOptions FoldersReport CitationsReport TemplatesReport",
    "checks.standards.audit": "audit_standards",
    "checks.standards.markdown": "audit_markdown",
    "checks.standards.report": "StandardsOptions StandardsReport MarkdownOptions MarkdownReport",
    "checks.score.audit": "audit_score",
    "checks.score.report": "ScoreOptions ScoreReport",
}

"""skill-tree, scopes, config-driven and agent-identity."""

import pytest

from tests.support.drift import BRIDGE, config, found, skill, status

TWO = skill("build") | skill("ship")
LISTS = {
    "table": "| Skill | Does |\n|-|-|\n| /build | x |\n| `ship` (not `old`) | x |\n| `{}` | x |\n",
    "tree": "```\nskills/\n├── build/ # x\n├── ship/\n└── {}/\n    └── a/\ndocs/\n└── b/\n```",
    "links": "[a](skills/build/)\n[b](./skills/ship/SKILL.md)\n[c](skills/A.md)\n\n[d](skills/{})",
}


@pytest.mark.parametrize("text", LISTS.values(), ids=LISTS)
def test_a_listed_skill_must_exist(run, text):
    report = run("skill-tree", TWO | {"README.md": text.format("deploy")})
    assert found(report) == [("P1", "README.md", 5)]
    assert status(run("skill-tree", skill("deploy"))) == "pass"


def test_lists_of_other_skills_are_no_claims(run):
    readme = (
        "| Skill |\n|-|\n| `pdf` |\n| `docx` |\n\n| Skills |\n|-|\n| `review` |\n\n"
        "```\n~/.claude/skills/\n  mine/\nskills/\n  my-skill/\n```\n"
    )
    files = TWO | skill("review", root="plugins/a/skills") | {"README.md": readme}
    assert status(run("skill-tree", files)) == "pass"


def test_a_short_list_is_ours_if_one_of_its_skills_is_here(run):
    def table(absent):
        return {
            "README.md": "| Skill |\n|-|\n| `build` |\n" + "".join(f"| s{n} |\n" for n in absent)
        }

    assert len(run("skill-tree", skill("build") | table(range(4))).findings) == 4
    assert status(run("skill-tree", table(range(12)))) == "pass"


def test_a_skill_listed_by_its_declared_name_is_only_misnamed(run):
    files = {"skills/a/SKILL.md": "---\nname: b\n---\n", "README.md": LISTS["table"].format("b")}
    assert found(run("skill-tree", TWO | files)) == [("P2", "skills/a/SKILL.md", 2)]


def test_a_namespace_is_no_part_of_a_skills_name(run):
    files = {"skills/pr-fix/SKILL.md": "---\nname: acme:pr:fix\n---\n"}
    files |= {"skills/ship/SKILL.md": "---\nname: acme:send\n---\n"}
    assert found(run("skill-tree", files)) == [("P2", "skills/ship/SKILL.md", 2)]


def test_spacer_rows_do_not_end_a_tree_and_ignored_skills_are_not_absent(run):
    readme = "```\nskills/\n├── build/\n│\n├── ship/\n└── deploy/\n```\n"
    assert found(run("skill-tree", TWO | {"README.md": readme})) == [("P1", "README.md", 6)]
    assert status(run("skill-tree", {".gitignore": "skills/deploy/\n"})) == "pass"


def test_an_unlisted_core_skill_counts_once_half_are_listed(run):
    table = "| Skill |\n|-|\n| `build` |\n"
    others = skill("lint") | skill("mine", "user") | skill("release", root=".claude/skills")
    assert status(run("skill-tree", TWO | others | {"AGENTS.md": table})) == "pass"
    report = run("skill-tree", {"AGENTS.md": table + "| `ship` |\n"})
    assert found(report) == [("P1", "skills/lint/SKILL.md", None)]


def test_a_misnamed_skill_is_reported_once_through_links(project, run):
    project.link(".claude/skills", "../skills")
    report = run("skill-tree", {"skills/a/SKILL.md": "---\nname: b\ndescription: Use: now\n---\n"})
    assert found(report) == [("P2", "skills/a/SKILL.md", 2)]
    assert report.exit_code == 0


def scoped(scope):
    return f"---\nscope: {scope}\n---\n"


@pytest.mark.parametrize(
    ("path", "bad", "severity", "good"),
    [
        ("skills/a/SKILL.md", scoped("core"), "P2", "---\nmetadata: {scope: core}\n---\n"),
        (".claude/agents/a.md", "---\nname: a\n---\n", "P2", scoped("private")),
        (".claude/agents/a.md", scoped("team"), "P1", scoped("acme")),
        ("rules/a.md", "# A\n", "P1", scoped("core")),
        ("rules/a.md", scoped("user"), "P1", scoped("core")),
        ("rules/org/deep/a.md", scoped("core"), "P1", scoped("acme")),
        ("rules/user/a.md", scoped("org"), "P1", scoped("private")),
        ("infra/remotes/a.yaml", "host: x\n", "P1", "scope: core\n"),
        ("identity/personas/a.yaml", "scope: core\n", "P2", "scope: user\n"),
    ],
)
def test_scopes(run, path, bad, severity, good):
    bridge = {"bridge-config.yaml": "promote:\n  scopes:\n    org_aliases: [acme]\n"}
    unscoped = dict.fromkeys(("rules/README.md", "rules/_draft.md", "docs/rules/a.md"), "# A\n")
    report = run("scopes", bridge | unscoped | {path: bad})
    assert [(f.severity, f.path, f.gates) for f in report.findings] == [
        (severity, path, severity == "P1")
    ]
    assert status(run("scopes", {path: good})) == "pass"


def test_scoped_yaml_is_read_even_when_ignored(run):
    files = BRIDGE | {".gitignore": "identity/\n", "identity/accounts/a.yaml": "a: 1\nscope: all\n"}
    assert found(run("scopes", files)) == [("P1", "identity/accounts/a.yaml", 2)]


def test_one_unknown_scope_is_a_fault_and_many_are_another_vocabulary(run):
    assert status(run("scopes", skill("b"))) == "not_applicable"
    report = run("scopes", skill("a", "public"))
    assert found(report) == [("P1", "skills/a/SKILL.md", 5), ("P2", "skills/b/SKILL.md", None)]
    assert status(run("scopes", skill("b", "design") | skill("c", "review"))) == "not_applicable"
    assert len(run("scopes", skill("d", "core")).findings) == 3


def test_a_scope_beside_a_role_describes_the_work(run):
    assert status(run("scopes", skill("a", "design\n  role: architect"))) == "not_applicable"


def test_configured_scopes_replace_the_table(run):
    files = [{"glob": "*.md", "field": "meta.tier", "severity": "P3"}]
    documents = {"a.md": "---\nmeta: {tier: open}\n---\n", "b.md": "B", "rules/c.md": "C"}
    report = run("scopes", config(scopes={"allowed": ["open"], "files": files}) | documents)
    assert found(report) == [("P3", "b.md", None)]


def test_broken_frontmatter_is_a_gap_and_not_a_missing_scope(run):
    report = run("scopes", BRIDGE | {"rules/a.md": "---\nscope: core\nx:\n  - [a\n---\n"})
    assert (report.findings, [gap.what for gap in report.not_measured]) == ([], ["rules/a.md"])


@pytest.mark.parametrize(
    ("bad", "good"),
    [
        ("Open project #18.", "Open project <number>, subproject 2 or board 3/4."),
        ("id: 123e4567-e89b-12d3-a456-426614174000", "id: ${TENANT}"),
        ("`SELECT id FROM invoices`", "`SELECT id FROM invoices WHERE id = {id}`"),
        ("`SELECT id FROM invoices WHERE id = 7`", "`SELECT id FROM invoices WHERE id = $1`"),
        ("`SELECT id FROM timetable`", "`SELECT id FROM records` or `SELECT 1 FROM my_table`"),
        ("project = ACME", "project = {key}\nWe project 200 sales"),
        ("`traces | where x > 1`", "`<table> | where x > 1`"),
        ("cd /Users/kim/work", "cd /Users/you/work or https://a.test/home/kim"),
        (r"C:\Users\kim", r"C:\Users\<name>"),
        ("```\nssh 100.64.1.2\n```", "172.32.0.1 10.1.2.3.4 10.0.0.0/8\ne.g. 10.0.0.1"),
        ("Ask ACME Corp.", "Ask acme corporation."),
        ("See TICKET-12.", "## Examples\nSee TICKET-12."),
    ],
)
def test_values_of_one_installation(run, bad, good):
    bridge = "promote:\n  content_blocklist:\n    up: {patterns: ['TICKET-\\d+']}\n    none:\n"
    setup = config(instance_terms=["acme corp"]) | {"bridge-config.yaml": bridge}
    private = skill("mine", "user", bad)
    report = run("config-driven", setup | private | skill("a") | {"skills/a/references/b.md": bad})
    assert [(f.severity, f.path) for f in report.findings] == [("P2", "skills/a/references/b.md")]
    assert status(run("config-driven", {"skills/a/references/b.md": good})) == "pass"


def test_a_plugin_is_asked_only_about_what_it_ships(run):
    lesson = "".join(f"```sql\nSELECT id FROM t{n}\n```\nVLAN 10.{n}.0.1\n" for n in range(6))
    files = skill("a", body=lesson) | skill("b", body="/home/kim", root=".claude/skills")
    assert status(run("config-driven", files)) == "not_applicable"
    assert status(run("config-driven", {".claude-plugin/plugin.json": "{}"})) == "pass"
    report = run("config-driven", skill("a", body="```sql\nSELECT id FROM orders\n```\n10.0.0.7"))
    assert found(report) == [("P2", "skills/a/SKILL.md", 6), ("P2", "skills/a/SKILL.md", 8)]


def test_a_plugin_whose_only_skills_are_in_a_hidden_root_is_read(run):
    files = skill("a", body="/home/kim", root=".claude/skills") | {".claude-plugin/a.json": "{}"}
    assert status(run("config-driven", files)) == "findings"


def test_portable_files_are_scanned_but_never_an_env_file(run):
    files = config(portable=["ops/"]) | {"ops/up.sh": "ping 10.0.0.7", "ops/.env": "A=10.0.0.8"}
    assert found(run("config-driven", files)) == [("P2", "ops/up.sh", 1)]


SOUL, IDENTITY = "identity/agent/SOUL.md", "identity/agent/IDENTITY.md"


def identity(kind, body="", day="2026-05-24"):
    fields = f"schema_version: 1\ntype: {kind}\nscope: user\nlast_updated: {day}"
    return f"# yaml-language-server: x\n---\n{fields}\n---\n{body}"


def test_identity_files_are_needed_once_the_bridge_is_set_up(run):
    assert status(run("agent-identity", {"bridge-config.yaml.template": ""})) == "not_applicable"
    report = run("agent-identity", {"bridge-config.yaml": ""})
    assert found(report) == [("P1", SOUL, None), ("P2", IDENTITY, None)]


@pytest.mark.parametrize(
    ("text", "targets"),
    [
        (identity("soul", "a\n" * 73, day='"2026-05-24"'), []),
        (identity("soul", "a\n" * 74), ["lines"]),
        (identity("soul", "é" * 2_048), ["bytes"]),
        (identity("identity", day="2026-02-30"), ["type", "last_updated"]),
        ("# Soul\n", ["frontmatter"]),
    ],
    ids=["at the limit", "long", "large", "wrong fields", "no fields"],
)
def test_the_soul_file(run, text, targets):
    assert [finding.target for finding in run("agent-identity", {SOUL: text}).findings] == targets


def test_the_name_comes_from_the_theme_or_its_parent(run):
    files = {
        "bridge-config.yaml": "theme: child\n",
        "themes/child.yaml": "meta: {extends: base}\n",
        "themes/base.yaml": "meta: {extends: child}\nvocabulary: {assistant_name: Ada}\n",
        SOUL: identity("soul"),
        IDENTITY: identity("identity", "## Name\nAdam\n## Role\nAda\n"),
    }
    assert found(run("agent-identity", files)) == [("P3", IDENTITY, 8)]
    assert status(run("agent-identity", {IDENTITY: identity("identity", "## Name\nAda")})) == "pass"


def test_other_identity_files(run):
    entry = {"path": "VOICE.md", "max_lines": 3, "required_keys": ["tone"]}
    report = run("agent-identity", config(identity_files=[entry]) | {"VOICE.md": "a\nb\nc\nd\n"})
    assert [finding.target for finding in report.findings] == ["lines", "tone"]
    assert status(run("agent-identity", {"VOICE.md": "---\ntone: dry\n---\n"})) == "pass"

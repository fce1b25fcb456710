"""protocol-count, renames, strict-oss, xrefs, routing-sot and typos."""

import pytest

from checks.drift.rulebook import PATTERNS_FILE, RENAMES_FILE
from tests.support.drift import config, found, status

ORDERS = {f"protocols/standing-orders/{name}.md": "" for name in ("a", "b", "README", "_template")}


def test_a_wrong_count_is_found_in_prose(run):
    report = run("protocol-count", ORDERS | {"README.md": "# A\nAll **3** Standing-Orders load.\n"})
    assert found(report) == [("P1", "README.md", 2)]
    assert "true number is 2" in report.findings[0].evidence
    assert status(run("protocol-count", {"README.md": "2 standing orders\n"})) == "pass"


def test_numbers_that_are_no_totals_are_left_alone(run):
    text = (
        'It once said "7 standing orders". About 9 standing orders, ~9 standing orders,\n'
        "with > 9 standing orders. Phase 3 standing orders, 1.5 standing orders,\n"
        "3-5 standing orders, `4 standing orders`.\n"
    )
    files = ORDERS | {"README.md": text, "CHANGELOG.md": "5 standing orders"}
    assert status(run("protocol-count", files)) == "not_applicable"


def test_configured_counts_can_count_directories(run):
    counts = [{"noun": "(plug-?in)s?", "glob": "plugins/*/", "exclude": ["old"]}]
    plugins = {f"plugins/{name}/src/main.py": "" for name in ("a", "b", "old")}
    report = run("protocol-count", config(counts=counts) | plugins | {"a.md": "> 3 plugins\n"})
    assert "+> 2 plugins" in report.diff


RENAMES = [
    {"old": "/server", "new": "/remote", "exceptions": ["notes/", "NEWS.md"]},
    {"old": "old-tool/"},
]


def test_old_names_are_found_in_any_text(run):
    files = {"a.md": "Run /server.\n\n`/server`\n", "b.sh": "cd old-tool/bin\n"}
    report = run("renames", config(renames=RENAMES) | files)
    assert found(report) == [("P1", "a.md", 1), ("P1", "b.sh", 1)]
    assert report.findings[0].evidence == "Also on line 3."
    assert "was removed" in report.findings[1].message


def test_parts_of_names_exceptions_and_aliases_are_no_hits(run):
    files = {
        "a.md": "---\naliases:\n  - /server\n---\napp/server.py /server-x /Server my-old-tool/",
        "notes/x.md": "/server",
        "NEWS.md": "/server",
        "logo.bin": b"\0 /server",
        "skills/bridge-audit/SKILL.md": "/server",
    }
    assert status(run("renames", config(renames=RENAMES) | files)) == "pass"


def test_untracked_excluded_and_linked_files_are_not_read(project, run):
    project.link("link.md", "gen/a.md")
    project.commit(config(renames=RENAMES, exclude=["gen/"]) | {"gen/a.md": "/server"})
    project.write({"draft.md": "/server"})
    assert status(run("renames")) == "pass"


def test_our_key_replaces_the_rule_file(run):
    rules = "renames:\n  - {old: alpha, new: beta, since: 2026-04, applies_to: x, exceptions: }\n"
    assert status(run("renames", {RENAMES_FILE: rules, "a.md": "alpha"})) == "findings"
    assert status(run("renames", config(renames=RENAMES))) == "pass"


def test_internal_vocabulary_matters_only_in_public(run):
    terms = config(vocabulary_renames=[{"old": "scope: acme", "new": "scope: org"}])
    files = terms | {"a.md": "scope: acme\nscope: acme-like\n"}
    assert found(run("strict-oss", files)) == [("P2", "a.md", 1)]
    assert status(run("strict-oss", {".bridge-origin": "is_public: false"})) == "not_applicable"


def test_stale_references_are_found_in_markdown_and_yaml(project, run):
    files = {
        "docs/a.md": "[b](b.md)\nSee `src/app.py`.\n",
        "docs/b.md": "# B\n",
        "ci.yaml": "job:\n  path: src/app.py\n",
        "src/app.py": "print()\n",
        "src/kept.py": "",
    }
    assert status(run("xrefs", files)) == "pass"
    project.git("rm", "-q", "docs/b.md", "src/app.py")
    report = run("xrefs", {})
    assert found(report) == [("P2", "ci.yaml", 2), ("P2", "docs/a.md", 1), ("P2", "docs/a.md", 2)]
    assert report.exit_code == 0


def test_unproved_mentions_are_findings_only_when_strict(run):
    report = run("xrefs", {"README.md": "Edit `conf/local.toml`.\n"})
    assert (status(report), report.checks["xrefs"].unverified) == ("pass", 1)
    assert found(run("xrefs", config(xrefs_strict=True))) == [("P2", "README.md", 1)]


def test_manuals_plans_and_test_data_do_not_speak_of_todays_tree(project, run):
    files = {
        "docs/guide/pip.md": "Edit your `requirements.txt`.\n",
        "docs/plans/one.md": "Edit `docs/requirements.txt`.\n",
        "tests/specs/link.md": "[a](moon.md)\n",
        "docs/requirements.txt": "a\n",
    }
    project.commit(files)
    project.git("rm", "-q", "docs/requirements.txt")
    assert run("xrefs", {}).findings == []


@pytest.mark.parametrize(
    ("removed", "mention", "expected"),
    [
        ("src/old.py", "old.py", "findings"),
        ("kit/notes/setup.md", "notes/setup.md", "findings"),
        ("routes.yaml", "routes.yaml", "findings"),
        ("tools/routes.yaml", "routes.yaml", "pass"),
        ("demo/shop.config.ts", "shop.config.ts", "pass"),
    ],
)
def test_a_manual_may_name_a_removed_file_without_its_folder(
    project, run, removed, mention, expected
):
    project.commit({removed: "a\n", "docs/guide.md": f"It is all in `{mention}`.\n"})
    project.git("rm", "-q", removed)
    assert status(run("xrefs", {})) == expected


def test_a_packages_manual_does_not_mean_the_roots_data_file(project, run):
    files = dict.fromkeys(["README.md", "apps/editor/README.md"], "It reads `workspace.json`.")
    project.commit(files | {"workspace.json": "{}"})
    project.git("rm", "-q", "workspace.json")
    assert found(run("xrefs", {})) == [("P2", "README.md", 1)]


def test_a_line_with_the_old_and_the_new_name_is_about_the_renaming(project, run):
    text = "Spell `src/a-b.ts` as `aB.ts`.\n\nStart in `src/a-b.ts`.\n"
    project.commit({"src/a-b.ts": "export {}\n", "docs/guide.md": text})
    project.git("mv", "src/a-b.ts", "src/aB.ts")
    assert found(run("xrefs", {})) == [("P2", "docs/guide.md", 3)]


def test_a_removed_script_is_found_in_a_manual(project, run):
    manifest = '{"scripts": {"lint": "a"}}'
    project.commit({"package.json": manifest, "docs/guide.md": "Run `npm run lint`.\n"})
    report = run("xrefs", {"package.json": manifest.replace("lint", "check")})
    assert found(report) == [("P2", "docs/guide.md", 1)]


def test_records_of_past_work_are_left_as_they_were_written(project, run):
    files = dict.fromkeys(
        (".plan/a.md", "PRPs/a.md", "TODO.md", "20260102-a.md", "releases/v1.md", "v2-handoff.md"),
        "See `src/old.py`.\n",
    )
    files |= dict.fromkeys(
        ["docs/changelog/v1.md", ".changeset/a.md", "changelog.mdx", "archives/a.md"],
        "[a](gone.md)",
    )
    files |= dict.fromkeys(["todos/a.md", "docs/done/a.md", "ISSUES.md"], "See `src/old.py`.")
    files |= dict.fromkeys(["critique/a.md", "docs/a.report.md"], "See `src/old.py`.")
    files |= {"notes/2026-01-02/a.md": "[a](gone.md)", "plans/a.md": "[a](PRPs/a.md)\n[b](b.md)"}
    project.commit(files | {"src/old.py": "a\n", "src/kept.py": ""})
    project.git("rm", "-q", "src/old.py")
    assert found(run("xrefs", {})) == [("P2", "plans/a.md", 2)]


@pytest.mark.parametrize(
    ("opening", "expected"),
    [
        ("---\ndate: 2026-01-02\n---", "pass"),
        ("---\ncreated_date: '2026-01-02 10:00'\n---", "pass"),
        ("# Slow start\n\n**Date:** 2026-01-02", "pass"),
        ("# Starting\n\nLast updated: 2026-01-02", "findings"),
        ("# Caching (historical)", "pass"),
        ("# Caching\n\n> **Superseded** by the guide.", "pass"),
        ("# Historical prices", "findings"),
    ],
)
def test_a_document_with_a_dateline_speaks_of_its_day(project, run, opening, expected):
    project.commit({"docs/start.md": f"{opening}\n\nSee `src/old.py`.\n", "src/old.py": "a\n"})
    project.git("rm", "-q", "src/old.py")
    assert status(run("xrefs", {})) == expected


def test_a_ticked_task_is_past_and_an_open_one_is_not(project, run):
    text = "- [x] Test `src/old.py`\n- [ ] Bump `src/old.py`\n"
    project.commit({"docs/steps.md": text, "src/old.py": "a\n"})
    project.git("rm", "-q", "src/old.py")
    assert found(run("xrefs", {})) == [("P2", "docs/steps.md", 2)]


def test_a_link_from_the_skills_folder_is_no_drift(run):
    files = {"skills/a/SKILL.md": "", "skills/a/references/b.md": "[c](references/c.md)"}
    files |= {"skills/a/references/c.md": "", "docs/a.md": "[b](docs/b.md)", "docs/b.md": ""}
    assert found(run("xrefs", files)) == [("P2", "docs/a.md", 1)]


def test_a_marker_for_refs_also_hides_the_xref(run):
    report = run("xrefs", {"a.md": "[b](gone.md) <!-- ctxscope-ignore: broken-link -->\n"})
    assert (status(report), report.suppressed) == ("pass", 1)


def routes(*rows):
    return "| Domain | Source of truth | Resolved by |\n|-|-|-|\n" + "\n".join(rows) + "\n"


ROUTES = routes("| **Mail** (all) | `conf/mail.yaml` | `mailer` |", "| Fax | same | `faxer` |")


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        ("| mail | `conf/inbox.yaml` | `mailer` |", "findings"),
        ("| Fax | `conf/fax.yaml` | |", "findings"),
        ("| Post | `conf/mail.yaml` | `postman` |", "findings"),
        ("| Mail | `conf/mail.yaml.rules[]` | `/mailer`, `other` |", "pass"),
        ("| Fax | `mail.yaml` | a person |", "pass"),
    ],
)
def test_routing_tables_are_compared_across_files(run, row, expected):
    assert status(run("routing-sot", {"a.md": ROUTES, "b.md": routes(row)})) == expected


def test_one_routing_file_has_nothing_to_disagree_with(run):
    files = {"a.md": ROUTES + "\n" + routes("| Mail | `x.yaml` | |"), "examples/b.md": ROUTES}
    assert status(run("routing-sot", files)) == "not_applicable"


def test_doubled_words_are_found_only_in_prose(run):
    text = "---\na: the the\n---\n`the the` and `x` and\n\n```\nthe the\n```\nRead the the list.\n"
    files = {"a.md": text.replace("\n", "\r\n"), "b.yaml": "description: Builds files\xa0files\n"}
    assert found(run("typos", files)) == [("P3", "a.md", 9), ("P3", "b.yaml", 1)]


def test_a_doubled_word_may_open_a_sentence_or_be_a_preposition(run):
    report = run("typos", {"a.md": "The the end.\nIt is kept in in a box.\nIt is very very old.\n"})
    assert [finding.line for finding in report.findings] == [1, 2, 3]


def test_words_that_are_doubled_on_purpose_are_left_alone(run):
    files = {
        "a.md": "He had had it. Sign in in Bora Bora. Go go go.\nto to-do\np -> box box p",
        "b.md": 'It said "the the end". Use OR or AND. Build build.',
        "c.md": "Look at at least one. Keep the secret secret.",
        "ci.yml": "run: docker run caddy caddy\n",
        "tests/specs/a.md": "the the",
        "scripts/goldens/a.md": "the the",
        "docs/tr/a.md": "adım adım",
        "locales/de.md": "the the",
    }
    assert status(run("typos", files)) == "pass"


def test_a_projects_patterns_replace_the_built_in(run):
    rules = (
        "patterns:\n  - id: teh\n    regex: '\\b[Tt]eh \\w+'\n    suggest: Swapped letters.\n"
        "    exceptions: [Teh Tarik]\n"
    )
    files = {PATTERNS_FILE: rules, "a.md": "the the\nTeh Tarik, a/teh b\nteh end\n`teh code`\n"}
    report = run("typos", files)
    assert found(report) == [("P3", "a.md", 3)]
    assert (report.findings[0].fix, report.findings[0].evidence) == ("Swapped letters.", None)

from checks.folders import templates
from tests.folders.layout import RECORD, context, entry, indexed
from tests.support.project import rules_of


def seeds(name, files):
    return {f"tooling/{name}/seeds/{path}": text for path, text in files.items()}


def outcomes(record):
    return [(t["root"].split("/")[1], t["outcome"], t["entries"]) for t in record["templates"]]


def test_no_roots_is_skipped_and_not_clean(project):
    result = project.write(seeds("a", {"README.md": ""})).cli("folders", "--templates", "--json")
    assert (result.code, result.record["templates"]) == (0, [])
    assert "skipped" in result.record["not_measured"][0]["reason"]


def test_each_root_is_gated_alone_and_a_failure_stops_no_other(project):
    bare = indexed(".claude/context", {"a.md": entry(".claude/context/own.md", sections="")})
    loose = {".claude/DESIGN.md": "", ".claude/REQUIREMENTS.md": ""}
    project.write(seeds("a", bare) | seeds("b", context() | {RECORD: b"\0"}))
    project.write(seeds("c", context() | loose) | {".claude/context/own.md": ""})
    result = project.cli("folders", "--templates", "--json")
    assert outcomes(result.record) == [
        ("a", "failed", 1),
        ("b", "failed", None),
        ("c", "passed", 1),
    ]
    assert [(f["rule"], f["path"]) for f in result.record["findings"]] == [
        ("missing-section", "tooling/a/seeds/.claude/context/a.md"),
        ("unresolved-citation", "tooling/a/seeds/.claude/context/a.md"),
        ("broken-template", "tooling/b/seeds"),
    ]
    assert result.code == 2 and "2 failed" in result.stderr


def test_a_crash_fails_only_its_root(project, monkeypatch):
    audit = templates.audit_folders

    def crash_in_first(repository, *rest):
        return 1 / 0 if repository.root.parent.name == "a" else audit(repository, *rest)

    monkeypatch.setattr(templates, "audit_folders", crash_in_first)
    project.write(seeds("a", context()) | seeds("b", context()))
    result = project.cli("folders", "--templates", "--json")
    assert (result.code, outcomes(result.record)) == (
        2,
        [("a", "failed", None), ("b", "passed", 1)],
    )


def test_measuring_nothing_warns(project):
    project.write(
        seeds("a", {".claude/DESIGN.md": ""}) | seeds("b", indexed(".claude/context", {}))
    )
    result = project.cli("folders", "--templates", "--json")
    assert (result.code, outcomes(result.record)) == (
        0,
        [("a", "refused", None), ("b", "passed", 0)],
    )
    assert rules_of(result.record) == ["unmeasured-template"] * 3


def test_a_shipped_marker_warns_and_a_stub_passes(project):
    files = indexed(".claude/context", {"a.md": entry(sections="", fields="stub: true\n")})
    marked = {"CLAUDE.md": "\nText <!-- audit-ignore-citations -->"}
    result = project.write(seeds("a", files | marked) | marked).cli(
        "folders", "--templates", "--json"
    )
    [finding] = result.record["findings"]
    assert (result.code, finding["rule"], finding["line"]) == (0, "template-ignore-marker", 2)


def test_the_repositorys_configuration_reaches_its_templates(project):
    config = "folders: {base: canon}\nignore: {rules: [unresolved-citation]}\n"
    project.write(seeds("a", context("canon/context/x.md", "canon")) | {".ctxscope.yaml": config})
    found = project.record("folders", "--templates")
    assert (outcomes(found), found["suppressed"]) == ([("a", "passed", 1)], 1)

import pytest

from checks.sources.generated import reason_by_path


def largest(project):
    return {row["path"]: row for row in project.record("cost")["largest"]}


def test_the_twenty_largest_tracked_files_are_listed_in_order(project):
    project.commit({f"f{n:02}.txt": "word " * n for n in range(1, 26)})
    project.write({"untracked.txt": "word " * 999})
    assert list(largest(project)) == [f"f{n:02}.txt" for n in range(25, 5, -1)]


def test_outside_git_all_files_count_and_the_report_says_so(folder):
    folder.write({".gitignore": "big.txt\n", "big.txt": "word " * 99})
    assert next(iter(largest(folder))) == "big.txt"
    assert "not a git repository" in folder.cli("cost").stdout


def test_files_are_classified_by_path_then_marker_then_attribute(project):
    project.commit(
        {
            ".gitattributes": "schema.ts linguist-generated\nplain.py -linguist-generated\n",
            "uv.lock": "# @generated\n",
            "api.go": "// Code Generated. DO NOT EDIT.\n",
            "late.py": "x = 1\n" * 400 + "# @generated\n",
            "huge.py": "# @generated\n" + "x = 1\n" * 40_000,
            "schema.ts": "export type A = 1\n",
            "plain.py": "x = 1\n",
            "blob.dat": b"\0\1\2",
            "packed.json": '{"a":1,"b":2}' * 9,
        }
    )
    rows = largest(project)
    assert {path: row["reason"] for path, row in rows.items() if row["generated"]} == {
        "uv.lock": "lockfile",
        "api.go": "marked 'code generated'",
        "schema.ts": "linguist-generated",
        "blob.dat": "binary or media",
    }
    assert rows["blob.dat"]["tokens"] is None
    assert (rows["packed.json"]["dense"], rows["plain.py"]["dense"]) == (True, False)


@pytest.mark.parametrize(
    ("path", "reason", "near_miss"),
    [
        ("web/pnpm-lock.yaml", "lockfile", "src/clock.json"),
        ("api/user_pb2.py", "generated code", "src/generator.py"),
        ("vendor/lib/a.go", "vendored code", "src/vendors.go"),
        ("web/dist/app.js", "build output", "src/build/steps.rs"),
        ("static/app.min.js", "minified asset", "static/admin.js"),
        ("docs/Logo.PNG", "binary or media", "docs/png.md"),
        ("tests/a.test.ts.snap", "snapshot or dump", "src/snapshot.ts"),
        ("src/locales/de/app.json", "bulk translations", "src/i18n/index.ts"),
        ("run.log.1", "log", "src/log.py"),
    ],
)
def test_each_kind_in_the_catalogue_has_a_near_miss(path, reason, near_miss):
    assert (reason_by_path(path), reason_by_path(near_miss)) == (reason, None)

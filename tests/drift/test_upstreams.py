import socket

import pytest

from checks.core.errors import Unreadable
from checks.drift import upstreams
from tests.support.drift import APACHE, MIT, config, found, skill
from tests.support.project import Project


@pytest.fixture
def upstream(project):
    return Project(project.base, "public").init()


def compare(run, check, upstream, files, name=""):
    return run(check, files, cross_repo=True, upstreams=[f"{name}{upstream.root}"])


def test_drops_leaks_and_notes(project, run, upstream):
    upstream.commit(skill("both") | skill("payroll") | skill("theirs", root=".claude/skills"))
    ours = skill("both") | skill("new") | skill("payroll", "user") | skill("crm", "org")
    project.commit(ours)
    refs = project.git("for-each-ref")
    report = compare(run, "skill-sync", upstream, None)
    assert [finding.message for finding in report.findings] == [
        "Forward drop: the core skill 'new' is missing from public.",
        "Reverse leak: the user skill 'payroll' is in public.",
    ]
    assert report.checks["skill-sync"].notes == ["Only in public: theirs."]
    assert project.git("for-each-ref") == refs
    assert not (project.root / ".git/FETCH_HEAD").exists()


def test_a_local_path_takes_the_role_and_branch_of_its_namesake(run, upstream):
    upstream.commit(skill("crm"))
    upstream.git("branch", "bare")
    upstream.commit(skill("hr"))
    listed = [
        {"name": "org", "repo": "git@127.0.0.1:a", "role": "org-overlay", "branch": "bare"},
        {"name": "oss", "repo": "git@127.0.0.1:b"},
    ]
    files = config(upstreams=listed) | skill("crm", "org") | skill("hr", "org")
    report = compare(run, "skill-sync", upstream, files, "org=")
    assert found(report) == [("P1", "skills/hr/SKILL.md", None)]
    assert len(compare(run, "skill-sync", upstream, None, "oss=").findings) == 2


def test_a_drop_becomes_p0_after_two_sync_intervals(project, run, upstream):
    upstream.commit({"README.md": ""})
    for day, files in (("01", skill("old")), ("08", {})):
        project.commit(files, GIT_COMMITTER_DATE=f"2020-01-{day}T00:00:00Z")
        project.git("tag", f"bridge-sync-{day}")
    report = compare(run, "skill-sync", upstream, skill("new"))
    assert [(f.severity, f.target) for f in report.findings] == [("P0", "old"), ("P1", "new")]


def test_licences_and_root_documents(run, upstream):
    lines = [f"line {number}\n" for number in range(40)]
    upstream.commit({"LICENSE": APACHE, "README.md": "".join(lines), "AGENTS.md": "".join(lines)})
    ours = {"README.md": "".join(lines[31:]), "AGENTS.md": "".join(lines[30:]), "CLAUDE.md": "a"}
    report = compare(run, "cross-repo", upstream, ours | {"LICENSE": MIT})
    assert found(report) == [
        ("P0", "LICENSE", None),
        ("P2", "CLAUDE.md", None),
        ("P2", "README.md", None),
    ]
    upstream.commit(ours | {"LICENSE-MIT": MIT})
    assert compare(run, "cross-repo", upstream, None).checks["cross-repo"].status == "pass"


def test_one_missing_upstream_hides_nothing_about_another(project, upstream):
    upstream.commit({"README.md": ""})
    project.commit(skill("new"))
    record = project.record("drift", "--upstream", "../absent", "--upstream", "../public")
    assert record["checks"]["skill-sync"]["status"] == "error"
    assert record["checks"]["skill-sync"]["reason"].startswith("upstream absent: git fetch failed")
    assert record["checks"]["skill-tree"]["status"] == "pass"
    assert [finding["rule"] for finding in record["findings"]] == ["skill-sync"]


def test_a_silent_host_fails_the_check_in_time_and_shows_no_password(run, monkeypatch):
    monkeypatch.setattr(upstreams, "FETCH_SECONDS", 0.5)
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"https://kim:hunter2@127.0.0.1:{server.getsockname()[1]}/a.git"
        report = run("cross-repo", config(upstreams=[{"repo": url}]), cross_repo=True)
    assert "took over 0.5 seconds" in report.checks["cross-repo"].reason
    assert "hunter2" not in report.model_dump_json()


def test_the_repository_cannot_name_a_local_upstream(run, upstream):
    upstream.commit({"README.md": ""})
    report = run("cross-repo", config(upstreams=[{"repo": str(upstream.root)}]), cross_repo=True)
    assert "only with --upstream" in report.checks["cross-repo"].reason


@pytest.mark.parametrize(
    "repo",
    [
        *("--upload-pack=x", "-a/b", "../other", "./a", "a/..", "/srv/a", "~/a", "C:/a", "a"),
        *("file:///srv/a", "ext::x", "fd::3", "git@a::b", "https::x", "http://a.test/b"),
        *("git://a.test/b", "ssh://-oX/b", "-u@a.test:b", "git@-a.test:b", "git@a.test:-b"),
        *("https://a.test/b c", "https://a.test/b\n"),
    ],
)
def test_only_github_https_and_ssh_are_addresses(repo):
    with pytest.raises(Unreadable):
        upstreams.remote_url(repo)


def test_addresses():
    assert upstreams.remote_url("acme/a.b") == "https://github.com/acme/a.b.git"
    for url in ("https://a.test:8443/b/c.git", "ssh://git@a.test:22/b", "git@a.test:b/c.git"):
        assert upstreams.remote_url(url) == url


@pytest.mark.parametrize("branch", ["--all", "main:refs/heads/x", "+main", "*"])
def test_a_branch_is_only_a_name(run, upstream, branch):
    files = config(upstreams=[{"repo": "git@127.0.0.1:a", "branch": branch}])
    report = compare(run, "cross-repo", upstream, files)
    assert "is not a branch name" in report.checks["cross-repo"].reason

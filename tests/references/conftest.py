import pytest


@pytest.fixture
def stale():
    """Runs `refs` and gives `(rule, target)` for each finding."""

    def run(project, *arguments):
        record = project.record("refs", *arguments)
        assert record["outcome"] != "refused", record["reason"]
        return [(finding["rule"], finding["target"]) for finding in record["findings"]]

    return run


@pytest.fixture
def after_removing(project):
    """Commits a document beside some files, then commits their removal."""

    def run(paths, text, document="CLAUDE.md", beside=None):
        files = {path: f"content of {path}\n" for path in paths.split()}
        project.commit({**files, document: text + "\n", **(beside or {})})
        project.git("rm", "-q", "--", *(f":(literal){path}" for path in files))
        project.commit()
        return project

    return run

import pytest

from tests.support.transcripts import Transcript


@pytest.fixture
def session(project):
    """A session in a project that has a few tracked files."""
    files = ["README.md", "docs/año nuevo.md", "docs/index.md", "src/index.md", "src/app.py"]
    project.commit({path: f"The text of {path}.\n" for path in [*files, "scripts/build"]})
    return Transcript(project)


@pytest.fixture
def report(project, session):
    """Saves the session and gives the record."""

    def run(*arguments):
        session.save()
        return project.record("sessions", *arguments)

    return run

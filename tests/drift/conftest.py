import pytest

from checks.drift.audit import audit_drift
from checks.drift.report import DriftOptions


@pytest.fixture
def run(project):
    """Commits the files, and audits with one check."""

    def audit(check, files=None, **options):
        if files is not None:
            project.commit(files)
        return audit_drift(project.open(), DriftOptions(checks=[check], **options))

    return audit

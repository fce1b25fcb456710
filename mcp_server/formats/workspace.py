"""Spells a report's paths as GitHub reads them: from the root of the workflow's repository."""

import os
import re
from pathlib import Path
from typing import Any

from checks.overview.report import OverviewReport
from checks.sources.repository import Repository


def with_workflow_paths(report: OverviewReport, repository: Repository) -> OverviewReport:
    """Unchanged outside GitHub Actions, and where the audited root is that root already."""
    top = _workflow_root(repository)
    if top is None or top not in repository.root.parents:
        return report
    prefix = repository.root.relative_to(top).as_posix()

    def moved(place: Any, **more: Any) -> Any:
        return place.updated(path=f"{prefix}/{place.path}", **more)

    findings = [moved(found, related=list(map(moved, found.related))) for found in report.findings]
    return report.updated(findings=findings)


def _workflow_root(repository: Repository) -> Path | None:
    """The workspace, unless the workflow has checked its own repository out somewhere below."""
    variables = repository.environment.variables
    if not (workspace := variables.get("GITHUB_WORKSPACE")):
        return None
    if repository.git and (name := variables.get("GITHUB_REPOSITORY")):
        origin = repository.git.text("config", "--get", "remote.origin.url", accept=(0, 1))
        if re.search(rf"[/:]{re.escape(name)}(?:\.git)?/?$", origin, re.IGNORECASE):
            return repository.git_root
    return Path(os.path.realpath(workspace))

"""The edge: the only reader of the process's environment."""

import os
import sys
from pathlib import Path

from checks.core.environment import Environment

_MANAGED_DIRS = {
    "darwin": "/Library/Application Support/ClaudeCode",
    "win32": r"C:\Program Files\ClaudeCode",
}


def process_environment(*, serving: bool = False) -> Environment:
    """A server audits the session's directory by default, wherever it was started."""
    variables = dict(os.environ)
    project = variables.get("CLAUDE_PROJECT_DIR") if serving else None
    managed = _MANAGED_DIRS.get(sys.platform, "/etc/claude-code")
    return Environment(
        cwd=Path(project or ".").absolute(),
        home=Path.home().resolve(),
        managed_dir=Path(variables.get("CTXSCOPE_MANAGED_DIR") or managed),
        variables=variables,
    )

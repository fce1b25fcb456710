"""Builds mock MCP servers and the files that configure them."""

import json
import sys
from pathlib import Path

from tests.support import mock_server


def tool(name, description="Does one thing.", *, always_load=None, **fields):
    schema = {"type": "object", "properties": {"id": {"type": "string", "description": "Which."}}}
    meta = {} if always_load is None else {"_meta": {"anthropic/alwaysLoad": always_load}}
    return {"name": name, "description": description, "inputSchema": schema, **meta, **fields}


class Mock:
    """A stdio server: `entry` configures it, and the rest says what happened to it."""

    def __init__(self, project, tools=(), **spec):
        folder = project.base / "mocks"
        folder.mkdir(exist_ok=True)
        self.path = folder / f"{len(list(folder.glob('*.json')))}.json"
        self.path.write_text(json.dumps({"tools": list(tools), **spec}), encoding="utf-8")
        self.marker = Path(f"{self.path}.started")

    def entry(self, *arguments, **keys):
        launch = ["-IS", mock_server.__file__, str(self.path), *arguments]
        return {"command": sys.executable, "args": launch, **keys}

    @property
    def started(self):
        """Its `pids`, `env`, `cwd` and `args`, or None if it never ran."""
        return json.loads(self.marker.read_text(encoding="utf-8")) if self.marker.exists() else None

    @property
    def methods(self):
        return Path(f"{self.path}.methods").read_text(encoding="utf-8").split()


def as_file(data):
    return json.dumps(data, indent=2)


def configure(project, servers):
    """Writes the project's `.mcp.json`."""
    return project.write({".mcp.json": as_file({"mcpServers": servers})})


def configure_user(project, servers=None, **project_state):
    """Writes `~/.claude.json`: the user's servers, and what it holds for this project."""
    state = {"projects": {str(project.root): project_state}, "mcpServers": servers or {}}
    return project.write_home({".claude.json": as_file(state)})


def install_plugin(project, name, manifest=None, files=None):
    """Installs `name@market` without enabling it, and returns its folder."""
    folder = f".claude/plugins/cache/market/{name}/1.0.0"
    contents = {".claude-plugin/plugin.json": {"name": name, **(manifest or {})}, **(files or {})}
    project.write_home({f"{folder}/{path}": as_file(data) for path, data in contents.items()})
    install = {"scope": "user", "installPath": str(project.home / folder), "version": "1.0.0"}
    index = {"version": 2, "plugins": {f"{name}@market": [install]}}
    market = project.home / ".claude/plugins/marketplaces/market"
    known = {"source": {"source": "github", "repo": "example/market"}}
    known |= {"installLocation": str(market), "lastUpdated": "2026-01-01T00:00:00.000Z"}
    offered = [{"name": name, "source": f"./{name}"}]
    catalogue = {"name": "market", "owner": {"name": "Example"}, "plugins": offered}
    project.write_home(
        {
            ".claude/plugins/installed_plugins.json": as_file(index),
            ".claude/plugins/known_marketplaces.json": as_file({"market": known}),
            market / ".claude-plugin/marketplace.json": as_file(catalogue),
        }
    )
    return project.home / folder


def by_name(record):
    """The rows of a report. Of several with one name, that which comes first."""
    return {server["name"]: server for server in reversed(record["servers"])}


def gaps(record):
    return {gap["what"]: gap["reason"] for gap in record["not_measured"]}

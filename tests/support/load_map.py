"""Short ways to ask the load map about a project."""

from checks.clients.claude.models import model_profile
from checks.cost.load_map import measure_load_map
from checks.sources.tokens import token_counter


def load_map(project, path=".", model=None, **variables):
    repository = project.open(path, **variables)
    return measure_load_map(repository, token_counter("estimate"), model_profile(model))


def loads(project, path=".", **variables):
    """When each file loads, by path."""
    return {item.path: item.loads for item in load_map(project, path, **variables).items}


def traps(project, path=".", **variables):
    """The rule, path and line of each finding."""
    return [(f.rule, f.path, f.line) for f in load_map(project, path, **variables).findings]


def with_frontmatter(fields, body="Body.\n"):
    return f"---\n{fields}\n---\n{body}"

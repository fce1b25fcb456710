"""Other ways in which the same commit can be checked out."""

from tests.support.project import Project


def cloned(project, *options, name="clone"):
    """A clone by git's transport, so that a depth and a filter apply."""
    project.git("config", "uploadpack.allowFilter", "true")
    clone = Project(project.base, f"{name}/{project.root.name}")
    project.git("clone", "-q", *options, project.root.as_uri(), clone.root)
    return clone


def links_as_text(project):
    project.git("config", "core.symlinks", "false")
    for path in project.open().listing.symlinks:
        (project.root / path).unlink()
    project.git("checkout", "-q", "--", ".")
    return project


def sparse(project, *patterns):
    """Leaves out every file but those that the patterns name."""
    project.git("sparse-checkout", "set", "--no-cone", *patterns or ["/nothing"])
    return project

"""The audits: synchronous functions from a repository view to a report."""

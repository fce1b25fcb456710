"""One module for each check.

Each has `check(project)`, which yields findings and notes. It raises `NotApplicable` when there
is nothing to compare, and `Unreadable` when it cannot finish.
"""

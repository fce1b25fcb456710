"""The overview in each of its formats, one module a format."""

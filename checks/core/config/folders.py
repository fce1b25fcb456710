"""The `folders` section of the configuration."""

from checks.core.report import Model


class FoldersConfig(Model):
    base: str = ".claude"

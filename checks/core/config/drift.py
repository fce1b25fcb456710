"""The `drift` section of the configuration."""

from checks.core.report import Model


class DriftConfig(Model):
    history: bool | None = None

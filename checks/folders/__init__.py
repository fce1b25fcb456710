"""Audits indexed context folders, the citations of them, and the architecture record."""

"""Validates a CONTEXT.yaml, and scores how complete and specific it is."""

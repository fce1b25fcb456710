"""What past sessions really pulled into context."""

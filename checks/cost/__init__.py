"""What a session carries before the first prompt, and which change would save most."""

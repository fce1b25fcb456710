"""The drift audit: where a repository says one thing and contains another."""

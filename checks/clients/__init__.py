"""Models of the agents that read a repository, and the inventory of context that they fill."""

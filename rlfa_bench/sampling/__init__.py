"""How a learner meets an environment."""

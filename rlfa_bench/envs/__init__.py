"""MDPs, and the assumptions that each one meets."""

"""Q*, the values of policies, and how far off they may be."""

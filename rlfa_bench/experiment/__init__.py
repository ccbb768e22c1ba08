"""Planning a grid, running its tasks, and keeping their results."""

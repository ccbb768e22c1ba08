"""Exact, compiled neighbour search."""

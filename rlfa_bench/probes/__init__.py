"""Quantities computed from a model rather than learnt."""

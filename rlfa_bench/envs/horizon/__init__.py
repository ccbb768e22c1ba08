"""Finite-horizon, time-inhomogeneous problems, as in Long and Han. Steps count from 0."""

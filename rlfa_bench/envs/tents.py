"""Tent-shaped features on a box: each is 1 at a knot, and falls to 0 at the neighbouring knots."""

import numpy as np

from rlfa_bench.core.arrays import Floats


def tents(region: Floats, count: int, states: Floats) -> Floats:
    """Of shape (n, count^dim), with `count` knots on each axis. They are flat beyond the box."""
    low, high = region
    places = (count - 1) * ((states - low) / (high - low)).clip(0, 1)
    features = np.ones((1, len(states)))
    for along in places.T:
        heights = (1 - np.abs(along - np.arange(count)[:, None])).clip(0)
        features = (features[:, None] * heights).reshape(-1, len(states))
    return features.T

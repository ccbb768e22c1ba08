"""Putting coordinates with different units on one scale."""

from dataclasses import dataclass

import numpy as np

from rlfa_bench.core.arrays import Bools, Floats

# The width of a normal distribution's middle 90%, in standard deviations
NORMAL_MIDDLE = 3.29
ROUNDING = 1e-14
FARTHEST = 1e100


@dataclass(frozen=True)
class Scaling:
    centre: Floats
    scale: Floats
    used: Bools  # a constant coordinate takes no part in the search

    @classmethod
    def of(cls, states: Floats, rescale: bool = True) -> "Scaling":
        spread = spreads(states)
        used = spread > 0
        used[0] |= not used.any()
        scale = np.where(rescale & (spread > 0), spread, 1.0)
        return cls(np.where(rescale | ~used, np.median(states, axis=0), 0.0), scale, used)

    def __call__(self, states: Floats) -> Floats:
        return np.ascontiguousarray(self._scaled(states, self.used))

    def offsets(self, states: Floats) -> Floats:
        """The distance from the logged values of the constant coordinates."""
        return np.linalg.norm(self._scaled(states, ~self.used), axis=1)

    def _scaled(self, states: Floats, which: Bools) -> Floats:
        with np.errstate(over="ignore"):
            scaled = (states[:, which] - self.centre[which]) / self.scale[which]
        return np.clip(scaled, -FARTHEST, FARTHEST)


def spreads(states: Floats) -> Floats:
    """Like standard deviations, but unmoved by a heavy tail. Zero for a constant coordinate."""
    found = np.zeros(states.shape[1])
    for axis, values in enumerate(states.T):
        low, high = np.quantile(values, [0.05, 0.95])
        noise = ROUNDING * abs(high)
        if high - low <= noise:
            # Nearly always one value, such as a rare flag: measure the steps away from it.
            steps = np.abs(values - high)
            low, high = 0, np.median(steps[steps > noise]) if steps.max() > noise else 0
        found[axis] = (high - low) / NORMAL_MIDDLE
    return found

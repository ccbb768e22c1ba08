"""Putting coordinates with different units, and labels, on one scale."""

from dataclasses import dataclass

import numpy as np

from rlfa_bench.core.arrays import Bools, Floats, Ints

# The width of a normal distribution's middle 90%, in standard deviations
NORMAL_MIDDLE = 3.29
ROUNDING = 1e-14
FARTHEST = 1e100
# Up to this many labels get an axis each, and all lie as far apart as false and true. More would
# slow the search, so they share one axis, far enough apart that each keeps to its own data.
MOST_AXES, MANY_APART = 12, 100.0


@dataclass(frozen=True)
class Scaling:
    centre: Floats
    scale: Floats
    used: Bools  # a constant coordinate takes no part in the search
    n_labels: Ints  # 0 for a number

    @classmethod
    def of(cls, states: Floats, n_labels: Ints, rescale: bool = True) -> Scaling:
        spread = spreads(states)
        used, labelled = spread > 0, n_labels > 0
        used[0] |= not used.any()
        scale = np.where(rescale & (spread > 0), spread, 1.0)
        widest = (spread / scale)[~labelled].max(initial=0) or 1.0
        apart = widest * np.where(n_labels > MOST_AXES, MANY_APART, NORMAL_MIDDLE)
        centre = np.where((rescale & ~labelled) | ~used, np.median(states, axis=0), 0.0)
        return cls(centre, np.where(labelled, 1 / apart, scale), used, n_labels)

    def __call__(self, states: Floats) -> Floats:
        axes = [
            (states[:, [at]] == np.arange(self.n_labels[at])) / (np.sqrt(2) * self.scale[at])
            for at in np.flatnonzero(self._spread_out)
        ]
        plain = self._scaled(states, self.used & ~self._spread_out)
        return np.ascontiguousarray(np.hstack([plain, *axes]) if axes else plain)

    @property
    def coded(self) -> Bools:
        """By axis of a scaled state: whether it stands for labels."""
        plain = self.n_labels[self.used & ~self._spread_out] > 0
        return np.append(plain, np.ones(self.n_labels[self._spread_out].sum(), bool))

    def offsets(self, states: Floats) -> Floats:
        """The distance from the logged values of the constant coordinates."""
        return np.linalg.norm(self._scaled(states, ~self.used), axis=1)

    @property
    def _spread_out(self) -> Bools:
        return self.used & (self.n_labels > 2) & (self.n_labels <= MOST_AXES)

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

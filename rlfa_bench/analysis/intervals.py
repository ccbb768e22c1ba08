"""The one interval: the jackknife over whole seeds, with Student's t and a term for skewness."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import betaincinv, stdtrit

from rlfa_bench.core.arrays import Floats

# How often an interval may lie wholly above the truth, and wholly below it
Misses = tuple[float, float]
EVEN: Misses = (0.025, 0.025)


@dataclass(frozen=True)
class Estimate:
    """A quantity from all seeds, and again with each seed left out."""

    value: Floats  # (points,), or one number
    left_out: Floats  # (seeds, points), or (seeds,)

    @property
    def seeds(self) -> int:
        return len(self.left_out)

    def map(self, function: Callable[[Floats], Any]) -> Estimate:
        """`function` takes the points along its argument's last axis."""
        with np.errstate(all="ignore"):
            return Estimate(function(self.value), function(self.left_out))

    def at(self, points: Any) -> Estimate:
        return self.map(lambda values: values[..., points])

    def __sub__(self, other: Estimate) -> Estimate:
        with np.errstate(invalid="ignore"):
            return Estimate(self.value - other.value, self.left_out - other.left_out)

    def everywhere(self, condition: Callable[[Floats], Any]) -> Any:
        """At which points it holds, whichever seed is left out."""
        return condition(self.value) & condition(self.left_out).all(axis=0)

    def interval(self, misses: Misses = EVEN) -> tuple[Any, Any]:
        """Student's interval from the jackknife's pseudo-values, longer on the side they lean to.

        The extra length is Johnson's (1978) correction for skewness. Without it that side misses
        too often. For a mean, the pseudo-values are the seeds' own values.
        """
        n = self.seeds
        if n < 2:
            return np.full_like(self.value, -np.inf), np.full_like(self.value, np.inf)
        with np.errstate(all="ignore"):
            deviations = (n - 1) * (self.left_out.mean(axis=0) - self.left_out)
            spread = np.sqrt((deviations**2).sum(axis=0) / (n - 1))
            scores = deviations / np.where(spread > 0, spread, 1)
            skewness = (scores**2 * scores).mean(axis=0)

            def reach(miss: float, lean: Any) -> Any:
                t = stdtrit(n - 1, 1 - miss)
                return (t + np.maximum(lean, 0) * (2 * t**2 + 1) / (6 * n**0.5)) * spread / n**0.5

            return self.value - reach(misses[0], -skewness), self.value + reach(misses[1], skewness)


def scaled(misses: Misses, share: float) -> Misses:
    return misses[0] * share, misses[1] * share


def chance_interval(count: Any, seeds: int, misses: Misses = EVEN) -> tuple[Any, Any]:
    """Clopper and Pearson's exact interval for the chance of what `count` of the seeds did."""
    low = betaincinv(np.maximum(count, 1), seeds - count + 1, misses[0])
    high = betaincinv(count + 1, np.maximum(seeds - count, 1), 1 - misses[1])
    return np.where(count > 0, low, 0), np.where(count < seeds, high, 1)


def missable_share(seeds: int) -> float:
    """A failure rarer than this is absent from all the seeds in more than one study of twenty."""
    return float(1 - 0.05 ** (1 / seeds))

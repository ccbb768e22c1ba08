"""The slope of a curve on the axes that make it straight, with its 95% interval."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from rlfa_bench.analysis.intervals import Estimate, scaled
from rlfa_bench.analysis.statistics import Average, Statistic
from rlfa_bench.core import checks
from rlfa_bench.core.arrays import Floats, Ints
from rlfa_bench.core.checks import InputError

# How often the interval for a slope may lie wholly above it, and wholly below. The first is what
# calls an algorithm slow, and must stay under 2.5% even where a few seeds hide their skewness.
SLOPE_MISSES = (0.015, 0.03)
# Local slopes are taken over at most this many spans: over short ones, rounding would decide them.
MOST_SPANS = 12


@dataclass(frozen=True)
class Rate:
    """error ≈ exp(intercept) · size^slope.

    Where the curve is `computed`, seeds tell nothing, and the limits are the least and the greatest
    of its slope and its later local slopes.
    """

    slope: float
    ci_low: float
    ci_high: float
    intercept: float
    seeds: int
    computed: bool = False

    @property
    def half_width(self) -> float:
        return (self.ci_high - self.ci_low) / 2


@dataclass(frozen=True)
class Line:
    """`level` at the points `x`. Under the claim, its logarithm is straight in `abscissa`."""

    x: Floats
    abscissa: Floats
    level: Estimate
    computed: bool = False

    def __len__(self) -> int:
        return len(self.x)

    def part(self, points: Any) -> Line:
        x, abscissa = self.x[points], self.abscissa[points]
        return replace(self, x=x, abscissa=abscissa, level=self.level.at(points))

    @property
    def early(self) -> slice:
        return slice(0, (len(self) + 1) // 2)

    @property
    def late(self) -> slice:
        """The last third, and three points where there are enough."""
        return slice(-max(min(3, (len(self) + 1) // 2), len(self) // 3), None)

    @cached_property
    def slope(self) -> Estimate:
        return self.slopes_from(np.zeros(1, int)).at(0)

    def slopes_from(self, starts: Ints) -> Estimate:
        """By least squares, from each of these points to the last."""
        taken = np.arange(len(self)) >= starts[:, None]
        centred = taken * (self.abscissa - (taken @ self.abscissa / taken.sum(axis=1))[:, None])
        return self.level.map(lambda level: np.log(level) @ (centred.T / (centred**2).sum(axis=1)))

    def local_slopes(self) -> tuple[Floats, Floats]:
        """Where each span starts, and the slope over it."""
        ends = np.linspace(0, len(self) - 1, min(len(self), MOST_SPANS + 1)).round().astype(int)
        rise = np.diff(np.log(self.level.value[ends]))
        with np.errstate(all="ignore"):
            return self.x[ends[:-1]], rise / np.diff(self.abscissa[ends])

    def fit(self, share_of_risk: float = 1) -> Rate:
        slope = self.slope
        if self.computed:
            local = self.local_slopes()[1]
            later = [*local[-max(2, len(local) // 2) :], slope.value]
            low, high = np.nanmin(later), np.nanmax(later)
        else:
            low, high = slope.interval(scaled(SLOPE_MISSES, share_of_risk))
        intercept = np.log(self.level.value).mean() - slope.value * self.abscissa.mean()
        return Rate(
            *(float(slope.value), float(low), float(high), float(intercept)),
            seeds=slope.seeds,
            computed=self.computed,
        )


def are_identical(values: Floats) -> bool:
    """Whether there are several seeds, and they differ by no more than rounding."""
    return len(values) > 1 and bool(np.allclose(values, values[0], rtol=1e-11, atol=0))


def fit_rate(
    sizes: Any, errors: Any, average: Average = "arithmetic", quantile: float | None = None
) -> Rate:
    """Fit a power law to errors measured over several seeds.

    Errors at several sizes of one run are correlated, so the interval comes from how the seeds
    differ. One seed gives a slope and an infinite interval.

    Args:
        sizes: The sample sizes, all above 0.
        errors: An array of shape (seeds, sizes).
        average: Over the seeds: "arithmetic" or "geometric".
        quantile: A level such as 0.9, to fit that quantile in place of the average.

    Example:
        >>> errors = [[0.31, 0.10, 0.033], [0.29, 0.11, 0.030], [0.33, 0.09, 0.031]]
        >>> round(fit_rate([100, 1000, 10000], errors).slope, 2)
        -0.5
    """
    checks.one_of("average", average, ["arithmetic", "geometric"])
    if quantile is not None and (average != "arithmetic" or not 0 < quantile < 1):
        raise InputError("quantile must lie between 0 and 1, and takes the place of average")
    x, y = checks.finite_array("sizes", sizes), np.atleast_2d(checks.finite_array("errors", errors))
    if x.ndim != 1 or y.ndim != 2 or y.shape[1] != len(x) or not len(y):
        raise InputError(f"errors must have shape (seeds, {x.size}), got {y.shape}")
    if len(x) < 2 or x.min() <= 0 or x.min() == x.max():
        raise InputError("a rate needs at least two different sizes, all above 0")
    order = np.argsort(x, kind="stable")
    x, y = x[order], y[:, order]
    level = Statistic(average, quantile).of(y)
    if not (positive := level.everywhere(lambda value: value > 0)).all():
        at = positive.argmin()
        raise InputError(
            f"errors must be above 0 to have a logarithm, but seed {y[:, at].argmin()} has "
            f"{y[:, at].min():g} at size {x[at]:g}"
        )
    return Line(x, np.log(x), level, are_identical(y)).fit()

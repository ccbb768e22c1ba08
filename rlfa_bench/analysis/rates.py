"""The slope of log error on log size, with a 95% interval built from whole seeds."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from scipy.special import stdtrit

from rlfa_bench.core import checks
from rlfa_bench.core.arrays import Floats
from rlfa_bench.core.checks import InputError

Average = Literal["geometric", "arithmetic"]

# How often the interval for a slope may lie wholly above it, and wholly below. The first is what
# calls an algorithm slow, and must stay under 2.5% even where a few seeds hide their skewness.
SLOPE_MISSES = (0.015, 0.03)


@dataclass(frozen=True)
class Rate:
    """error ≈ exp(intercept) · size^slope."""

    slope: float
    ci_low: float
    ci_high: float
    intercept: float
    seeds: int

    @property
    def half_width(self) -> float:
        return (self.ci_high - self.ci_low) / 2


def fit_rate(sizes: Any, errors: Any, average: Average = "geometric") -> Rate:
    """Fit a power law to `errors`, of shape (seeds, sizes), averaged over the seeds.

    Errors at several sizes of one run are correlated, so the interval comes from how the seeds'
    slopes differ. With one seed it comes from the residuals, and assumes that they are independent.
    The arithmetic average allows zeros, as long as two seeds are above zero at every size.
    """
    checks.one_of("average", average, ["geometric", "arithmetic"])
    x, y = checks.finite_array("sizes", sizes), np.atleast_2d(checks.finite_array("errors", errors))
    if x.ndim != 1 or y.ndim != 2 or y.shape[1] != len(x) or not len(y):
        raise InputError(f"errors must have shape (seeds, {x.size}), got {y.shape}")
    if len(x) < 2 or x.min() <= 0 or x.min() == x.max():
        raise InputError("a rate needs at least two different sizes, all above 0")
    if not has_logarithm(y, average):
        seed, at = np.unravel_index(y.argmin(), y.shape)
        raise InputError(
            f"errors must be above 0 to have a logarithm, but seed {seed} has "
            f"{y[seed, at]:g} at size {x[at]:g}"
        )
    log_x, logs = np.log(x), _log_pseudo_values(y, average)
    centred = log_x - log_x.mean()
    weights = centred / (centred @ centred)
    curve = logs.mean(axis=0)
    slope = float(curve @ weights)
    if len(y) > 1:
        low, high = mean_interval(logs @ weights, SLOPE_MISSES)
    elif len(x) > 2:
        residuals, freedom = curve - curve.mean() - slope * centred, len(x) - 2
        reach = t_quantile(freedom) * np.sqrt(residuals @ residuals / freedom * (weights @ weights))
        low, high = slope - reach, slope + reach
    else:
        low, high = -np.inf, np.inf
    return Rate(slope, float(low), float(high), float(curve.mean() - slope * log_x.mean()), len(y))


def has_logarithm(errors: Floats, average: Average) -> bool:
    if average == "geometric" or len(errors) == 1:
        return bool((errors > 0).all())
    return bool((errors >= 0).all() and ((errors > 0).sum(axis=0) >= 2).all())


def mean_interval(
    values: Floats, misses: tuple[float, float] = (0.025, 0.025)
) -> tuple[float, float]:
    """Student's 95% interval for the mean, lengthened on the side to which the values lean.

    The extra length is Johnson's (1978) correction for skewness. Without it that side misses too
    often.
    """
    n, mean = len(values), float(values.mean())
    if n < 2:
        return -np.inf, np.inf
    deviations = values - mean
    spread = float(np.sqrt(deviations @ deviations / (n - 1)))
    if spread == 0:
        return mean, mean
    scores = deviations / spread
    skewness = float(scores**2 @ scores) / n

    def reach(miss: float, lean: float) -> float:
        t = t_quantile(n - 1, miss)
        return (t + max(lean, 0) * (2 * t**2 + 1) / (6 * n**0.5)) * spread / n**0.5

    return mean - reach(misses[0], -skewness), mean + reach(misses[1], skewness)


def t_quantile(freedom: int, tail: float = 0.025) -> float:
    return float(stdtrit(freedom, 1 - tail))


def _log_pseudo_values(errors: Floats, average: Average) -> Floats:
    """One row a seed, whose mean is the log of the average and whose spread is the jackknife's."""
    n = len(errors)
    if average == "geometric" or n == 1:
        return np.log(errors)
    total, none = errors.sum(axis=0), np.zeros_like(errors[:1])
    # Not total − errors, which cancels where one seed dwarfs the others.
    before = np.vstack([none, errors[:-1].cumsum(axis=0)])
    after = np.vstack([errors[:0:-1].cumsum(axis=0)[::-1], none])
    left_out = np.log(before + after)
    return np.log(total / n) - (n - 1) * (left_out - left_out.mean(axis=0))

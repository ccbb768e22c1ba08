"""What an interval for a slope says about a bound C·x^exponent·(ln x)^log_power."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from rlfa_bench.analysis.rates import Rate, fit_rate, t_quantile
from rlfa_bench.core.arrays import Floats
from rlfa_bench.core.checks import InputError

Bound = Literal["upper", "lower", "tight"]

TOLERANCE = 0.05
KEPT = frozenset({"matches", "within_bound", "holds"})
BROKEN = frozenset({"slower", "faster", "fails"})
MOST_SEEDS_WORTH_NAMING = 1000


@dataclass(frozen=True)
class Band:
    """The slopes that count as the predicted one."""

    low: float
    high: float
    bound: Bound = "upper"

    @classmethod
    def around(
        cls,
        exponent: float,
        sizes: Floats,
        log_power: float = 0,
        tolerance: float = TOLERANCE,
        bound: Bound = "upper",
    ) -> "Band":
        """exponent ± tolerance, stretched to the slope of the bound itself over these sizes."""
        own = exponent
        if log_power:
            if sizes.min() <= 1:
                raise InputError(f"a log power needs sizes above 1, got {sizes.min():g}")
            own += log_power * fit_rate(sizes, np.log(sizes)).slope
        return cls(min(exponent - tolerance, own), max(exponent + tolerance, own), bound)

    @property
    def edges(self) -> list[float]:
        """Those that the claim forbids crossing."""
        return {"upper": [self.high], "lower": [self.low]}.get(self.bound, [self.low, self.high])

    def verdict(self, rate: Rate) -> str:
        if self.bound != "lower" and rate.ci_low > self.high:
            return "slower"
        if self.bound != "upper" and rate.ci_high < self.low:
            return "faster"
        if self.low <= rate.ci_low and rate.ci_high <= self.high:
            return "matches"
        across = any(rate.ci_low <= edge <= rate.ci_high for edge in self.edges)
        return "inconclusive" if across else "within_bound"

    def seeds_to_decide(self, rate: Rate) -> int | None:
        """How many seeds would clear the edge if the slope and its spread stayed as they are."""
        if rate.seeds < 2:
            return None
        edge = min(self.edges, key=lambda edge: abs(edge - rate.slope))
        reach = rate.ci_high - rate.slope if edge > rate.slope else rate.slope - rate.ci_low
        spread = reach * rate.seeds**0.5 / t_quantile(rate.seeds - 1)
        for seeds in range(rate.seeds + 1, MOST_SEEDS_WORTH_NAMING + 1):
            if t_quantile(seeds - 1) * spread / seeds**0.5 < abs(edge - rate.slope):
                return seeds
        return None

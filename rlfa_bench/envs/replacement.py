"""Optimal replacement: Munos and Szepesvári (2008), section 9."""

from functools import cached_property

import numpy as np

from rlfa_bench.core import checks
from rlfa_bench.core.arrays import Floats
from rlfa_bench.envs.compiled import CompiledEnv
from rlfa_bench.envs.noise import Exponential
from rlfa_bench.native.compiled import callback

KEEP = 0
UPKEEP, PRICE, WEAR_RATE, MOST_WEAR = 4.0, 30.0, 0.5, 10.0


@callback
def _formula(parameters: Floats, state: Floats, action: int, mean: Floats) -> float:
    mean[0] = state[0] if action == KEEP else 0.0
    return -UPKEEP * state[0] if action == KEEP else -PRICE


class Replacement(CompiledEnv):
    """Keep a machine of wear x for 4x, or replace it for 30. Wear then grows by Exp(rate ½).

    Wear is clipped at 10, past the threshold for every γ, which leaves Q* as it is.
    """

    formula = staticmethod(_formula)
    # The density of S′ jumps at the current wear, against Assumption 1(c).
    assumptions = frozenset({"ZL2"})

    def __init__(self, gamma: float = 0.6, noise: float = 0.0) -> None:
        deviation = checks.number("noise", noise, least=0)
        super().__init__(gamma, 1, 2, Exponential(1 / WEAR_RATE), (0, MOST_WEAR), "clip", deviation)
        self.parameters = np.zeros(0)

    @cached_property
    def threshold(self) -> float:
        """The wear from which it is best to replace."""
        from scipy.optimize import brentq

        def regret(x: float) -> float:
            return float(self._kept(x, x) - self._kept(0.0, x) + PRICE)

        return float(brentq(regret, 0, MOST_WEAR, xtol=1e-14))

    @property
    def landmarks(self) -> Floats:
        return np.array([[self.threshold]])

    def q_star(self, states: Floats) -> Floats:
        wear = checks.points("states", states, 1)[:, 0]
        below = np.minimum(wear, self.threshold)
        keep = self._kept(below, self.threshold) - UPKEEP * (wear - below)
        replace = self._kept(self.threshold, self.threshold)
        return np.column_stack([keep, np.full(len(wear), replace)])

    def _kept(self, wear: Floats | float, threshold: float) -> Floats:
        """The value, below the threshold, of keeping the machine until it gets there."""
        rate = WEAR_RATE * (1 - self.gamma)
        relief = self.gamma * np.expm1(rate * (wear - threshold)) / rate
        return UPKEEP * (relief - wear) / (1 - self.gamma)

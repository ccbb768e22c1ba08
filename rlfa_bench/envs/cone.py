"""Zhao and Lai, section VI-B: with next states that ignore (s, a), Q learning is regression."""

import math
from functools import cached_property

import numpy as np

from rlfa_bench.core import checks
from rlfa_bench.core.arrays import Floats
from rlfa_bench.envs.compiled import CompiledEnv, level_of
from rlfa_bench.envs.contract import every_pair
from rlfa_bench.envs.noise import UnitUniform
from rlfa_bench.native.compiled import callback


@callback
def _formula(parameters: Floats, state: Floats, action: int, mean: Floats) -> float:
    squares = 0.0
    for i in range(len(state)):
        squares += (state[i] - 0.5) ** 2
        mean[i] = 0.0
    bonus = (1 - level_of(action, parameters[0])) / 8
    return np.sqrt(len(state)) / 2 - np.sqrt(squares) + bonus


class Cone(CompiledEnv):
    """S′ is uniform on [0, 1]^d, and r = √d/2 − ‖s − ½‖ + (1 − u)/8 for the action's level u.

    The cone is Lipschitz and no smoother, which is what makes the minimax rate show.
    """

    formula = staticmethod(_formula)
    assumptions = frozenset({"ZL1", "ZL2"})

    def __init__(
        self, dim: int = 1, gamma: float = 0.5, n_actions: int = 2, noise: float = 0.5
    ) -> None:
        deviation = checks.number("noise", noise, least=0)
        super().__init__(gamma, dim, n_actions, UnitUniform(), (0, 1), "clip", deviation)
        self.parameters = np.array([self.n_actions], float)
        self.landmarks = np.full((1, self.dim), 0.5)

    def q_star(self, states: Floats) -> Floats:
        pairs = every_pair(checks.points("states", states, self.dim), self.n_actions)
        return self.reward(*pairs).reshape(self.n_actions, -1).T + self._future

    @cached_property
    def _future(self) -> float:
        peak = self.reward(self.landmarks, np.zeros(1, np.int64))[0]
        return float(self.gamma / (1 - self.gamma) * (peak - _mean_distance(self.dim)))


def _mean_distance(dim: int) -> float:
    """E‖S − ½‖, from |x| = ∫ (1 − exp(−x²t²))/t² dt / √π, in which the coordinates factorise."""
    # In log t the integrand is analytic and decays both ways: the trapezoid rule is exact to 1e-12.
    spacing = 0.125
    t = np.exp(np.arange(-36, 32, spacing))
    closed = np.log(np.sqrt(np.pi) * np.vectorize(math.erf)(t / 2) / t)
    log_factor = np.where(t < 0.01, -(t**2) / 12 + t**4 / 360, closed)
    return float(spacing * np.sum(-np.expm1(dim * log_factor) / t) / np.sqrt(np.pi))

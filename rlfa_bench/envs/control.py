"""Steering towards a goal in [0, 1]^d. The dynamics and the best action depend on the state."""

import numpy as np

from rlfa_bench.core import checks
from rlfa_bench.core.arrays import Floats
from rlfa_bench.envs.compiled import CompiledEnv, level_of
from rlfa_bench.envs.noise import Normal
from rlfa_bench.native.compiled import callback, inlined

GOAL = 0.625


@inlined
def steer(state: Floats, level: float, mean: Floats) -> None:
    for i in range(len(state)):
        mean[i] = 0.1 + 0.6 * state[i] + 0.2 * state[i - 1] + 0.2 * level


@callback
def _formula(parameters: Floats, state: Floats, action: int, mean: Floats) -> float:
    level = level_of(action, parameters[0])
    steer(state, level, mean)
    squares = 0.0
    for x in state:
        squares += (x - GOAL) ** 2
    return 1 - np.sqrt(squares / len(state)) - 0.05 * (1 + level) * state[0]


class Control(CompiledEnv):
    """With u in [−1, 1] the action's level, and coordinates taken in a ring:

    S′_i = 0.1 + 0.6·s_i + 0.2·s_(i−1) + 0.2·u + Gaussian noise, reflected into [0, 1],
    r = 1 − ‖s − ⅝‖/√d − 0.05·(1 + u)·s_1.
    """

    formula = staticmethod(_formula)
    assumptions = frozenset({"ZL1", "ZL2"})
    kink = GOAL

    def __init__(
        self,
        dim: int = 1,
        gamma: float = 0.9,
        n_actions: int = 2,
        noise: float = 0.3,
        state_noise: float = 0.2,
    ) -> None:
        scale = checks.positive("state_noise", state_noise)
        super().__init__(
            gamma,
            dim,
            n_actions,
            Normal(scale),
            reward_noise=checks.number("noise", noise, least=0),
        )
        # How much the noise shrinks E cos(π·S′), which the manufactured reward needs
        damping = np.exp(-((np.pi * scale) ** 2) / 2)
        self.parameters = np.array([self.n_actions, self.gamma, damping])
        self.landmarks = np.full((1, self.dim), self.kink)

"""The control problem's dynamics, with the reward that makes a chosen function its Q*."""

import numpy as np

from rlfa_bench.core import checks
from rlfa_bench.core.arrays import Floats
from rlfa_bench.envs.compiled import level_of
from rlfa_bench.envs.contract import every_pair
from rlfa_bench.envs.control import Control, steer
from rlfa_bench.native.compiled import callback, inlined, kernel


@inlined
def _waves(state: Floats, damping: float) -> float:
    """V* less its constant. Reflected Gaussian noise multiplies cos(πmx) by damping^(m²)."""
    total, product = 0.0, 1.0
    for x in state:
        wave = np.cos(np.pi * x)
        total += 2 * wave * wave - 1
        product *= damping * wave
    return 0.15 * damping**4 * total / len(state) + 0.1 * product


@inlined
def _gap(state: Floats, action: int, n_actions: float) -> float:
    total = 0.0
    for x in state:
        total += x
    ideal = np.cos(np.pi * total / len(state))
    best = int(np.rint((ideal + 1) / 2 * (n_actions - 1)))
    return (
        (level_of(action, n_actions) - ideal) ** 2 - (level_of(best, n_actions) - ideal) ** 2
    ) / 8


@kernel
def _q_star(parameters: Floats, state: Floats, action: int, mean: Floats) -> float:
    return 1 / (1 - parameters[1]) + _waves(state, 1.0) - _gap(state, action, parameters[0])


@callback
def _formula(parameters: Floats, state: Floats, action: int, mean: Floats) -> float:
    n_actions, gamma, damping = parameters[0], parameters[1], parameters[2]
    steer(state, level_of(action, n_actions), mean)
    future = 1 / (1 - gamma) + _waves(mean, damping)
    return _q_star(parameters, state, action, mean) - gamma * future


class Manufactured(Control):
    """Q* = V* − gap and r = Q* − γ·E V*(S′), which lies in [0, 1.5], with

        V*(s) = 1/(1−γ) + 0.15·mean_i cos(2π·s_i) + 0.1·Π_i cos(π·s_i),

    and a gap of (u − cos(π·mean_i s_i))²/8, less its least value over the levels u.
    """

    formula = staticmethod(_formula)
    kink = 0.5

    def q_star(self, states: Floats) -> Floats:
        pairs = every_pair(checks.points("states", states, self.dim), self.n_actions)
        return self.evaluate(_q_star, *pairs)[0].reshape(self.n_actions, -1).T

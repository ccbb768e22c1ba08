"""A problem on all of R^d, with the bounded drift that Zhao and Lai's Assumption 3 needs."""

import numpy as np

from rlfa_bench.core import checks
from rlfa_bench.core.arrays import Floats
from rlfa_bench.envs.compiled import CompiledEnv, level_of
from rlfa_bench.envs.noise import Cauchy, Noise, Normal
from rlfa_bench.native.compiled import callback, inlined

STEP_NOISE = 0.5
TAILS: dict[str, Noise] = {"gaussian": Normal(STEP_NOISE), "cauchy": Cauchy(STEP_NOISE)}


@inlined
def drift(x: float, level: float) -> float:
    """A coordinate's next value before noise, which lies within ±3/2."""
    return x / np.sqrt(1 + x**2) + 0.5 * level


@callback
def _formula(parameters: Floats, state: Floats, action: int, mean: Floats) -> float:
    level = level_of(action, parameters[0])
    squares = 0.0
    for i in range(len(state)):
        mean[i] = drift(state[i], level)
        squares += (state[i] - 0.25) ** 2
    return 0.5 / (1 + squares / len(state)) + 0.25 * (1 + np.sin(state[0]))


class Unbounded(CompiledEnv):
    """With u in [−1, 1] the action's level:

        S′_i = s_i/√(1 + s_i²) + u/2 + noise of scale ½,
        r = ½/(1 + ‖s − ¼‖²/d) + (1 + sin s_1)/4.

    The reward varies however far out, so the sup error over [−reach, reach]^d need not vanish.
    """

    formula = staticmethod(_formula)

    def __init__(
        self,
        dim: int = 2,
        gamma: float = 0.9,
        n_actions: int = 2,
        noise: float = 0.3,
        tails: str = "gaussian",
        reach: float = 8.0,
    ) -> None:
        law = TAILS[checks.one_of("tails", tails, TAILS)]
        bounds = (-checks.positive("reach", reach), reach)
        super().__init__(
            gamma, dim, n_actions, law, bounds, "none", checks.number("noise", noise, 0)
        )
        self.parameters = np.array([self.n_actions], float)
        # On the line no problem meets (11), and Cauchy noise has no mean, against (g′).
        light = tails == "gaussian" and self.dim > 1
        self.assumptions = frozenset({"ZL1", "ZL3"} if light else {"ZL1"})

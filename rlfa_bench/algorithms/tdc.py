"""TD with gradient correction (Sutton and others, 2009), which converges off policy."""

from typing import Any

import numpy as np

from rlfa_bench.algorithms.linear_values import LinearValues, Problem, dot, step_of, td_error
from rlfa_bench.algorithms.step_sizes import StepSize, schedule_of, steps_after
from rlfa_bench.core.arrays import Floats
from rlfa_bench.core.transitions import Transitions
from rlfa_bench.native.compiled import summing


class TDC(LinearValues):
    """θ ← θ + α_n·ρ·(δφ − γφ′·φᵀw) and w ← w + β_n·(ρδ − φᵀw)·φ, with δ the TD error.

    Args:
        step_size: α_n. The default is 500/(2500 + n), divided by the largest ρ‖φ‖².
        fast_step_size: β_n. The default is 92/(2500 + n)^(2/3), divided by the same.
    """

    def __init__(
        self,
        step_size: StepSize | float | None = None,
        fast_step_size: StepSize | float | None = None,
    ) -> None:
        self.slow = None if step_size is None else schedule_of(step_size)
        self.fast = None if fast_step_size is None else schedule_of(fast_step_size)

    def _begin(self, problem: Problem) -> None:
        super()._begin(problem)
        self.w = np.zeros_like(self.theta)
        self._schedules = (
            self.slow or StepSize(500 * self._step_unit, 2500).schedule,
            self.fast or StepSize(92 * self._step_unit, 2500, power=2 / 3).schedule,
        )

    def partial_fit(self, data: Transitions) -> None:
        alpha, beta = (steps_after(each, self.steps, len(data)) for each in self._schedules)
        _learn(self.theta, self.w, alpha, beta, *self.problem.as_table(data))
        self.steps += len(data)


@summing
def _learn(theta: Floats, w: Floats, alpha: Floats, beta: Floats, known: Any, steps: Any) -> None:
    for t in range(len(steps[0])):
        phi, phi_next, reward, gamma, rho = step_of(known, steps, t)
        delta, expected = td_error(theta, phi, phi_next, reward, gamma), dot(phi, w)
        for i in range(len(theta)):
            theta[i] += alpha[t] * rho * (delta * phi[i] - gamma * expected * phi_next[i])
            w[i] += beta[t] * (rho * delta - expected) * phi[i]

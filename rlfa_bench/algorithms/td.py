"""TD(0) with linear features (Sutton, 1988), and the mean of its iterates."""

from typing import Any

import numpy as np

from rlfa_bench.algorithms.linear_values import LinearValues, Problem, step_of, td_error
from rlfa_bench.algorithms.step_sizes import StepSize, schedule_of, steps_after
from rlfa_bench.core import checks
from rlfa_bench.core.arrays import Floats
from rlfa_bench.core.transitions import Transitions
from rlfa_bench.native.compiled import summing


class TD(LinearValues):
    """θ ← θ + α_n·ρ·δ·φ, with δ = r + γ·φ′ᵀθ − φᵀθ. Off policy it may diverge.

    Args:
        step_size: α_n. The default is 10/(100 + n)^(2/3), divided by the largest ρ‖φ‖².
        average: whether the estimate is the mean of the iterates (Polyak and Ruppert).
    """

    def __init__(self, step_size: StepSize | float | None = None, average: bool = True) -> None:
        self.schedule = None if step_size is None else schedule_of(step_size)
        self.average = bool(checks.one_of("average", average, (True, False)))

    def _begin(self, problem: Problem) -> None:
        super()._begin(problem)
        self._alpha = self.schedule or StepSize(10 * self._step_unit, 100, power=2 / 3).schedule
        self._total = np.zeros_like(self.theta)

    @property
    def weights(self) -> Floats:
        return self._total / self.steps if self.average and self.steps else self.theta

    def partial_fit(self, data: Transitions) -> None:
        alpha = steps_after(self._alpha, self.steps, len(data))
        _learn(self.theta, self._total, alpha, *self.problem.as_table(data))
        self.steps += len(data)


@summing
def _learn(theta: Floats, total: Floats, alpha: Floats, known: Any, steps: Any) -> None:
    for t in range(len(steps[0])):
        phi, phi_next, reward, gamma, rho = step_of(known, steps, t)
        delta = td_error(theta, phi, phi_next, reward, gamma)
        step = alpha[t] * rho * delta
        for i in range(len(theta)):
            theta[i] += step * phi[i]
            total[i] += theta[i]

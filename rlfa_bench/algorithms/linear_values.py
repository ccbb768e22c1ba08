"""What the learners of a linear value function v(s) = φ(s)ᵀθ share."""

from typing import Any

import numpy as np

from rlfa_bench.algorithms.table_problem import EvaluationProblem, FeatureProblem
from rlfa_bench.core.arrays import Floats
from rlfa_bench.native.compiled import inlined

type Problem = EvaluationProblem | FeatureProblem


class LinearValues:
    access = "evaluation"

    def begin_table(self, problem: EvaluationProblem) -> None:
        self._begin(problem)

    def begin_features(self, problem: FeatureProblem) -> None:
        self._begin(problem)

    def _begin(self, problem: Problem) -> None:
        self.problem, self.theta, self.steps = problem, np.array(problem.first_weights, float), 0
        features, ratios = problem.typical()
        # The papers take features of norm 1 at most. Default steps are divided by this instead.
        largest = (ratios.max(axis=1) * (features**2).sum(axis=1)).max()
        self._step_unit = 1 / float(largest or 1)

    @property
    def weights(self) -> Floats:
        return self.theta

    def v(self, states: Floats) -> Floats:
        if not np.isfinite(weights := self.weights).all():
            raise OverflowError("the weights have diverged")
        return self.problem.features_at(states) @ weights


@inlined
def step_of(known: Any, steps: Any, t: int) -> tuple[Floats, Floats, float, float, float]:
    """φ(s), φ(s′), the reward, the discount (0 after an end), and ρ = π(a | s) / b(a | s)."""
    (features, ratios, gamma), (states, actions, rewards, next_states, terminated) = known, steps
    s, s_next = np.uint32(states[t]), np.uint32(next_states[t])
    rho = ratios[s, np.uint32(actions[t])]
    return features[s], features[s_next], rewards[t], gamma * (not terminated[t]), rho


@inlined
def td_error(theta: Floats, phi: Floats, phi_next: Floats, reward: float, gamma: float) -> float:
    delta = reward
    for i in range(len(theta)):
        delta += (gamma * phi_next[i] - phi[i]) * theta[i]
    return delta


@inlined
def dot(left: Floats, right: Floats) -> float:
    total = 0.0
    for i in range(len(left)):
        total += left[i] * right[i]
    return total

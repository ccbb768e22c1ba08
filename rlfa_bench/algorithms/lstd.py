"""Least-squares temporal differences (Bradtke and Barto, 1996)."""

from typing import Any

import numpy as np

from rlfa_bench.algorithms.linear_values import LinearValues, Problem, step_of
from rlfa_bench.core.arrays import Floats
from rlfa_bench.core.transitions import Transitions
from rlfa_bench.native.compiled import summing

# Singular values under this share of the largest are the rounding of long sums.
NEGLIGIBLE = 1e-10


class LSTD(LinearValues):
    """Solves Aθ = b, with A = Σ ρ·φ(φ − γφ′)ᵀ and b = Σ ρ·r·φ, by least squares if need be."""

    def _begin(self, problem: Problem) -> None:
        super()._begin(problem)
        self.a, self.b = np.zeros((len(self.theta),) * 2), np.zeros_like(self.theta)

    @property
    def weights(self) -> Floats:
        # In the features' own units, so that a small feature is not taken for rounding
        units = np.abs(self.problem.typical()[0]).max(axis=0)
        units[units == 0] = 1
        solution = np.linalg.lstsq(self.a / np.outer(units, units), self.b / units, NEGLIGIBLE)[0]
        return solution / units

    def partial_fit(self, data: Transitions) -> None:
        _learn(self.a, self.b, *self.problem.as_table(data))


@summing
def _learn(a: Floats, b: Floats, known: Any, steps: Any) -> None:
    for t in range(len(steps[0])):
        phi, phi_next, reward, gamma, rho = step_of(known, steps, t)
        for i in range(len(b)):
            weight = rho * phi[i]
            if weight or len(b) <= 8:  # most of many local features are 0
                b[i] += weight * reward
                for j in range(len(b)):
                    a[i, j] += weight * (phi[j] - gamma * phi_next[j])

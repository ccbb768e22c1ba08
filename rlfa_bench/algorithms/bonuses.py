"""The function classes of Algorithm 2, each with its bonus. λ is `penalty`."""

from collections.abc import Callable
from dataclasses import replace
from typing import Protocol

import numpy as np

from rlfa_bench.approximators.growing_ridge import (
    GROWTH,
    GrowingKernelRidge,
    GrowingLinearRidge,
    GrowingRidge,
)
from rlfa_bench.approximators.kernels import Kernel, checked_kernel
from rlfa_bench.core import checks
from rlfa_bench.envs.horizon.contract import Problem

# Up to this many state-action pairs, a kernel is replaced by features that give it exactly.
MOST_FACTORED_PAIRS = 1024


class Bonus(Protocol):
    def prepare(self, problem: Problem) -> tuple[Problem, Callable[[], GrowingRidge]]:
        """The problem with the features to use, and what makes the regression of each step."""

    def basis_size(self, problem: Problem, episodes: int) -> float:
        """At most how many basis functions are stored."""


class LinearBonus:
    """(71): β·(φᵀΛ⁻¹φ)^(1/2), with Λ = Σφφᵀ + λI."""

    def __init__(self, penalty: float = 1.0) -> None:
        self.penalty = checks.positive("penalty", penalty)

    def prepare(self, problem: Problem) -> tuple[Problem, Callable[[], GrowingRidge]]:
        return problem, lambda: GrowingLinearRidge(problem.dim, self.penalty)

    def basis_size(self, problem: Problem, episodes: int) -> float:
        return problem.dim


class KernelBonus:
    """β·λ^(−1/2)·(k(z, z) − k_zᵀ(K + λI)⁻¹k_z)^(1/2), which is (71) for a linear kernel."""

    def __init__(self, kernel: Kernel, penalty: float = 1.0) -> None:
        self.kernel, self.penalty = checked_kernel(kernel), checks.positive("penalty", penalty)

    def prepare(self, problem: Problem) -> tuple[Problem, Callable[[], GrowingRidge]]:
        if problem.n_states is None or not _factored_pairs(problem):
            return problem, lambda: GrowingKernelRidge(self.kernel, problem.dim, self.penalty)
        pairs = problem.features(np.arange(problem.n_states)).reshape(-1, problem.dim)
        # Equal inputs must get equal features to the last digit, or rounding would break ties.
        points, of_pair = np.unique(pairs, axis=0, return_inverse=True)
        values, vectors = np.linalg.eigh(self.kernel(points, points))
        if values[0] < -1e-9 * values[-1]:
            raise checks.InputError("the kernel is not positive semi-definite")
        kept = values >= 1e-14 * values[-1]
        factor = vectors[:, kept] * np.sqrt(values[kept])
        table = factor[of_pair.reshape(-1, problem.n_actions)]
        factored = replace(problem, dim=table.shape[-1], features=table.__getitem__)
        return LinearBonus(self.penalty).prepare(factored)

    def basis_size(self, problem: Problem, episodes: int) -> float:
        return _factored_pairs(problem) or GROWTH * episodes


def _factored_pairs(problem: Problem) -> int:
    pairs = (problem.n_states or 0) * problem.n_actions
    return pairs if pairs <= MOST_FACTORED_PAIRS else 0

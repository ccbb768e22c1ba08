"""Ridge regression on given features: Long and Han, (69) and (70)."""

import numpy as np

from rlfa_bench.approximators.contract import (
    Function,
    Penalty,
    Regression,
    checked_inputs,
    checked_targets,
)
from rlfa_bench.core import checks
from rlfa_bench.core.arrays import Floats


class LinearRidge:
    """The default, λ = 1/n, gives the matrix Σφφᵀ + I. With λ = 0 the least norm decides."""

    def __init__(self, penalty: float = 1.0, penalty_exponent: float = 1.0) -> None:
        self.penalty = Penalty(penalty, penalty_exponent)

    def on(self, inputs: Floats, rng: np.random.Generator | None = None) -> RidgeRegression:
        inputs = checked_inputs(inputs)
        return RidgeRegression(inputs, self.penalty(len(inputs)))

    def memory(self, n: int, dim: int, held: int = 0) -> float:
        needed = 8.0 * dim * (n + held + 3 * dim)
        checks.fits_in_memory(
            f"a regression on {n:,} × {dim:,} features", needed, "take fewer samples or features"
        )
        return needed


class RidgeRegression(Regression):
    def __init__(self, features: Floats, penalty: float) -> None:
        self._features = features
        gram = features.T @ features
        gram[np.diag_indices_from(gram)] += penalty * len(features)
        self._root = inverse_root(gram)

    def weights(self, targets: Floats) -> Floats:
        moments = checked_targets(targets, len(self._features)) @ self._features
        return self._root @ (moments @ self._root)

    def fit(self, targets: Floats) -> Function:
        weights = self.weights(targets)
        return lambda points: points @ weights


def inverse_root(matrix: Floats) -> Floats:
    """R such that RRᵀ is the pseudo-inverse of a positive semi-definite matrix."""
    values, vectors = np.linalg.eigh(matrix)
    kept = values > len(values) * np.finfo(float).eps * values[-1]
    return vectors[:, kept] / np.sqrt(values[kept])


class LinearScores:
    """θ·x, with the derivatives that `Network` has, for a softmax policy."""

    def initial(self, dim: int, rng: np.random.Generator) -> Floats:
        return np.zeros(dim)

    def size(self, dim: int) -> int:
        return dim

    def values(self, theta: Floats, inputs: Floats) -> Floats:
        return inputs.dot(theta)

    def pullback(self, theta: Floats, inputs: Floats, weights: Floats) -> Floats:
        return weights.dot(inputs)

    def jacobian(self, theta: Floats, inputs: Floats) -> Floats:
        return inputs

    def tangent_kernel(self, theta: Floats, inputs: Floats) -> Floats:
        return inputs @ inputs.T

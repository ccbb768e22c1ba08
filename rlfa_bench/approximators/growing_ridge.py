"""The regression (17), updated one sample at a time instead of being solved afresh.

A sample's target is its reward plus the value of its successor. Values change with every update,
so successors are given as positions in the array of values.
"""

from typing import Protocol

import numpy as np

from rlfa_bench.approximators.kernels import Kernel
from rlfa_bench.core.arrays import Floats
from rlfa_bench.core.checks import InputError
from rlfa_bench.core.compiled import compiled

GROWTH = 1.5


class GrowingRidge(Protocol):
    """With b(z) the basis at z, the fit is weights·b(z), and the last update lowered the variance
    at z by (direction·b(z))². The variance is the square of the bonus (71) over β."""

    weights: Floats
    direction: Floats

    def update(self, point: Floats, reward: float, successor: int, values: Floats) -> None: ...

    def basis(self, points: Floats, first: int = 0) -> Floats:
        """The basis functions from `first` on, with shape (functions, points)."""

    def variances(self, points: Floats, basis: Floats) -> Floats: ...


class GrowingLinearRidge:
    """Keeps Λ⁻¹ and, for each successor, the sum of the features that led to it."""

    def __init__(self, dim: int, penalty: float) -> None:
        self._inverse = np.eye(dim) / penalty
        self._reward_sum, self._sums = np.zeros(dim), np.zeros((dim, 0))
        self.weights, self.direction = np.zeros(dim), np.zeros(dim)

    def update(self, point: Floats, reward: float, successor: int, values: Floats) -> None:
        if len(values) > self._sums.shape[1]:
            self._sums = with_room(self._sums, len(point), len(values))
        state = self._inverse, self._reward_sum, self._sums, self.weights, self.direction
        _update_linear(point, reward, successor, values, *state)

    def basis(self, points: Floats, first: int = 0) -> Floats:
        return points.T[first:]

    def variances(self, points: Floats, basis: Floats) -> Floats:
        return np.vecdot(points.dot(self._inverse), points)


class GrowingKernelRidge:
    """The basis is k(z_i, ·). Keeps W, the inverse of the Cholesky factor of K + λI."""

    def __init__(self, kernel: Kernel, dim: int, penalty: float) -> None:
        self._kernel, self._penalty = kernel, penalty
        self._points, self._whitener = np.zeros((0, dim)), np.zeros((0, 0))
        self._rewards, self._successors = np.zeros(0), np.zeros(0, np.int64)
        self.weights, self.direction = np.zeros(0), np.zeros(0)

    def update(self, point: Floats, reward: float, successor: int, values: Floats) -> None:
        k = len(self._points)
        self._points = np.concatenate([self._points, point[None]])
        self._rewards = np.append(self._rewards, reward)
        self._successors = np.append(self._successors, successor)
        self._whitener = with_room(self._whitener, k + 1, k + 1)
        old, whitener = self._whitener[:k, :k], self._whitener[: k + 1, : k + 1]

        column = self.basis(point[None])[:, 0]
        whitened = old @ column[:k]
        pivot = column[k] + self._penalty - whitened @ whitened
        if not pivot > 0:
            raise InputError(
                "the kernel is not positive semi-definite, or the penalty is too small"
            )
        whitener[k, :k], whitener[k, k] = -whitened @ old, 1
        whitener[k] /= np.sqrt(pivot)
        self.direction = whitener[k] / np.sqrt(self._penalty)
        self.weights = (whitener @ (self._rewards + values[self._successors])) @ whitener

    def basis(self, points: Floats, first: int = 0) -> Floats:
        return self._kernel(self._points[first:], points)

    def variances(self, points: Floats, basis: Floats) -> Floats:
        whitened = basis.T @ self._whitener[: len(basis), : len(basis)].T
        return (self._kernel.diagonal(points) - np.vecdot(whitened, whitened)) / self._penalty


def with_room(array: Floats, *shape: int) -> Floats:
    """The array itself if it is large enough, and otherwise a larger copy padded with zeros."""
    sizes = [
        has if needs <= has else max(needs, int(GROWTH * has))
        for has, needs in zip(array.shape, shape, strict=True)
    ]
    if tuple(sizes) == array.shape:
        return array
    larger = np.zeros(sizes)
    larger[tuple(map(slice, array.shape))] = array
    return larger


@compiled(fastmath={"reassoc", "contract"})
def _dot(x: Floats, y: Floats) -> float:
    total = 0.0
    for i in range(len(y)):
        total += x[i] * y[i]
    return total


@compiled()
def _update_linear(
    point: Floats,
    reward: float,
    successor: int,
    values: Floats,
    inverse: Floats,
    reward_sum: Floats,
    sums: Floats,
    weights: Floats,
    direction: Floats,
) -> None:
    dim = len(point)
    moments = np.empty(dim)  # Σ φ·y
    for i in range(dim):
        direction[i] = _dot(inverse[i], point)
        reward_sum[i] += reward * point[i]
        sums[i, successor] += point[i]
        moments[i] = reward_sum[i] + _dot(sums[i], values)
    direction /= np.sqrt(1 + _dot(direction, point))
    for i in range(dim):
        row, factor = inverse[i], direction[i]
        for j in range(dim):
            row[j] -= factor * direction[j]  # Sherman and Morrison
        weights[i] = _dot(row, moments)

"""The regression (17), updated one sample at a time instead of being solved afresh.

A sample's target is its reward plus the value of its successor. Values change with every update,
so successors are given as positions in the array of values.
"""

import math
from typing import Protocol

import numpy as np

from rlfa_bench.approximators.kernels import Kernel
from rlfa_bench.core.arrays import Floats
from rlfa_bench.core.checks import InputError
from rlfa_bench.native.compiled import compiled
from rlfa_bench.native.lanes import WIDTH, lane_rows

GROWTH = 1.5


class GrowingRidge(Protocol):
    """With b(z) the basis at z, the fit is weights·b(z), and the last update lowered the variance
    at z by (direction·b(z))². The variance is the square of the bonus (71) over β."""

    weights: Floats
    direction: Floats
    grows: bool  # whether each update adds a basis function

    def update(self, point: Floats, reward: float, successor: int, values: Floats) -> None: ...

    def described(self, features: Floats) -> tuple[Floats, Floats]:
        """From features (n, actions, d), the basis (n, actions, functions) and the variances."""

    def newest(self, points: Floats, first: int) -> Floats:
        """The basis functions from `first` on, with shape (functions, points)."""


class GrowingLinearRidge:
    """Keeps Λ⁻¹ and, for each successor, the sum of the features that led to it."""

    grows = False

    def __init__(self, dim: int, penalty: float) -> None:
        self._inverse = np.eye(dim) / penalty
        self._reward_sum, self._sums = np.zeros(dim), np.zeros((dim, 0))
        self._moments, self.weights, self.direction = np.zeros(dim), np.zeros(dim), np.zeros(dim)

    def update(self, point: Floats, reward: float, successor: int, values: Floats) -> None:
        update_linear(point, reward, successor, values, *self.arrays(len(values)))

    def arrays(self, successors: int) -> tuple[Floats, Floats, Floats, Floats, Floats, Floats]:
        """The last arguments of `update_linear`, with room for so many successors."""
        if successors > self._sums.shape[1]:
            self._sums = with_room(self._sums, len(self._sums), successors)
        sums = self._reward_sum, self._sums, self._moments
        return self._inverse, *sums, self.weights, self.direction

    def described(self, features: Floats) -> tuple[Floats, Floats]:
        return features, _quadratic_forms(self._inverse, features)

    def newest(self, points: Floats, first: int) -> Floats:
        return points.T[first:]


class GrowingKernelRidge:
    """The basis is k(z_i, ·). Keeps W, the inverse of the Cholesky factor of K + λI."""

    grows = True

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

        column = self._kernel(point[None], self._points)[0]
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

    def described(self, features: Floats) -> tuple[Floats, Floats]:
        points, k = features.reshape(-1, features.shape[-1]), len(self._points)
        basis = self._kernel(points, self._points)
        whitened = basis @ self._whitener[:k, :k].T
        variances = (self._kernel.diagonal(points) - np.vecdot(whitened, whitened)) / self._penalty
        return basis.reshape(*features.shape[:2], k), variances.reshape(features.shape[:2])

    def newest(self, points: Floats, first: int) -> Floats:
        return self._kernel(self._points[first:], points)


def with_room(array: Floats, *shape: int) -> Floats:
    """The array itself if it is large enough, and otherwise a larger copy padded with zeros."""
    sizes = [
        has if needs <= has else max(needs, int(GROWTH * has))
        for has, needs in zip(array.shape, shape, strict=True)
    ]
    if tuple(sizes) == array.shape:
        return array
    entries = math.prod(sizes)
    larger = lane_rows(-(-entries // WIDTH)).ravel()[:entries].reshape(sizes)
    larger[tuple(map(slice, array.shape))] = array
    return larger


@compiled(fastmath={"reassoc", "contract"}, _nrt=False)
def dot(x: Floats, y: Floats) -> float:
    total = 0.0
    for i in range(len(y)):
        total += x[i] * y[i]
    return total


@compiled()
def _quadratic_forms(matrix: Floats, features: Floats) -> Floats:
    forms = np.zeros(features.shape[:2])
    for state, a in np.ndindex(forms.shape):
        point = features[state, a]
        for i in range(len(point)):
            if point[i]:
                forms[state, a] += point[i] * dot(matrix[i], point)
    return forms


@compiled(_nrt=False)
def update_linear(
    point: Floats,
    reward: float,
    successor: int,
    values: Floats,
    inverse: Floats,
    reward_sum: Floats,
    sums: Floats,
    moments: Floats,  # Σ φ·y
    weights: Floats,
    direction: Floats,
) -> None:
    dim = len(point)
    for i in range(dim):
        direction[i] = dot(inverse[i], point)
        reward_sum[i] += reward * point[i]
        sums[i, successor] += point[i]
        moments[i] = reward_sum[i] + dot(sums[i], values)
    length = np.sqrt(1 + dot(direction, point))
    for i in range(dim):
        direction[i] /= length
    for i in range(dim):
        row, factor = inverse[i], direction[i]
        for j in range(dim):
            row[j] -= factor * direction[j]  # Sherman and Morrison
        weights[i] = dot(row, moments)

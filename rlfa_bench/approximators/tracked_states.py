"""The optimistic Q of one step, kept up to date on a growing set of states.

Each state's variances are found once and then lowered by one square for each new sample, which
costs a factor of the basis's size less than finding them again.
"""

import numpy as np

from rlfa_bench.approximators.growing_ridge import GrowingRidge, with_room
from rlfa_bench.core.arrays import Floats
from rlfa_bench.core.compiled import compiled

# States taken at a time, so that their running sums stay in the first cache
CHUNK = 512


class TrackedStates:
    """Q = clip(fit + β·√variance, low, high). `values` is its maximum over actions."""

    def __init__(self, ridge: GrowingRidge, beta: float, value_range: tuple[float, float]) -> None:
        self.ridge, self._limits = ridge, (float(beta), *value_range)
        self._count = self._functions = 0
        # The last axis counts states in all of these.
        self._features = self._basis = np.zeros((0, 0, 0))  # (d or functions, actions, ·)
        self._variances = self._q = np.zeros((0, 0))  # (actions, ·)
        self._values = self.values = np.zeros(0)

    def add(self, features: Floats) -> int:
        """Track states with features (n, actions, d), from the next refresh on. Gives the position
        of the first."""
        n, n_actions, dim = features.shape
        first, count = self._count, self._count + n
        basis, variances = self._described(features)
        if count > len(self._values):
            self._values = with_room(self._values, count)
            room = n_actions, len(self._values)
            self._features = with_room(self._features, dim, *room)
            self._basis = with_room(self._basis, len(basis), *room)
            self._variances, self._q = with_room(self._variances, *room), with_room(self._q, *room)
        self._features[..., first:count] = features.T
        self._basis[: len(basis), :, first:count] = basis
        self._variances[:, first:count] = variances
        self._count, self._functions, self.values = count, len(basis), self._values[:count]
        return first

    def refresh(self, updated: bool = True) -> None:
        """Call once after each update of the ridge, or with `updated` false after `add`."""
        ridge, count = self.ridge, self._count
        if not count:
            return
        if len(ridge.weights) > self._functions:
            first, self._functions = self._functions, len(ridge.weights)
            points = self._features[..., :count].reshape(len(self._features), -1).T
            self._basis = with_room(self._basis, self._functions, *self._q.shape)
            rows = ridge.basis(points, first).reshape(-1, len(self._q), count)
            self._basis[first : self._functions, :, :count] = rows
        direction = ridge.direction if updated else 0 * ridge.direction
        kept = self._basis, self._variances, self._q, self.values
        _optimistic(ridge.weights, direction, *kept, *self._limits)

    def q(self, positions: slice) -> Floats:
        return self._q[:, positions].T

    def q_at(self, features: Floats) -> Floats:
        """At states that are not tracked."""
        basis, variances = self._described(features)
        q, weights = np.empty(variances.shape), self.ridge.weights
        arrays = np.ascontiguousarray(basis), variances, q, np.empty(len(features))
        _optimistic(weights, np.zeros(len(weights)), *arrays, *self._limits)
        return q.T

    def _described(self, features: Floats) -> tuple[Floats, Floats]:
        n, n_actions, dim = features.shape
        points = features.swapaxes(0, 1).reshape(-1, dim)
        basis = self.ridge.basis(points)
        variances = self.ridge.variances(points, basis)
        return basis.reshape(len(basis), n_actions, n), variances.reshape(n_actions, n)


@compiled(fastmath={"contract", "nnan", "nsz"})
def _optimistic(
    weights: Floats,
    direction: Floats,
    basis: Floats,
    variances: Floats,
    q: Floats,
    values: Floats,
    beta: float,
    low: float,
    high: float,
) -> None:
    fits, drops, size = np.empty(CHUNK), np.empty(CHUNK), len(weights)
    values[:] = low
    for start in range(0, len(values), CHUNK):
        n = min(CHUNK, len(values) - start)
        for a in range(len(q)):
            fits[:n], drops[:n] = 0.0, 0.0
            for i in range(0, size - 3, 4):
                b0, b1 = basis[i, a, start:], basis[i + 1, a, start:]
                b2, b3 = basis[i + 2, a, start:], basis[i + 3, a, start:]
                w0, w1, w2, w3 = weights[i], weights[i + 1], weights[i + 2], weights[i + 3]
                u0, u1, u2, u3 = direction[i], direction[i + 1], direction[i + 2], direction[i + 3]
                for j in range(n):
                    x0, x1, x2, x3 = b0[j], b1[j], b2[j], b3[j]
                    fits[j] += w0 * x0 + w1 * x1 + w2 * x2 + w3 * x3
                    drops[j] += u0 * x0 + u1 * x1 + u2 * x2 + u3 * x3
            for i in range(size - size % 4, size):
                b0, w0, u0 = basis[i, a, start:], weights[i], direction[i]
                for j in range(n):
                    fits[j] += w0 * b0[j]
                    drops[j] += u0 * b0[j]
            variance, row, best = variances[a, start:], q[a, start:], values[start:]
            for j in range(n):
                left = max(variance[j] - drops[j] ** 2, 0.0)
                value = max(low, min(fits[j] + beta * np.sqrt(left), high))
                variance[j], row[j], best[j] = left, value, max(best[j], value)

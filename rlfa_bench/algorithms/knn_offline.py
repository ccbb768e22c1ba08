"""Offline nearest-neighbour Q learning: Zhao and Lai, Algorithm 1."""

from typing import Any, Self

import numpy as np

from rlfa_bench.algorithms.neighbour_count import NeighbourCount
from rlfa_bench.core import checks
from rlfa_bench.core.arrays import Floats
from rlfa_bench.core.fixed_point import solve_fixed_point
from rlfa_bench.core.transitions import Transitions
from rlfa_bench.neighbours.index import Neighbours, index_samples, norm_code


class OfflineKNN:
    """The fixed point of (21)–(22), within `tolerance`:

        Q(t) = R_t + γ·max_a q(S_{t+1}, a),      q(s, a) = mean of Q(j) over j in N(s, a),

    where N(s, a) is the k samples with action a that are nearest to s. Without `k`, it is
    ⌈k_scale·T^k_exponent⌉, with the paper's exponent 2/(d+2) by default. An action that the data
    never takes has no estimate: it is left out of the maximum, and its q is −∞.
    """

    access = "transitions"

    def __init__(
        self,
        gamma: float,
        k: int | None = None,
        norm: float | str = 2,
        k_exponent: float | None = None,
        k_scale: float = 1.0,
        tolerance: float = 1e-6,
    ) -> None:
        self.gamma = checks.fraction("gamma", gamma)
        self.tolerance = checks.positive("tolerance", tolerance)
        norm_code(norm)
        self.norm = norm
        self._count = NeighbourCount.from_settings(k, k_exponent, k_scale)
        self._neighbours: Neighbours | None = None

    def fit(self, data: Transitions) -> Self:
        self.k, self.dim = self._count(len(data), data.dim), data.dim
        neighbours = index_samples(data.states, data.actions, data.action_count, self.k, self.norm)

        # V holds max_a q at the next states that have a future, in the order of the search.
        continuing = np.flatnonzero(~data.terminated)
        continuing = continuing[neighbours.visiting_order(data.next_states[continuing])]
        successor = np.zeros(len(data), np.int64)
        successor[continuing] = np.arange(len(continuing))
        successor = successor[neighbours.samples]
        rewards = data.rewards[neighbours.samples]
        terminating = len(continuing) < len(data)
        discounts = self.gamma * ~data.terminated[neighbours.samples] if terminating else self.gamma

        def targets(values: Floats) -> Floats:  # (21)
            return rewards + discounts * values.take(successor)

        values = np.zeros(max(len(continuing), 1))
        if len(continuing):
            best_mean = neighbours.best_mean_at(data.next_states[continuing])  # (22)
            values = solve_fixed_point(
                lambda values: best_mean(targets(values)),
                values,
                self.gamma,
                self.tolerance,
                terminating,
            ).values
        neighbours.hold(targets(values))
        self._neighbours = neighbours
        return self

    def q(self, points: Any) -> Floats:
        """(19): the estimate at each point, of shape (n, number of actions)."""
        return self.q_and_radii(points)[0]

    def q_and_radii(self, points: Any) -> tuple[Floats, Floats]:
        """The estimate, and the distance to the farthest of the samples that it averages."""
        if self._neighbours is None:
            raise checks.InputError("call fit before q")
        return self._neighbours.means_and_radii(checks.points("points", points, self.dim))

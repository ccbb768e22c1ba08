"""Offline nearest-neighbour Q learning: Zhao and Lai, Algorithm 1."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np

from rlfa_bench.algorithms.knn_progress import Progress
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
    ⌈k_scale·T^k_exponent⌉, with the paper's exponent 2/(d+2) by default; `k="auto"` chooses it
    from the data. An action that the data never takes has no estimate: it is left out of the
    maximum, and its q is −∞.

    After `fit`, `k` is the number used and `targets` holds Q(t), in the data's order.
    """

    access = "transitions"

    def __init__(
        self,
        gamma: float,
        k: int | str | None = None,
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

    @classmethod
    def from_targets(
        cls,
        states: Any,
        actions: Any,
        targets: Any,
        gamma: float,
        k: int,
        norm: float | str = 2,
        n_actions: int | None = None,
    ) -> Self:
        """A fitted learner again, from its data's states and actions, its `targets` and its `k`."""
        learner = cls(gamma, checks.count("k", k), norm)
        targets = checks.finite_array("targets", targets)
        if targets.shape != np.shape(actions):
            raise checks.InputError(f"targets must have one entry a row, got shape {targets.shape}")
        data = Transitions(states, actions, targets, states, n_actions=n_actions)
        return learner._keep(learner._index(data), data.dim, int(k), targets)

    def fit(self, data: Transitions, progress: Callable[[float], None] | None = None) -> Self:
        """`progress` is given the fraction done, which rises to 1; one call at a time."""
        neighbours, k = self._index(data), self._count(len(data), data.dim)
        tracker = Progress(progress, rows=len(data), solves=1)
        targets = self._solve(data, neighbours, k, tracker)
        tracker.finish()
        return self._keep(neighbours, data.dim, k, targets)

    def q(self, points: Any) -> Floats:
        """(19): the estimate at each point, of shape (n, number of actions)."""
        return self.q_and_radii(points)[0]

    def q_and_radii(self, points: Any) -> tuple[Floats, Floats]:
        """The estimate, and the distance to the farthest of the samples that it averages."""
        if self._neighbours is None:
            raise checks.InputError("call fit before q")
        return self._neighbours.means_and_radii(checks.points("points", points, self.dim), self.k)

    def _solve(
        self, data: Transitions, neighbours: Neighbours, k: int, tracker: Progress
    ) -> Floats:
        # V holds max_a q at the next states that have a future, in the order of the search.
        continuing = np.flatnonzero(~data.terminated)
        if len(continuing) == 0:
            return data.rewards.copy()
        continuing = continuing[neighbours.visiting_order(data.next_states[continuing])]
        best_mean = neighbours.best_mean_at(data.next_states[continuing], k, tracker.searched)

        successor = np.zeros(len(data), np.int64)
        successor[continuing] = np.arange(len(continuing))
        successor = successor[neighbours.samples]
        rewards = data.rewards[neighbours.samples]
        terminating = len(continuing) < len(data)
        discounts = self.gamma * ~data.terminated[neighbours.samples] if terminating else self.gamma

        def backup(values: Floats) -> Floats:
            tracker.swept()
            return best_mean(rewards + discounts * values.take(successor))  # (21), (22)

        start = np.zeros(len(continuing))
        values = solve_fixed_point(backup, start, self.gamma, self.tolerance, terminating).values
        targets = data.rewards.copy()
        targets[continuing] += self.gamma * values
        return targets

    def _index(self, data: Transitions) -> Neighbours:
        return index_samples(data.states, data.actions, data.action_count, self.norm)

    def _keep(self, neighbours: Neighbours, dim: int, k: int, targets: Floats) -> Self:
        neighbours.hold(targets[neighbours.samples])
        self._neighbours, self.dim, self.k, self.targets = neighbours, dim, k, targets
        return self

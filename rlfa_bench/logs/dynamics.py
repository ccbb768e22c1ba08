"""Q for a log whose steps are predictable, such as those of a machine or a simulator.

There an action often moves the state by less than the distance between neighbours, so a mean of
the neighbours' targets says more about where they lie than about the action. Here they only
predict the step, and its value is read where it lands:

    q(s, a) = r(s, a) + γ·V(s′(s, a)),    V = max_a q at the logged next states, interpolated.
"""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np

from rlfa_bench.algorithms.knn_auto import fenced
from rlfa_bench.algorithms.knn_progress import Progress
from rlfa_bench.core import checks
from rlfa_bench.core.arrays import Bools, Floats, Ints
from rlfa_bench.core.fixed_point import solve_fixed_point
from rlfa_bench.core.transitions import Transitions
from rlfa_bench.logs.strays import LEAST_ROWS
from rlfa_bench.logs.support import FEW, spaced_rows
from rlfa_bench.native.compiled import chunks, thread_map
from rlfa_bench.neighbours.balanced import BalancedNeighbours
from rlfa_bench.neighbours.distinct import distinct_rows

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_MOST_COORDINATES, _MOST_BYTES = 20, 2e9
_CELLS_IN_A_BATCH = 1 << 19
# Steps are predictable if, with each left out in turn, this share of them lands within a quarter
# of its neighbours' radius, and this share of the rewards' variance is explained.
_LANDED, _EXPLAINED = 0.9, 0.85
_JUDGED = 1000
_TELLING = 10  # fewer odd rewards or endings than this do not show that they are noise
# Among this many endings, one is a slip if no other lies within this many radii.
_MANY_ENDINGS, _ISOLATED = 50, 3


class _Step(NamedTuple):
    """What the neighbours with one action say of a step from each of some points."""

    rows: Ints  # (points, k): the neighbours
    weights: Floats  # (points, k)
    jumps: Bools  # (points, k): those that go on, but far from the rest
    landings: Floats  # where the rest lead
    landing_weights: Floats
    radii: Floats
    moved: Floats  # (points, k, d): where each would have led, had it started at the point


class _Action(NamedTuple):
    """q(·, a) at some points is rewards + γ·moves @ V."""

    rewards: Floats
    moves: csr_array
    radii: Floats


class LocalDynamics:
    """`values` holds V at `anchors`, the distinct next states that have a future."""

    def __init__(self, data: Transitions, gamma: float, k: int) -> None:
        self.data, self.gamma, self.k = data, gamma, k
        continuing = np.flatnonzero(~data.terminated)
        firsts, places = distinct_rows(data.next_states[continuing])
        self.anchors = data.next_states[continuing[firsts]]
        self.values = np.zeros(len(firsts))
        self._successors = np.zeros(len(data), np.int32)
        self._successors[continuing] = places

        # A pair that repeats is one neighbour, with its mean reward.
        firsts, places = distinct_rows(data.states, data.actions)
        self._rewards = (np.bincount(places, data.rewards) / np.bincount(places))[places]
        self._own = {int(a): firsts[data.actions[firsts] == a] for a in np.unique(data.actions)}
        self._indexes = {a: BalancedNeighbours(data.states[own]) for a, own in self._own.items()}

    @classmethod
    def if_predictable(cls, data: Transitions, gamma: float) -> Self | None:
        if gamma == 0 or data.dim > _MOST_COORDINATES or np.sum(~data.terminated) < _TELLING:
            return None
        # Twice the terms of a quadratic while that is cheap, and always enough to surround a point
        k = max(min((data.dim + 1) * (data.dim + 2), 64), 4 * data.dim + 5)
        learner = cls(data, gamma, k)
        return learner if learner._bytes <= _MOST_BYTES and learner._is_predictable() else None

    @classmethod
    def from_values(cls, data: Transitions, gamma: float, k: int, next_values: Floats) -> Self:
        """A solved learner again, from its `next_values`."""
        learner = cls(data, checks.discount("gamma", gamma), checks.count("k", k))
        continuing = ~data.terminated
        values = checks.finite_array("next_values", next_values)[continuing]
        learner.values[learner._successors[continuing]] = values
        return learner

    def lone_steps(self) -> Bools:
        """The one or two rows that jump, or that end, where none of their neighbours does.

        In a predictable log these are slips, and as a short cut each would move many values.
        """
        data, ended = self.data, self.data.terminated
        jumps, ends, radii = *np.zeros((2, len(data)), bool), np.full(len(data), np.inf)
        if len(data) < LEAST_ROWS:
            return jumps

        def judge(task: tuple[int, Ints]) -> None:
            action, rows = task
            step = self._step(data.states[rows], action, leave_out=True)
            others = (data.states[step.rows] != data.states[rows, None]).any(axis=2)
            gaps = np.linalg.norm(step.moved - data.next_states[rows, None], axis=2)
            alike = others & (ended[step.rows] | (gaps <= step.radii[:, None]))
            jumps[rows], radii[rows] = ~ended[rows] & ~alike.any(axis=1), step.radii

        judged = [
            (a, np.flatnonzero(data.actions == a)) for a in self._own if len(self._own[a]) > self.k
        ]
        thread_map(judge, [(a, own[part]) for a, own in judged for part in self._parts(len(own))])
        if ended.sum() >= _MANY_ENDINGS:
            to_another = BalancedNeighbours(data.states[ended]).at(data.states[ended], 2).radii
            ends[ended] = to_another > _ISOLATED * radii[ended]
        lone: Bools = (jumps & (jumps.sum() < FEW)) | (ends & (ends.sum() < FEW))
        return lone

    def solve(
        self,
        counted: Callable[[Floats, Floats], Bools],
        tolerance: float,
        progress: Callable[[float], None] | None,
    ) -> None:
        """`counted(points, radii)` says, by point and action, which enter the maximum."""
        checks.fits_in_memory(f"fitting {len(self.data):,} steps", self._bytes, "use fewer steps")
        tracker = Progress(progress, solves=1)

        def search(part: slice) -> dict[int, _Action]:
            actions = self._actions(self.anchors[part])
            tracker.searched((part.stop - part.start) / len(self.anchors))
            return actions

        parts = self._parts(len(self.anchors))
        batches = thread_map(search, parts)
        wanted = counted(self.anchors, np.vstack([self._radii(batch) for batch in batches]))
        for part, batch in zip(parts, batches, strict=True):
            for a, action in batch.items():
                action.rewards[~wanted[part, a]] = -np.inf

        def backup(values: Floats) -> Floats:
            tracker.swept()
            best = thread_map(lambda batch: self._q(batch, values).max(axis=0), batches)
            return np.concatenate(best)

        terminating = bool(self.data.terminated.any())
        start = np.zeros(len(self.anchors))
        self.values = solve_fixed_point(backup, start, self.gamma, tolerance, terminating).values
        tracker.finish()

    @property
    def next_values(self) -> Floats:
        """By row, V at its next state."""
        return np.where(self.data.terminated, 0, self.values[self._successors])

    def q_and_radii(self, points: Floats) -> tuple[Floats, Floats]:
        q, radii = np.empty((2, len(points), self.data.action_count))

        def fill(part: slice) -> None:
            batch = self._actions(points[part])
            q[part], radii[part] = self._q(batch, self.values).T, self._radii(batch)

        thread_map(fill, self._parts(len(points)))
        return q, radii

    def _q(self, batch: dict[int, _Action], values: Floats) -> Floats:
        """By action and point."""
        q = np.full((self.data.action_count, len(next(iter(batch.values())).radii)), -np.inf)
        for a, action in batch.items():
            q[a] = action.rewards + self.gamma * (action.moves @ values)
        return q

    def _radii(self, batch: dict[int, _Action]) -> Floats:
        radii = np.full((len(next(iter(batch.values())).radii), self.data.action_count), np.inf)
        for a, action in batch.items():
            radii[:, a] = action.radii
        return radii

    def _actions(self, points: Floats) -> dict[int, _Action]:
        from scipy.sparse import csr_array

        actions = {}
        for a in self._own:
            step = self._step(points, a)
            near = self._anchor_index.at(step.landings, self.k)
            # A neighbour that jumps leads to its own next state.
            columns = np.hstack([near.rows, self._successors[step.rows]])
            chances = np.hstack(
                [near.weights * step.landing_weights[:, None], step.weights * step.jumps]
            )
            kept = chances > 0
            starts = np.append(0, kept.sum(axis=1).cumsum()).astype(np.int32)
            moves = csr_array(
                (chances[kept], columns[kept], starts), (len(points), len(self.anchors))
            )
            rewards = (step.weights * self._rewards[step.rows]).sum(axis=1)
            actions[a] = _Action(rewards, moves, step.radii)
        return actions

    def _step(self, points: Floats, action: int, leave_out: bool = False) -> _Step:
        data, (rows, weights, radii) = (
            self.data,
            self._indexes[action].at(points, self.k, leave_out),
        )
        rows = self._own[action][rows]
        moved = data.next_states[rows] + (points[:, None] - data.states[rows]) @ self._slopes
        goes_on = ~data.terminated[rows]
        ordered = np.sort(np.where(goes_on[..., None], moved, np.inf), axis=1)
        median = ordered[np.arange(len(points)), goes_on.sum(axis=1) // 2]
        gaps = moved - np.where(goes_on.any(axis=1, keepdims=True), median, points)[:, None]
        together = goes_on & (np.einsum("pkd,pkd->pk", gaps, gaps) <= radii[:, None] ** 2)
        total = (shares := weights * together).sum(axis=1)
        landings = (shares[:, None] @ moved)[:, 0] / np.where(total > 0, total, 1)[:, None]
        return _Step(rows, weights, goes_on & ~together, landings, total, radii, moved)

    def _is_predictable(self) -> bool:
        data, ended = self.data, self.data.terminated
        misses, errors, rewards, endings = [], [], [], []
        goes_on, ends = (
            rows[spaced_rows(len(rows), _JUDGED)] for rows in map(np.flatnonzero, (~ended, ended))
        )
        usual = np.zeros(len(data))
        for a in self._own:
            own = np.flatnonzero(~ended & (data.actions == a))
            usual[own] = fenced(data.rewards[own]) - np.median(data.rewards[own]) if len(own) else 0
            rows = goes_on[data.actions[goes_on] == a]
            step = self._step(data.states[rows], a, leave_out=True)
            gaps = np.linalg.norm(step.landings - data.next_states[rows], axis=1)
            misses.append(gaps > step.radii / 4)
            weights = step.weights * ~ended[step.rows] + 1e-99
            errors.append(usual[rows] - np.average(usual[step.rows], axis=1, weights=weights))
            rewards.append(usual[rows])
            step = self._step(data.states[ends[data.actions[ends] == a]], a, leave_out=True)
            endings.append((step.weights * ended[step.rows]).sum(axis=1))
        miss, error, reward, ending = map(np.concatenate, (misses, errors, rewards, endings))
        noisy_rewards = np.count_nonzero(reward) >= _TELLING and np.mean(error**2) > (
            1 - _EXPLAINED
        ) * np.var(reward)
        # Endings that the state decides are far commoner among each other's neighbours.
        by_chance = min(3 * ended.mean(), (1 + ended.mean()) / 2)
        noisy_endings = len(ending) >= _TELLING and ending.mean() < by_chance
        return bool(miss.mean() <= 1 - _LANDED and not noisy_rewards and not noisy_endings)

    @cached_property
    def _slopes(self) -> Floats:
        """How the next state changes with the state, by least squares without the outliers."""
        continuing = np.flatnonzero(~self.data.terminated)
        rows = continuing[spaced_rows(len(continuing))]
        both = np.hstack([self.data.states[rows], self.data.next_states[rows]])
        ordinary = (np.apply_along_axis(fenced, 0, both) == both).all(axis=1)
        (states, following), actions = (
            np.hsplit(both[ordinary], 2),
            self.data.actions[rows[ordinary]],
        )
        terms = np.hstack([states, actions[:, None] == np.unique(actions)])
        slopes: Floats = np.linalg.lstsq(terms, following, rcond=1e-8)[0][: self.data.dim]
        return slopes

    @cached_property
    def _anchor_index(self) -> BalancedNeighbours:
        return BalancedNeighbours(self.anchors)

    @property
    def _bytes(self) -> float:
        return len(self.anchors) * len(self._own) * (12.0 * self.k + 32)

    def _parts(self, length: int) -> list[slice]:
        return chunks(length, _CELLS_IN_A_BATCH // (self.k * self.data.dim) + 1)

"""Backward induction and policy evaluation on a finite-horizon model.

A policy is a table of probabilities with shape (H, S, A) over the model's states.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rlfa_bench.core.arrays import Floats, Ints, States
from rlfa_bench.envs.model import Model
from rlfa_bench.envs.tables import Tables
from rlfa_bench.native.compiled import compiled, inlined, summing

FEW = 3  # successors of a pair, up to which regret is summed by a loop of constant length


@dataclass(frozen=True)
class Values:
    """One policy's values: `q` has shape (H, S, A), and `v` (H + 1, S) with a last row of 0."""

    model: Model
    q: Floats
    v: Floats

    @property
    def total(self) -> float:
        """J of (2)."""
        return float(self.model.initial @ self.v[0])

    def q_at(self, h: int, states: States) -> Floats:
        """Q_h at any states, by one backup."""
        moves = self.model.moves(h, states)
        return moves.rewards + moves.expected(self.v[h + 1])


class Optimum(Values):
    @cached_property
    def gaps(self) -> Floats:
        return self.v[:-1, :, None] - self.q

    def suboptimality(self, policy: Floats) -> float:
        """J* − J(π), as the expected sum of gaps (49): never negative, and free of cancellation."""
        return evaluate(self.model, policy, self.gaps).total

    def losses(self, policies: Floats) -> Floats:
        """The `suboptimality` of each of many policies."""
        if isinstance(self.model, Tables):
            return _totals(*_forms(self.model), policies, self.gaps, self.model.initial)
        return np.array([self.suboptimality(policy) for policy in policies])

    def regret(self, actions: NDArray[np.int32], episodes: NDArray[np.int32]) -> float:
        """On a table, of policies given by their actions (n, H, S), each for so many episodes."""
        problem = self.gaps, self.model.initial, self._reach
        return _regret(*self._laws, *problem, actions, episodes, np.zeros(self.v.shape))

    @cached_property
    def _reach(self) -> Ints:
        """At each step, a number below which are all the states that an episode can be in."""
        (horizon, n_states, n_actions), few = self.q.shape, self._laws[2]
        reach = np.full(horizon, n_states)
        if few is not None:
            successors = few[0].reshape(-1, n_states, n_actions * FEW)
            reach[0] = np.flatnonzero(self.model.initial)[-1] + 1
            for h in range(horizon - 1):
                reach[h + 1] = successors[h % len(successors), : reach[h]].max() + 1
        return reach

    @cached_property
    def _laws(self) -> tuple[Any, Any, Any]:
        """The two of `_forms`, or else FEW successors and chances for each pair."""
        assert isinstance(self.model, Tables)
        laws = self.model.transitions
        if isinstance(laws, np.ndarray) or np.diff(laws.indptr).max() > FEW:
            return *_forms(self.model), None
        at = laws.indptr[:-1, None] + np.arange(FEW)
        used = at < laws.indptr[1:, None]
        chances = np.where(self.model.ends, 0.0, laws.data) if self.model.terminating else laws.data
        at, used = (at * used).ravel(), used.ravel()
        return None, None, (laws.indices[at].astype(np.uint32), chances[at] * used)


def solve(model: Model, rewards: Floats | None = None) -> Optimum:
    """Q* and V* by (10). `rewards`, of shape (H, S, A), replace the model's own in `q` and `v`."""
    return Optimum(model, *_backwards(model, None, rewards))


def evaluate(model: Model, policy: Floats, rewards: Floats | None = None) -> Values:
    """Q^π and V^π by (6) and (7)."""
    return Values(model, *_backwards(model, policy, rewards))


def _backwards(
    model: Model, policy: Floats | None, rewards: Floats | None
) -> tuple[Floats, Floats]:
    shape = model.horizon, len(model.states), model.n_actions
    if isinstance(model, Tables):
        gains = model.rewards if rewards is None else _whole(rewards, shape)
        chances = None if policy is None else _whole(policy, shape)
        return backward_induction(*_forms(model), chances, gains)
    q, v = np.empty(shape), np.zeros((shape[0] + 1, shape[1]))
    for h in reversed(range(model.horizon)):
        moves = model.moves(h)
        q[h] = (moves.rewards if rewards is None else rewards[h]) + moves.expected(v[h + 1])
        v[h] = q[h].max(axis=1) if policy is None else np.vecdot(policy[h], q[h])
    return q, v


def _forms(tables: Tables) -> tuple[Any, Any]:
    """`going_on` as a dense array or as the parts of a sparse one, and None for the other."""
    laws = tables.going_on
    if isinstance(laws, np.ndarray):
        return laws, None
    return None, (laws.indptr, laws.indices, laws.data)


def _whole(table: Floats, shape: tuple[int, ...]) -> Floats:
    table = np.ascontiguousarray(table, np.float64)
    return table if table.shape == shape else np.broadcast_to(table, shape).copy()


@compiled()
def backward_induction(
    dense: Floats | None,
    sparse: tuple[Ints, Ints, Floats] | None,
    policy: Floats | None,
    rewards: Floats,
) -> tuple[Floats, Floats]:
    """Q and V, given `Tables.going_on` in one of its two forms. Regret needs this after every
    episode, where NumPy's overhead would be most of the cost."""
    horizon, n_states, n_actions = rewards.shape
    q, v, pairs = np.zeros(rewards.shape), np.zeros((horizon + 1, n_states)), n_states * n_actions
    for h in range(horizon - 1, -1, -1):
        future, later = q[h].reshape(-1), v[h + 1]
        if dense is not None and h < horizon - 1:
            first = h * pairs % len(dense)
            np.dot(dense[first : first + pairs], later, future)
        if sparse is not None and h < horizon - 1:
            firsts, successors, chances = sparse
            first = h * pairs % (len(firsts) - 1)
            for pair in range(pairs):
                total = 0.0
                for at in range(
                    np.uint64(firsts[first + pair]), np.uint64(firsts[first + pair + 1])
                ):
                    total += chances[at] * later[np.uint64(successors[at])]
                future[pair] = total
        for s in range(n_states):
            value = -np.inf if policy is None else 0.0
            for a in range(n_actions):
                q[h, s, a] += rewards[h, s, a]
                if policy is None:
                    value = max(value, q[h, s, a])
                else:
                    value += policy[h, s, a] * q[h, s, a]
            v[h, s] = value
    return q, v


@compiled()
def _totals(dense: Any, sparse: Any, policies: Floats, rewards: Floats, initial: Floats) -> Floats:
    totals = np.zeros(len(policies))
    for i in range(len(policies)):
        v = backward_induction(dense, sparse, policies[i], rewards)[1]
        for s in range(len(initial)):
            totals[i] += initial[s] * v[0, s]
    return totals


@summing
def _regret(
    dense: Floats | None,
    sparse: tuple[Ints, Ints, Floats] | None,
    few: tuple[NDArray[np.uint32], Floats] | None,
    gaps: Floats,
    initial: Floats,
    reach: Ints,
    actions: NDArray[np.int32],
    episodes: NDArray[np.int32],
    losses: Floats,
) -> float:
    """Only the actions taken are backed up, from the last step at which a policy is new."""
    horizon, n_states, n_actions = gaps.shape
    regret = 0.0
    if horizon == n_states == 1:  # a bandit may switch at every pull, which takes nanoseconds
        for i in range(len(actions)):
            regret += episodes[i] * gaps[0, 0, np.uint64(actions[i, 0, 0])]
        return regret
    if dense is not None:
        rows = len(dense)
    if sparse is not None:
        firsts, successors, chances = sparse
        rows = len(firsts) - 1
    if few is not None:
        rows = len(few[0]) // FEW
    stride = n_states * n_actions if rows > n_states * n_actions else 0
    for i in range(len(actions)):
        top = _last_change(actions[i], actions[i - 1], reach) if i else horizon - 1
        for h in range(top, -1, -1):
            now, later = np.uint64(h), losses[h + 1]
            for s in range(reach[now]):
                action = np.uint32(actions[i, now, s])
                row, loss = np.uint64(h * stride + s * n_actions + action), gaps[now, s, action]
                if dense is not None:
                    for successor in range(n_states):
                        loss += dense[row, successor] * later[successor]
                if sparse is not None:
                    at, end = np.uint64(firsts[row]), np.uint64(firsts[row + np.uint64(1)])
                    while at < end:
                        loss += chances[at] * later[np.uint64(successors[at])]
                        at += np.uint64(1)
                if few is not None:
                    for place in range(FEW):
                        at = np.uint64(FEW) * row + np.uint64(place)
                        loss += few[1][at] * later[few[0][at]]
                losses[now, s] = loss
        for s in range(reach[0]):
            regret += episodes[i] * initial[s] * losses[0, s]
    return regret


@inlined
def _last_change(policy: NDArray[np.int32], before: NDArray[np.int32], reach: Ints) -> int:
    for h in range(len(policy) - 1, -1, -1):
        now = np.uint64(h)
        for s in range(reach[now]):
            if policy[now, s] != before[now, s]:
                return h
    return -1

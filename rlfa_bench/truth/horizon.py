"""Backward induction and policy evaluation on a finite-horizon model.

A policy is a table of probabilities with shape (H, S, A) over the model's states.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rlfa_bench.core.arrays import Floats
from rlfa_bench.envs.horizon.contract import Model, Policy, States


@dataclass(frozen=True)
class Values:
    """The values of one policy: `q` has shape (H, S, A), and `v` (H + 1, S) with a last row of 0."""

    model: Model
    q: Floats
    v: Floats

    @property
    def total(self) -> float:
        """J of (2)."""
        return float(self.model.initial @ self.v[0])

    def q_at(self, h: int, states: States) -> Floats:
        """Q_h at any states, by one backup."""
        return self.model.rewards(h, states) + self.model.expected(h, self.v[h + 1], states)


class Optimum(Values):
    @cached_property
    def gaps(self) -> Floats:
        return self.v[:-1, :, None] - self.q

    def suboptimality(self, policy: Floats) -> float:
        """J* − J(π), as the expected sum of gaps (49): never negative, and free of cancellation."""
        loss = np.vecdot(policy[-1], self.gaps[-1])
        for h in reversed(range(self.model.horizon - 1)):
            loss = np.vecdot(policy[h], self.gaps[h] + self.model.expected(h, loss))
        return float(self.model.initial.dot(loss))


def solve(model: Model, rewards: Floats | None = None) -> Optimum:
    """Q* and V* by (10). `rewards`, of shape (H, S, A), replace the model's own in `q` and `v`."""
    return Optimum(model, *_backwards(model, None, rewards))


def evaluate(model: Model, policy: Floats, rewards: Floats | None = None) -> Values:
    """Q^π and V^π by (6) and (7)."""
    return Values(model, *_backwards(model, policy, rewards))


def table_of(policy: Policy, model: Model) -> Floats:
    """A policy or a Q function on the model's states, with shape (H, S, A)."""
    return np.array([policy(h, model.states) for h in range(model.horizon)], dtype=np.float64)


def _backwards(
    model: Model, policy: Floats | None, rewards: Floats | None
) -> tuple[Floats, Floats]:
    q = np.empty((model.horizon, *model.rewards(0).shape))
    v = np.zeros((model.horizon + 1, len(model.states)))
    for h in reversed(range(model.horizon)):
        q[h] = (model.rewards(h) if rewards is None else rewards[h]) + model.expected(h, v[h + 1])
        v[h] = q[h].max(axis=1) if policy is None else np.vecdot(policy[h], q[h])
    return q, v

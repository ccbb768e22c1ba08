"""The value of a target policy on a table, and where linear TD converges."""

from functools import cached_property
from typing import Any

import numpy as np

from rlfa_bench.core.arrays import Floats, States
from rlfa_bench.core.checks import InputError
from rlfa_bench.envs.model import Model
from rlfa_bench.envs.tables import Tables

# Beyond this condition number, rounding could show in a measured error.
WORST_CONDITION = 1e11
NO_SINGLE_LAW = (
    "under the behaviour policy a run may be caught in any of several sets of states, so it has no "
    "single stationary law: let episodes end there, or join them"
)


def chain_under(tables: Tables, policy: Floats) -> Floats:
    """P_π, of shape (S, S), for chances (S, A). A row lacks the chance that the episode ends."""
    from scipy.sparse import csr_array

    firsts = np.arange(0, policy.size + 1, tables.n_actions)
    chain = csr_array((policy.ravel(), np.arange(policy.size), firsts)) @ tables.going_on
    return chain if isinstance(chain, np.ndarray) else chain.toarray()


def stationary_law(tables: Tables, policy: Floats) -> Floats:
    """The share of its time that an endless run spends in each state, restarting after each end."""
    from scipy.sparse import csgraph, csr_matrix

    chain = chain_under(tables, policy)
    ending = 1 - chain.sum(axis=1)
    chain += np.outer(ending * (ending > 1e-12), tables.initial)
    graph, starts = csr_matrix(chain), np.flatnonzero(tables.initial)
    classes = csgraph.connected_components(graph, connection="strong")[1]
    reached = np.isfinite(csgraph.dijkstra(graph, indices=starts, min_only=True))
    origins, successors = (classes[states] for states in graph.nonzero())
    closed = np.setdiff1d(classes[reached], origins[origins != successors])
    if len(closed) > 1:
        raise InputError(NO_SINGLE_LAW)
    inside = classes == closed[0]
    n, law = inside.sum(), np.zeros(len(chain))
    # μ(I − P) = 0 and μ·1 = 1 in one system
    law[inside] = np.linalg.solve((np.eye(n) - chain[np.ix_(inside, inside)] + 1).T, np.ones(n))
    return law.clip(0)


class PolicyValues:
    """V^π, and the TD fixed point v = Π T^π v, with Π the projection on the features in L²(μ).

    μ is the stationary law of the behaviour policy.
    """

    description = "the target policy's Bellman equation, solved exactly"

    def __init__(
        self, tables: Tables, gamma: float, target: Floats, behaviour: Floats, features: Floats
    ) -> None:
        self._model: Model = tables
        self.states, self._gamma, self._features = tables.states, gamma, features
        self._chain: Any = gamma * chain_under(tables, target)
        self._rewards = (target * tables.rewards[0]).sum(axis=1)
        self.law = stationary_law(tables, behaviour)

    @cached_property
    def v(self) -> Floats:
        return np.linalg.solve(np.eye(len(self._chain)) - self._chain, self._rewards)

    @cached_property
    def fixed_point(self) -> Floats:
        basis = self._basis
        matrix = (basis.T * self.law) @ (basis - self._chain @ basis)
        if np.linalg.svd(matrix, compute_uv=False).min(initial=1) < 1 / WORST_CONDITION:
            raise InputError("these features and policies have no single TD fixed point")
        return basis @ np.linalg.solve(matrix, basis.T @ (self.law * self._rewards))

    def norm(self, values: Floats) -> float:
        return float(np.sqrt(self.law @ np.where(self.law > 0, values, 0) ** 2))

    def project(self, values: Floats) -> Floats:
        return self._basis @ (self._basis.T @ (self.law * values))

    def backup(self, values: Floats) -> Floats:
        return self._rewards + self._chain @ values

    def q(self, states: States) -> Floats:
        moves = self._model.moves(states=states)
        return moves.rewards + self._gamma * moves.expected(self.v)

    def error(self, states: States) -> float:
        return 0.0

    @cached_property
    def _basis(self) -> Floats:
        """Orthonormal in L²(μ). The features need not be independent, and Baird's are not."""
        features = self._features / np.abs(self._features).max(axis=0).clip(1e-300)
        _, sizes, axes = np.linalg.svd(np.sqrt(self.law)[:, None] * features, full_matrices=False)
        kept = sizes > sizes[0] / WORST_CONDITION
        return features @ (axes[kept].T / sizes[kept])

"""Policy iteration for a table whose states can be ordered so that every step is short.

Such chains, like queues and corridors, mix so slowly that sweeps take thousands of rounds, while
a banded linear solve costs a few sweeps.
"""

import numpy as np

from rlfa_bench.core.arrays import Floats
from rlfa_bench.envs.finite import FiniteEnv

WIDEST_BAND = 16
# Rounding can keep tied actions trading places. The sweeps that follow finish the work.
MOST_ROUNDS = 100


def head_start(env: FiniteEnv, gamma: float, tolerance: float) -> Floats:
    """Nearly V* where the table has a narrow band, and otherwise zeros."""
    from scipy.linalg import solve_banded
    from scipy.sparse import csgraph, csr_matrix

    n, (rewards, laws) = env.n_states, env.model_by_pair
    values, states = np.zeros(n), np.arange(n)
    if np.diff(laws.indptr).max() > 2 * WIDEST_BAND + 1:
        return values
    graph = csr_matrix((laws.data, laws.indices, laws.indptr[:: env.n_actions]), (n, n))
    order = csgraph.reverse_cuthill_mckee(graph)
    place = np.argsort(order)
    pairs = np.repeat(np.arange(len(rewards)), np.diff(laws.indptr))
    rows, columns = place[pairs // env.n_actions], place[laws.indices]
    band = int(np.abs(rows - columns).max())
    if band > WIDEST_BAND:
        return values
    slots, actions = (band + rows - columns) * n + columns, pairs % env.n_actions
    for _ in range(MOST_ROUNDS):
        q = (rewards + gamma * (laws @ values)).reshape(n, -1)
        policy = q.argmax(axis=1)
        if np.abs(q[states, policy] - values).max() <= tolerance * (1 - gamma):
            break
        taken = laws.data * (policy[order][rows] == actions)
        matrix = -gamma * np.bincount(slots, taken, (2 * band + 1) * n).reshape(-1, n)
        matrix[band] += 1
        gains = rewards.reshape(n, -1)[states, policy]
        values = solve_banded((band, band), matrix, gains[order], check_finite=False)[place]
    return values

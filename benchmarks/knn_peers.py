"""Nearest-neighbour Q learning as a user would put it together from libraries."""

import math
from collections.abc import Callable

import numpy as np
from scipy import sparse
from scipy.spatial import cKDTree

from rlfa_bench.core.arrays import Floats, Ints
from rlfa_bench.core.transitions import Transitions

Search = Callable[[Floats, Floats, int, float], Ints]


def scipy_search(samples: Floats, queries: Floats, k: int, norm: float) -> Ints:
    return cKDTree(samples, leafsize=32).query(queries, k, p=norm)[1]


def sklearn_search(samples: Floats, queries: Floats, k: int, norm: float) -> Ints:
    from sklearn.neighbors import NearestNeighbors

    index = NearestNeighbors(n_neighbors=k, p=norm, algorithm="brute").fit(samples)
    return index.kneighbors(queries, return_distance=False)


def pykdtree_search(samples: Floats, queries: Floats, k: int, norm: float) -> Ints:
    from pykdtree.kdtree import KDTree

    return KDTree(samples).query(queries, k, sqr_dists=True)[1]


def faiss_search(samples: Floats, queries: Floats, k: int, norm: float) -> Ints:
    import faiss

    metric = {1: faiss.METRIC_L1, 2: faiss.METRIC_L2, math.inf: faiss.METRIC_Linf}[norm]
    return faiss.knn(queries.astype(np.float32), samples.astype(np.float32), k, metric)[1]


def offline_q(
    data: Transitions,
    points: Floats,
    gamma: float,
    search: Search,
    norm: float = 2,
    macqueen: bool = False,
) -> Floats:
    """Search once, store a CSR matrix, and iterate to 1e-6: by the sup norm, or by our own rule."""
    k = math.ceil(len(data) ** (2 / (data.dim + 2)) - 1e-9)
    queries = np.vstack([data.next_states, points])
    means = []
    for action in range(data.action_count):
        own = np.flatnonzero(data.actions == action).astype(np.int32)
        width = min(k, len(own))
        columns = own[search(data.states[own], queries, width, norm).ravel()]
        starts = np.arange(0, len(columns) + 1, width, dtype=np.int32)
        weights = np.full(len(columns), 1 / width)
        means.append(sparse.csr_array((weights, columns, starts), (len(queries), len(data))))
    horizon, discounts = gamma / (1 - gamma), gamma * ~data.terminated
    values = np.zeros(len(data))
    while True:
        targets = data.rewards + discounts * values
        swept = np.max([mean @ targets for mean in means], axis=0)[: len(data)]
        low, high = (swept - values).min(), (swept - values).max()
        if data.terminated.any():
            low, high = min(low, 0), max(high, 0)
        if not macqueen:
            low, high = -max(-low, high), max(-low, high)
        if horizon * (high - low) / 2 <= 1e-6:
            targets = data.rewards + discounts * (swept + horizon * (high + low) / 2)
            return np.column_stack([mean[len(data) :] @ targets for mean in means])
        values = swept


def online_q(data: Transitions, points: Floats, gamma: float, norm: float = 2) -> Floats:
    """Scan each action's part of the window, held contiguously by coordinate, with argpartition."""
    dim, beta = data.dim, gamma ** ((data.dim + 2) / (data.dim + 3))
    steps = np.arange(len(data) + 1)
    counts = np.ceil(((1 - beta) * steps) ** (2 / (dim + 2)) - 1e-11).astype(int).tolist()
    rank, by_action = np.empty(len(data), int), []
    for action in range(data.action_count):
        own = np.flatnonzero(data.actions == action)
        rank[own] = np.arange(len(own))
        starts, stops = (np.searchsorted(own + 1, t).tolist() for t in (beta * steps, steps))
        by_action.append((data.states[own].T.copy(), np.zeros(len(own)), starts, stops))

    def q(t: int, state: Floats) -> list[float]:
        estimates, k = [], counts[t]
        for states, values, starts, stops in by_action:
            window = slice(starts[t], stops[t])
            chosen = values[window]
            if len(chosen) > k:
                gaps = states[:, window] - state[:, None]
                if dim == 1:
                    distances = np.abs(gaps[0])
                elif norm == 2:
                    distances = np.einsum("ij,ij->j", gaps, gaps)
                else:
                    distances = np.abs(gaps).sum(0) if norm == 1 else np.abs(gaps).max(0)
                chosen = chosen[distances.argpartition(k - 1)[:k]]
            estimates.append(chosen.sum() / len(chosen) if len(chosen) else 0.0)
        return estimates

    for row, (_, action, reward, next_state, ended) in enumerate(zip(*data.columns, strict=True)):
        future = 0.0 if ended else gamma * max(q(row + 1, next_state))
        by_action[action][1][rank[row]] = reward + future
    return np.array([q(len(data), point) for point in points])

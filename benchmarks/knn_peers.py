"""Nearest-neighbour Q learning as a user would put it together from libraries."""

import importlib
import itertools
import math
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np
from scipy import sparse
from scipy.spatial import cKDTree

from rlfa_bench.core.arrays import Floats, Ints
from rlfa_bench.core.transitions import Transitions

Search = Callable[[Floats, Floats, int, float], Ints]


def scipy_search(samples: Floats, queries: Floats, k: int, norm: float) -> Ints:
    return cKDTree(samples, leafsize=32).query(queries, k, p=norm)[1]


def sklearn_search(samples: Floats, queries: Floats, k: int, norm: float, algorithm: str) -> Ints:
    from sklearn.neighbors import NearestNeighbors

    index = NearestNeighbors(n_neighbors=k, p=norm, algorithm=algorithm).fit(samples)
    return index.kneighbors(queries, return_distance=False)


def pykdtree_search(samples: Floats, queries: Floats, k: int, norm: float) -> Ints:
    from pykdtree.kdtree import KDTree

    return KDTree(samples).query(queries, k, sqr_dists=True)[1]


def faiss_search(samples: Floats, queries: Floats, k: int, norm: float) -> Ints:
    import faiss

    metric = {1: faiss.METRIC_L1, 2: faiss.METRIC_L2, math.inf: faiss.METRIC_Linf}[norm]
    return faiss.knn(queries.astype(np.float32), samples.astype(np.float32), k, metric)[1]


SEARCHES: dict[str, Search] = {
    "SciPy": scipy_search,
    "pykdtree": pykdtree_search,
    "FAISS": faiss_search,
    "scikit-learn": partial(sklearn_search, algorithm="brute"),
    "scikit-learn tree": partial(sklearn_search, algorithm="kd_tree"),
}


def tree_queries(
    library: str, data: Transitions, values: Floats, k: int
) -> Callable[[Floats], Floats]:
    """The mean of `values` over neighbours, from trees that are built once."""

    @cache
    def trees() -> list[tuple[Any, Floats]]:
        tree = cKDTree if library == "SciPy" else importlib.import_module("pykdtree.kdtree").KDTree
        rows = [data.actions == action for action in range(data.action_count)]
        return [(tree(data.states[own]), values[own]) for own in rows]

    def q(points: Floats) -> Floats:
        means = np.empty((len(points), len(trees())))
        for action, (tree, own) in enumerate(trees()):
            means[:, action] = own.take(tree.query(points, k)[1]).sum(axis=1)
        return means / k

    return q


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


def nnql_q(data: Transitions, points: Floats, gamma: float, cells: int) -> Floats:
    """q is fixed within a round, so each round is a few array operations."""
    low, high, n_actions = data.states.min(axis=0), data.states.max(axis=0), data.action_count

    def near(states: Floats) -> tuple[Ints, Floats]:
        place = np.clip((states - low) * (cells / (high - low)) - 0.5, 0, cells - 1).T
        below, strides = place.astype(int), cells ** np.arange(data.dim)[:, None]
        sides = [(below * strides, 1 - (place - below)), ((below + 1) * strides, place - below)]
        centres, weights = [], []
        for corner in itertools.product(sides, repeat=data.dim):
            centres.append(sum(side[0][axis] for axis, side in enumerate(corner)))
            weights.append(math.prod(side[1][axis] for axis, side in enumerate(corner)))
        centres, weights = np.column_stack(centres), np.column_stack(weights)
        return np.where(weights > 0, centres, cells**data.dim), weights  # the last is a dummy

    def average(centres: Ints, weights: Floats) -> Floats:
        return (weights[:, None] @ q.reshape(-1, n_actions).take(centres, axis=0))[:, 0]

    pairs = near(data.states)[0] * n_actions + data.actions[:, None]
    (centres, weights), discounts = near(data.next_states), gamma * ~data.terminated
    q, horizon = np.zeros((cells**data.dim + 1) * n_actions), 1 / (1 - gamma)
    start, rounds, span, width = 0, 0, 64, pairs.shape[1]
    while True:
        ahead, first = pairs[start : start + span].ravel(), np.full(len(q), -1)
        first[ahead[::-1]] = np.arange(len(ahead))[::-1]
        if first[:-n_actions].min() < 0:
            if start + span >= len(data):
                return average(*near(points))
            span *= 2
            continue
        steps = slice(start, start + first[:-n_actions].max() // width + 1)
        future = average(centres[steps], weights[steps]).max(axis=1)
        targets, seen = data.rewards[steps] + discounts[steps] * future, pairs[steps].ravel()
        sums = np.bincount(seen, targets.repeat(width), len(q))
        counts = np.maximum(np.bincount(seen, minlength=len(q)), 1)
        q += horizon / (horizon + rounds) * (sums / counts - q)
        start, rounds, span = steps.stop, rounds + 1, 2 * (steps.stop - start)

"""The work in one step of Zhao and Lai's methods, counted where a clock would not repeat itself."""

import numpy as np

from rlfa_bench.algorithms.neighbour_count import NeighbourCount
from rlfa_bench.core import checks
from rlfa_bench.core.arrays import Floats, Ints
from rlfa_bench.core.streams import Streams
from rlfa_bench.envs.contract import Discounted, is_discounted
from rlfa_bench.sampling.trajectory import Trajectory

QUERIES = 32  # of the last next states, which stand for all


class KNNWork:
    """`distances` is how many a step measures to find N(S′, a) for every action, in kd-trees.

    Each takes d operations. The trees hold the steps βT ≤ j < T of a trajectory: all of them in a
    sweep of the offline method, and the window of the online one. Building and updating them is
    free, and so is the k-th distance, so the count errs low.
    """

    access = "model"
    size_label = "steps T"
    metrics = ("distances",)

    def __init__(
        self,
        k: int | None = None,
        k_exponent: float | None = None,
        k_scale: float = 1.0,
        beta: float = 0.0,
        leaf_size: int = 10,
    ) -> None:
        self._count = NeighbourCount.from_settings(k, k_exponent, k_scale)
        if self._count.from_data:
            raise checks.InputError("k=auto needs a fit: give a whole number, or leave k unset")
        self.beta = checks.discount("beta", beta)
        self.leaf_size = checks.count("leaf_size", leaf_size)

    def misfit(self, env: object) -> str | None:
        return None if is_discounted(env) else "it needs a discounted environment"

    def memory(self, env: Discounted, size: int) -> float:
        return size * (80.0 * env.dim + 32)

    def measure(self, env: Discounted, size: int, streams: Streams) -> dict[str, float]:
        window = Trajectory([size]).draw(env, size, streams)[int(self.beta * size) :]
        k, queries = self._count((1 - self.beta) * size, env.dim), window.next_states[-QUERIES:]
        by_action = (window.states[window.actions == a] for a in np.unique(window.actions))
        counts = [distances_measured(each, queries, k, self.leaf_size) for each in by_action]
        return {"distances": float(np.sum(counts) / len(queries))}


def distances_measured(samples: Floats, queries: Floats, k: int, leaf_size: int) -> Ints:
    """By query: one for each box within the k-th distance, and for each sample in such a leaf."""
    from sklearn.neighbors import KDTree  # slow to import, and `list` loads every algorithm

    tree = KDTree(samples, leaf_size)
    radii = tree.query(queries, min(k, len(samples)))[0][:, -1]
    *_, nodes, (low, high) = tree.get_arrays()
    costs = 1 + nodes["is_leaf"] * (nodes["idx_end"] - nodes["idx_start"])
    gaps = (np.linalg.norm(query - query.clip(low, high), axis=1) for query in queries)
    return np.array([costs[gap <= radius].sum() for gap, radius in zip(gaps, radii, strict=True)])

import numpy as np
import pytest
from sklearn.neighbors import KDTree

from rlfa_bench.core.checks import InputError
from rlfa_bench.core.streams import Streams
from rlfa_bench.envs.waves import Waves
from rlfa_bench.probes.knn_work import KNNWork, distances_measured


def descend(tree, query, radius, node=0):
    """The boxes entered and the samples measured by a recursive search of the ball."""
    _, order, nodes, (low, high) = tree.get_arrays()
    if np.linalg.norm(np.maximum(0, np.maximum(low[node] - query, query - high[node]))) > radius:
        return 0, []
    if nodes[node]["is_leaf"]:
        return 1, list(order[nodes[node]["idx_start"] : nodes[node]["idx_end"]])
    left, right = (descend(tree, query, radius, 2 * node + child) for child in (1, 2))
    return 1 + left[0] + right[0], left[1] + right[1]


@pytest.mark.parametrize(("dim", "k"), [(1, 1), (1, 40), (2, 1), (2, 7), (5, 20), (3, 900)])
def test_the_count_is_that_of_a_recursive_search(dim, k):
    rng = np.random.default_rng(dim)
    samples, queries = rng.random((500, dim)), rng.random((16, dim))
    for query, count in zip(queries, distances_measured(samples, queries, k, 4), strict=True):
        distances = np.linalg.norm(samples - query, axis=1)
        nearest = np.argsort(distances)[:k]
        boxes, measured = descend(KDTree(samples, 4), query, distances[nearest[-1]] * (1 + 1e-12))
        assert set(nearest) <= set(measured)
        assert count == boxes + len(measured)


@pytest.mark.parametrize(("beta", "window"), [(0, 400), (0.75, 100)])
def test_a_scan_measures_the_window_and_a_box_for_each_action(beta, window):
    scan = KNNWork(beta=beta, leaf_size=400)
    assert scan.measure(Waves(dim=2), 400, Streams()) == {"distances": window + 2}


def test_what_cannot_be_counted_is_refused():
    with pytest.raises(InputError, match="k=auto needs a fit"):
        KNNWork(k="auto")
    with pytest.raises(InputError, match="beta"):
        KNNWork(beta=1)
    assert "discounted" in KNNWork().misfit(object())

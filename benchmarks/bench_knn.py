"""The nearest-neighbour learners. Unless a name says otherwise: γ = 0.9, two actions, default k."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numba
import numpy as np

from benchmarks import knn_peers as peers
from benchmarks.case import Case, Contest
from benchmarks.knn_inputs import INPUTS, control
from rlfa_bench.algorithms.knn_offline import OfflineKNN
from rlfa_bench.algorithms.knn_online import OnlineKNN
from rlfa_bench.algorithms.nnql import NNQL
from rlfa_bench.core.arrays import Floats
from rlfa_bench.core.transitions import Transitions

Maker = Callable[[int], Transitions]

TREES = ("SciPy", "pykdtree")


def some_states(data: Transitions, n: int = 64) -> Floats:
    return data.next_states[np.random.default_rng(0).integers(len(data), size=n)]


def fit_and_query(learner: Any, data: Transitions, points: Floats) -> Callable[[], Floats]:
    return lambda: learner.fit(data).q(points)


def offline_baseline(dim: int, size: int) -> Contest:
    points = some_states(data := control(size, dim))
    peer = partial(peers.offline_q, data, points, 0.9, peers.scipy_search)
    return Contest(fit_and_query(OfflineKNN(0.9), data, points), {"SciPy, plain sweeps": peer})


def offline(
    make: Maker, size: int, gamma: float = 0.9, norm: float = 2, tied: bool = False
) -> Contest:
    """Against every library that has the norm, with our own stopping rule."""
    points = some_states(data := make(size))
    solve = partial(peers.offline_q, data, points, gamma, norm=norm, macqueen=True)
    ours = fit_and_query(OfflineKNN(gamma, norm=norm), data, points)

    def theirs(library: str) -> Floats:
        return solve(peers.SEARCHES[library]).mean(axis=0)

    libraries = [name for name in peers.SEARCHES if norm == 2 or name != "pykdtree"]
    rivals = {name: partial(theirs, name) for name in libraries}
    # Libraries break ties in their own way, and FAISS rounds distances to 32 bits.
    return Contest(lambda: ours().mean(axis=0), rivals, None if tied else 1e-5, {"FAISS": 0.05})


def online(
    make: Maker, size: int, gamma: float = 0.9, norm: float = 2, tied: bool = False
) -> Contest:
    points = some_states(data := make(size))
    scan = {"NumPy scan": partial(peers.online_q, data, points, gamma, norm)}
    ours = fit_and_query(OnlineKNN(gamma, norm=norm), data, points)
    return Contest(ours, scan, None if tied else 1e-9)


def single_steps(dim: int, size: int) -> Contest:
    points = some_states(data := control(size, dim))
    steps = list(zip(*data.columns, strict=True))

    def ours() -> Floats:
        learner = OnlineKNN(0.9)
        for step in steps:
            learner.update(*step)
        return learner.q(points)

    return Contest(ours, {"NumPy scan": partial(peers.online_q, data, points, 0.9)}, 1e-9)


def queries(dim: int, batch: int, size: int) -> Contest:
    data, points = control(2**16, dim), np.random.default_rng(0).random((size, dim))
    learner, batches = OfflineKNN(0.9).fit(data), np.split(points, range(batch, size, batch))
    trees = {name: peers.tree_queries(name, data, learner.targets, learner.k) for name in TREES}

    def ask(q: Callable[[Floats], Floats]) -> Floats:
        return np.vstack([q(part) for part in batches])

    return Contest(partial(ask, learner.q), {name: partial(ask, q) for name, q in trees.items()})


def online_queries(dim: int, size: int) -> Contest:
    data, points = control(2**16, dim), np.random.default_rng(0).random((size, dim))
    learner = OnlineKNN(0.9).fit(data)
    window = data[math.ceil(0.9 ** ((dim + 2) / (dim + 3)) * len(data)) - 1 : -1]
    k = math.ceil(len(window) ** (2 / (dim + 2)))
    # The peers average other values over the same neighbours.
    trees = {name: peers.tree_queries(name, window, window.rewards, k) for name in TREES}
    return Contest(
        partial(learner.q, points), {name: partial(q, points) for name, q in trees.items()}, None
    )


def nnql(dim: int, cells: int, size: int) -> Contest:
    points = some_states(data := control(size, dim))
    peer = partial(peers.nnql_q, data, points, 0.9, cells)
    ours = fit_and_query(NNQL(0.9, bandwidth=1 / cells), data, points)
    return Contest(ours, {"NumPy, a round at a time": peer}, 1e-9)


def against_itself(dim: int, settings: dict[str, Any], usual: str, size: int) -> Contest:
    points = some_states(data := control(size, dim))
    ours = fit_and_query(OfflineKNN(**{"gamma": 0.9, **settings}), data, points)
    rival = fit_and_query(OfflineKNN(0.9), data, points)
    return Contest(ours, {usual: rival}, None)


def on_all_cores(dim: int, size: int) -> Contest:
    points = some_states(data := control(size, dim))
    ours = fit_and_query(OfflineKNN(0.9), data, points)

    def on_one_core() -> Floats:
        threads, numba.config.NUMBA_NUM_THREADS = numba.config.NUMBA_NUM_THREADS, 1
        answer = ours()
        numba.config.NUMBA_NUM_THREADS = threads
        return answer

    return Contest(ours, {"ours on one core": on_one_core}, 0)


def large(dim: int, k: str | None, size: int) -> Contest:
    data = control(size, dim)
    return Contest(lambda: OfflineKNN(0.9, k).fit(data).k)


def _control(dim: int, n_actions: int = 2) -> Maker:
    return partial(control, dim=dim, n_actions=n_actions)


_atom = partial(INPUTS["atom"], dim=2)

# Name, the data, and settings
_UNTUNED: list[tuple[str, Maker, dict[str, Any]]] = [
    ("d = 5", _control(5), {}),
    ("d = 12", _control(12), {}),
    ("d = 32", _control(32), {}),
    ("d = 2, 5 actions", _control(2, 5), {}),
    ("d = 3, 20 actions", _control(3, 20), {}),
    ("d = 2, γ = 0.999", _control(2), {"gamma": 0.999}),
    ("d = 3, 1-norm", _control(3), {"norm": 1}),
    ("d = 12, ∞-norm", _control(12), {"norm": math.inf}),
    ("d = 2, slow mixing, γ = 0.99", partial(INPUTS["slow"], dim=2), {"gamma": 0.99}),
    ("d = 4, episodic, γ = 0.99", partial(INPUTS["episodic"], dim=4), {"gamma": 0.99}),
    ("d = 5, clustered", partial(INPUTS["clustered"], dim=5), {}),
    ("d = 3, heavy tails", partial(INPUTS["heavy"], dim=3), {}),
    ("d = 1, duplicated", partial(INPUTS["duplicated"], dim=1), {"tied": True}),
    ("d = 3, duplicated", partial(INPUTS["duplicated"], dim=3), {"tied": True}),
]

CASES = [
    *(
        Case(f"offline kNN, d = {dim}", partial(offline_baseline, dim), size, target)
        for dim, size, target in [
            (1, 2**15, 300),
            (2, 2**16, 20),
            (3, 2**16, 5),
            (4, 2**16, 3),
            (8, 2**16, 2),
        ]
    ),
    *(
        Case(f"online kNN, d = {dim}", partial(online, _control(dim)), 2**17, target)
        for dim, target in [(1, 50), (2, 20), (4, 5)]
    ),
    *(
        Case(
            f"offline kNN, d = {dim}, γ = 0.99",
            partial(against_itself, dim, {"gamma": 0.99}, "ours at γ = 0.9"),
            2**17,
            target=0.5,
        )
        for dim in (1, 2)
    ),
    Case("offline kNN, d = 1, large", partial(large, 1, None), 10**7, most_gigabytes=3),
    Case("offline kNN, d = 2, large", partial(large, 2, None), 10**6, most_gigabytes=2),
    Case("offline kNN, d = 2, large, k=auto", partial(large, 2, "auto"), 10**6, most_gigabytes=2),
    *(
        Case(
            f"offline kNN, d = {dim}, all cores",
            partial(on_all_cores, dim),
            size,
            1.4,
            all_cores=True,
        )
        for dim, size in [(1, 2**22), (2, 2**18)]
    ),
    Case("offline kNN, d = 2, half at one state", partial(offline, _atom, tied=True), 2**15),
    Case("offline kNN, d = 2, small", partial(offline, _control(2)), 2000),
    *(
        Case(f"offline kNN, d = {dim}, all peers", partial(offline, _control(dim)), size)
        for dim, size in [(1, 2**14), (2, 2**15), (8, 2**15)]
    ),
    *(
        Case(f"offline kNN, {name}", partial(offline, make, **settings), 2**15)
        for name, make, settings in _UNTUNED
    ),
    *(
        Case(f"online kNN, {name}", partial(online, make, **settings), 2**15)
        for name, make, settings in _UNTUNED
    ),
    *(
        Case(f"online kNN, d = {dim}, one update a call", partial(single_steps, dim), 2**15)
        for dim in (1, 3)
    ),
    Case("offline kNN, d = 3, queries", partial(queries, 3, 2**15), 2**15),
    Case("offline kNN, d = 1, one query a call", partial(queries, 1, 1), 2000),
    Case("offline kNN, d = 4, one query a call", partial(queries, 4, 1), 2000),
    Case("online kNN, d = 3, queries", partial(online_queries, 3), 2**15),
    Case("NNQL, d = 1", partial(nnql, 1, 32), 2**20),
    Case("NNQL, d = 3", partial(nnql, 3, 3), 2**20),
]

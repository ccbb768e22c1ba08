import numpy as np
import pytest

from rlfa_bench.neighbours import threaded

KINDS = {
    "normal": lambda rng, n: rng.standard_normal(n),
    "heavy tails": lambda rng, n: rng.standard_cauchy(n) ** 9,
    "few values": lambda rng, n: rng.choice([-1.0, -0.0, 0.0, 5e-324, 2.0], n),
    "apart in the last bits": lambda rng, n: np.r_[0, 1 + 2.0**-52 * rng.integers(999, size=n - 1)],
    "lost beside the first": lambda rng, n: np.r_[1e90, rng.standard_normal(n - 1)],
    "falling": lambda rng, n: -np.arange(float(n)),
}


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("n", [1, 2047, 2048, 20_000])
@pytest.mark.parametrize("kind", KINDS)
def test_sort_agrees_with_numpy_and_names_each_row_once(kind, n, threads, monkeypatch):
    monkeypatch.setattr(threaded, "CHUNK", 4096)
    monkeypatch.setattr(threaded, "thread_count", lambda: threads)
    values = KINDS[kind](np.random.default_rng(n), n)
    ordered, rows = threaded.sort(values)
    assert (ordered == np.sort(values)).all() and (values[rows] == ordered).all()
    assert (np.sort(rows) == np.arange(n)).all()

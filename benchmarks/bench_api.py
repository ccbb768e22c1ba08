"""What `run` adds to a plain function, beside the loop that a user would write."""

import contextlib
import inspect
import io
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy import stats

import rlfa_bench as rb
from benchmarks.bench_commands import python
from benchmarks.case import Case, Contest, Work

SIZES = 2 ** np.arange(4, 12)
PEER = "joblib, pandas and SciPy"


def trivial(sizes, rng, scale):
    return scale * rng.lognormal(0, 0.1, len(sizes)) / np.sqrt(sizes)


def with_run(cells: int, seeds: int) -> list[float]:
    claim = {"metric": "error", "exponent": -1 / 2}
    with contextlib.redirect_stderr(io.StringIO()):
        grid = {"scale": range(1, cells + 1)}
        results = rb.run(trivial, sizes=SIZES, grid=grid, seeds=seeds, claims=claim)
    return [finding.rate.slope for finding in results.findings]


def by_hand(cells: int, seeds: int) -> list[float]:
    tasks = [(scale, seed) for scale in range(1, cells + 1) for seed in range(seeds)]
    calls = (delayed(trivial)(SIZES, np.random.default_rng(seed), s) for s, seed in tasks)
    errors = pd.DataFrame(Parallel(1)(calls), pd.MultiIndex.from_tuples(tasks))
    slopes = np.log(errors).apply(lambda row: np.polyfit(np.log(SIZES), row, 1)[0], axis=1)
    tests = [stats.ttest_1samp(own, -1 / 2) for _, own in slopes.groupby(level=0)]
    return [np.mean(test.confidence_interval()) for test in tests]


def contest(cells: int, seeds: int) -> Contest:
    return Contest(partial(with_run, cells, seeds), {PEER: partial(by_hand, cells, seeds)}, 0.05)


def script(seeds: int) -> Contest:
    """Each side imports its own libraries and nothing else."""
    shared = f"import numpy as np; SIZES = np.array({SIZES.tolist()})\n{inspect.getsource(trivial)}"

    def of(imports: str, side: Callable[[int, int], list[float]]) -> Work:
        text = f"{imports}\n{shared}\n{inspect.getsource(side)}\n{side.__name__}(1, {seeds})"
        return partial(python, "-c", text)

    theirs = "import pandas as pd; from joblib import Parallel, delayed; from scipy import stats"
    ours = "import contextlib, io, rlfa_bench as rb"
    return Contest(of(ours, with_run), {PEER: of(theirs, by_hand)}, None)


CASES = [
    Case("run a function, a whole script", script, 24, grows=False),
    Case("run a function, one call", lambda seeds: contest(1, seeds), 12, grows=False),
    Case("run a function, seeds", lambda seeds: contest(1, seeds), 10_000),
    Case("run a function, cells of 24 seeds", lambda cells: contest(cells, 24), 400),
]

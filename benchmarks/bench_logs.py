"""Users' files: the readers, `fit` and `rate`, beside what a user would write with libraries."""

import functools
import json
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

from benchmarks import log_peers
from benchmarks.case import Case, Contest
from rlfa_bench import judge
from rlfa_bench.logs.errors import read_errors
from rlfa_bench.logs.model import fit_model, load_model
from rlfa_bench.logs.steps import read_log

GAMMA, EPISODE = log_peers.GAMMA, 100


@functools.cache
def _scratch() -> tempfile.TemporaryDirectory:
    return tempfile.TemporaryDirectory()


def new_folder() -> Path:
    return Path(tempfile.mkdtemp(dir=_scratch().name))


def log_frame(rows: int) -> pd.DataFrame:
    """A random walk on a square, steered by three actions, with coordinates in different units."""
    rng = np.random.default_rng(rows)
    actions = rng.integers(0, 3, rows)
    moves = rng.normal(0, 0.1, (rows, 2)) + 0.1 * (actions[:, None] - 1)
    path = np.abs(np.vstack([[0.5, 0.5], moves]).cumsum(axis=0) % 2 - 1)
    (x, y), (next_x, next_y) = path[:-1].T, path[1:].T
    return pd.DataFrame(
        {
            **{"episode": np.arange(rows) // EPISODE, "x": 1000 * x, "y": y},
            "action": np.array(["left", "stay", "right"])[actions],
            "reward": np.sin(5 * x) * y + rng.normal(0, 0.3, rows),
            **{"next_x": 1000 * next_x, "next_y": next_y},
            "terminated": np.arange(rows) % EPISODE == EPISODE - 1,
        }
    )


def as_csv(frame: pd.DataFrame) -> Path:
    path = new_folder() / "table.csv"
    csv.write_csv(pa.table(frame), path, csv.WriteOptions(quoting_style="none"))
    return path


def reading(path: Path, peers: dict) -> Contest:
    return Contest(lambda: read_log(path).data.next_states, peers)


def read_csv(rows: int, sep: str = ",", decimal: str = ".") -> Contest:
    path = as_csv(log_frame(rows))
    path.write_text(path.read_text().replace(",", sep).replace(".", decimal))

    def peer(engine: str) -> np.ndarray:
        return log_peers.arrays(pd.read_csv(path, sep=sep, decimal=decimal, engine=engine))[3]

    return reading(path, {f"pandas ({e})": functools.partial(peer, e) for e in ("c", "pyarrow")})


def read_decimal_commas(rows: int) -> Contest:
    return read_csv(rows, ";", ",")


def read_parquet(rows: int) -> Contest:
    path = new_folder() / "log.parquet"
    log_frame(rows).to_parquet(path)
    return reading(path, {"pandas": lambda: log_peers.arrays(pd.read_parquet(path))[3]})


def read_npz(rows: int) -> Contest:
    path, names = new_folder() / "log.npz", log_peers.D4RL_NAMES
    arrays = map(np.ascontiguousarray, log_peers.arrays(log_frame(rows)))  # by row, as loggers do
    np.savez(path, **dict(zip(names, arrays, strict=False)))
    return reading(path, {"NumPy": lambda: log_peers.npz_arrays(path)[3]})


def read_d4rl(rows: int) -> Contest:
    """Seventeen coordinates in single precision. Both sides give them in double."""
    path, rng = new_folder() / "log.npz", np.random.default_rng(0)
    states, following = rng.random((2, rows, 17), np.float32)
    arrays = states, rng.integers(4, size=rows), states[:, 0], following, np.zeros(rows, bool)
    np.savez(path, **dict(zip(log_peers.D4RL_NAMES, arrays, strict=True)))
    return reading(path, {"NumPy": lambda: log_peers.npz_arrays(path)[3]})


def read_minari(rows: int) -> Contest:
    from gymnasium import spaces
    from minari.data_collector import EpisodeBuffer
    from minari.dataset.minari_storage import MinariStorage

    columns = (np.split(array, rows // EPISODE) for array in log_peers.arrays(log_frame(rows))[:5])
    episodes = [
        EpisodeBuffer(
            observations=np.vstack([states, following[-1:]]),
            **{"actions": actions, "rewards": rewards},
            **{"terminations": ended, "truncations": np.zeros_like(ended)},
        )
        for states, actions, rewards, following, ended in zip(*columns, strict=True)
    ]
    folder = new_folder() / "data"
    with warnings.catch_warnings(action="ignore"):
        storage = MinariStorage.new(folder, spaces.Box(0, 1000, (2,), float), spaces.Discrete(3))
    storage.update_episodes(episodes)
    return reading(folder, {"Minari": lambda: log_peers.minari_arrays(folder)[3]})


def fit_in_python(rows: int) -> Contest:
    path, k = as_csv(log_frame(rows)), round(rows**0.5)

    def ours() -> np.ndarray:
        log = read_log(path)
        return fit_model(log, GAMMA, k).estimate(log.states).q

    def peer(search: str) -> np.ndarray:
        return log_peers.fit(path, k, search).filter(like="q_").to_numpy()

    return Contest(ours, {f"pandas + {s}": functools.partial(peer, s) for s in log_peers.SEARCHES})


def query_saved_model(rows: int) -> Contest:
    log, k = read_log(as_csv(log_frame(rows))), round(rows**0.5)
    path = new_folder() / "model.npz"
    fit_model(log, GAMMA, k).save(path)
    points = log.data.next_states[: rows // 4]
    return Contest(
        lambda: load_model(path).q(points),
        {s: functools.partial(log_peers.query, path, points, s) for s in log_peers.SEARCHES},
    )


def run(module: str, *arguments: object) -> Path:
    out = new_folder()
    words = [sys.executable, "-m", module, *map(str, arguments), "--out", out]
    subprocess.run(words, check=True, capture_output=True)
    return out


def fit_command(rows: int, with_peer: bool = True) -> Contest:
    path = as_csv(log_frame(rows))

    def q(module: str, *options: object) -> np.ndarray:
        out = run(module, "fit", path, *options)
        return pd.read_csv(out / "q.csv", nrows=1000).filter(like="q_").to_numpy()

    if not with_peer:
        return Contest(lambda: q("rlfa_bench", "--gamma", GAMMA))
    k = "--k", round(rows**0.5)
    return Contest(
        lambda: q("rlfa_bench", "--gamma", GAMMA, *k),
        {"a script: pandas, SciPy, Matplotlib": lambda: q("benchmarks.log_peers", *k)},
    )


def error_table(rows: int) -> Path:
    """Four algorithms at 25 sizes."""
    levels = [list("abcd"), range(rows // 100), np.geomspace(1e2, 1e6, 25).round()]
    frame = pd.MultiIndex.from_product(levels, names=["algo", "seed", "size"]).to_frame(False)
    noise = np.random.default_rng(rows).lognormal(0, 0.2, len(frame))
    return as_csv(frame.assign(error=frame["size"] ** (-1 / 3) * noise))


def rate_in_python(rows: int) -> Contest:
    path = error_table(rows)

    def ours() -> list[float]:
        return [
            finding.rate.slope
            for finding in judge(path, {"exponent": -1 / 3, "average": "geometric"}).findings
        ]

    return Contest(ours, {"pandas + SciPy": lambda: [r["slope"] for r in log_peers.rate(path)[0]]})


def read_tracker(rows: int) -> Contest:
    """Ten runs with steps of their own. The peer interpolates them on sizes that we choose."""
    rng = np.random.default_rng(rows)
    steps = rng.integers(1, 20, (10, rows // 10)).cumsum(axis=1).ravel() + 100
    runs = np.repeat([f"run-{run}" for run in range(10)], rows // 10)
    path = as_csv(pd.DataFrame({"run": runs, "step": steps, "value": steps**-0.5}))
    sizes = np.log(read_errors(path)[0][0].sizes)

    def peer() -> np.ndarray:
        tables = (run for _, run in pd.read_csv(path).groupby("run"))
        return np.exp([np.interp(sizes, np.log(t.step), np.log(t.value)) for t in tables])

    return Contest(lambda: read_errors(path)[0][0].values["error"], {"pandas + NumPy": peer})


def rate_command(rows: int) -> Contest:
    path = error_table(rows)

    def slopes(module: str, *options: str) -> list[float]:
        rates = json.loads((run(module, "rate", path, *options) / "rates.json").read_text())
        return [found["slope"] for found in rates]

    return Contest(
        lambda: slopes("rlfa_bench", "--expect", "-1/3", "--average", "geometric"),
        {"a script: pandas, SciPy, Matplotlib": lambda: slopes("benchmarks.log_peers")},
    )


CASES = [
    # pandas parses on all cores whatever the thread settings say, so both sides get them.
    Case("read CSV, all cores", read_csv, 10**6, all_cores=True),
    Case("read CSV with decimal commas, all cores", read_decimal_commas, 10**6, all_cores=True),
    Case("read Parquet, all cores", read_parquet, 10**6, all_cores=True),
    Case("read NPZ", read_npz, 10**6),
    Case("read NPZ, 17 coordinates", read_d4rl, 10**6),
    Case("read Minari", read_minari, 50_000),
    Case("read a tracker's export, all cores", read_tracker, 10**6, all_cores=True),
    Case("fit in Python, small", fit_in_python, 2000, grows=False),
    Case("fit in Python", fit_in_python, 30_000),
    Case("load a model and query it", query_saved_model, 50_000),
    Case("fit command, small", fit_command, 2000, grows=False),
    Case("fit command", fit_command, 50_000, grows=False),
    Case("fit command, choosing k", lambda rows: fit_command(rows, False), 100_000),
    Case("rate in Python, small", rate_in_python, 1000, grows=False),
    Case("rate in Python, all cores", rate_in_python, 10**6, all_cores=True),
    Case("rate command, small", rate_command, 1000, grows=False),
    Case("rate command", rate_command, 10**6, grows=False),
]

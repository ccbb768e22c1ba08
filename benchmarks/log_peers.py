"""`fit` and `rate` as a user would script them. Each imports only what it needs."""

import argparse
import json
from pathlib import Path

import numpy as np
import pandas as pd

GAMMA = 0.9
SEARCHES = ("SciPy", "scikit-learn", "pykdtree")
D4RL_NAMES = ("observations", "actions", "rewards", "next_observations", "terminals")


def _checked(states, actions, rewards, following, ended):
    if not all(np.isfinite(array).all() for array in (states, rewards, following)):
        raise ValueError("not finite")
    states, rewards, following = (np.asarray(a, float) for a in (states, rewards, following))
    codes, labels = pd.factorize(actions, sort=True)
    return states, codes, rewards, following, ended.astype(bool), labels


def arrays(frame):
    states, following = (frame[[f"{p}x", f"{p}y"]].to_numpy(float) for p in ("", "next_"))
    rewards, ended = frame.reward.to_numpy(float), frame.terminated.to_numpy()
    return _checked(states, frame.action, rewards, following, ended)


def npz_arrays(path):
    with np.load(path) as file:
        return _checked(*(file[name] for name in D4RL_NAMES))


def minari_arrays(folder):
    from minari.dataset.minari_storage import MinariStorage

    storage = MinariStorage.read(folder)
    episodes = [
        (
            e["observations"][:-1],
            e["actions"],
            e["rewards"],
            e["observations"][1:],
            e["terminations"],
        )
        for e in storage.get_episodes(range(storage.total_episodes))
    ]
    return _checked(*map(np.concatenate, zip(*episodes, strict=True)))


def _searcher(samples, search):
    """A function of points and k that gives the distances and rows of the nearest samples."""
    if search == "SciPy":
        from scipy.spatial import cKDTree

        return cKDTree(samples, leafsize=32).query
    if search == "pykdtree":
        from pykdtree.kdtree import KDTree

        return KDTree(samples).query
    from sklearn.neighbors import KDTree

    return KDTree(samples).query


def fit(path, k, search):
    """Scale, search once, iterate with sparse matrices, and tabulate Q at the logged states."""
    from scipy import sparse

    frame = pd.read_csv(path)
    states, actions, rewards, following, ended, labels = arrays(frame)
    unit = np.ptp(np.quantile(states, [0.05, 0.95], axis=0), axis=0)
    states, following = (np.ascontiguousarray(array / unit) for array in (states, following))
    rows = [np.flatnonzero(actions == action).astype(np.int32) for action in range(len(labels))]
    trees = [_searcher(states[own], search) for own in rows]
    weights, starts = np.full(k * len(frame), 1 / k), k * np.arange(len(frame) + 1, dtype=np.int32)
    means = [
        sparse.csr_array((weights, own[tree(following, k)[1].ravel()], starts), (len(frame),) * 2)
        for own, tree in zip(rows, trees, strict=True)
    ]
    targets, change = rewards, np.inf
    while change * GAMMA / (1 - GAMMA) > 1e-6:
        swept = rewards + GAMMA * ~ended * np.max([mean @ targets for mean in means], axis=0)
        targets, change = swept, np.abs(swept - targets).max()
    table = frame[["x", "y"]].copy()
    for label, own, tree in zip(labels, rows, trees, strict=True):
        distances, nearest = tree(states, k)
        table[f"q_{label}"] = targets[own][nearest].mean(axis=1)
        table[f"distance_{label}"] = distances[:, -1]
    return table.assign(greedy=labels[table.filter(like="q_").to_numpy().argmax(axis=1)])


def query(path, points, search):
    with np.load(path) as file:
        model = dict(file)
    points, q = (points - model["centre"]) / model["scale"], []
    for action in range(len(model["labels"])):
        own = model["actions"] == action
        nearest = _searcher(model["states"][own], search)(points, int(model["k"]))[1]
        q.append(model["targets"][own][nearest].mean(axis=1))
    return np.column_stack(q)


def rate(path):
    """Each seed's slope, and Student's interval for their mean. Also the log errors."""
    from scipy import stats

    logs = np.log(pd.read_csv(path).pivot(index=["algo", "seed"], columns="size", values="error"))
    rates = []
    for algo, own in logs.groupby("algo"):
        slopes = np.polyfit(np.log(own.columns.to_numpy(float)), own.to_numpy().T, 1)[0]
        low, high = stats.t.interval(0.95, len(slopes) - 1, slopes.mean(), stats.sem(slopes))
        rates.append({"algo": algo, "slope": slopes.mean(), "ci_low": low, "ci_high": high})
    return rates, logs


def _save(figure, path):
    figure.savefig(path.with_suffix(".png"), dpi=170)
    figure.savefig(path.with_suffix(".pdf"))


def main():
    from matplotlib.figure import Figure

    parser = argparse.ArgumentParser()
    parser.add_argument("command")
    parser.add_argument("path")
    parser.add_argument("--k", type=int)
    parser.add_argument("--out", type=Path)
    options = parser.parse_args()
    if options.command == "fit":
        table = fit(options.path, options.k, "SciPy")
        table.to_csv(options.out / "q.csv", index=False)
        shown = table.sample(min(4000, len(table)), random_state=0)
        colours = {"q": shown.filter(like="q_").max(axis=1), "policy": shown.greedy.factorize()[0]}
        for name, colour in colours.items():
            figure = Figure(layout="constrained")
            figure.subplots().scatter(shown.x, shown.y, 4, colour, rasterized=True)
            _save(figure, options.out / name)
    else:
        rates, logs = rate(options.path)
        (options.out / "rates.json").write_text(json.dumps(rates))
        np.exp(logs).stack().to_csv(options.out / "results.csv")
        figure = Figure(layout="constrained")
        axes = figure.subplots()
        for algo, own in logs.groupby("algo"):
            axes.loglog(np.exp(own.mean()), label=algo)
            axes.fill_between(own.columns, *(np.exp(own.mean() + z * own.sem()) for z in (-2, 2)))
        axes.legend()
        _save(figure, options.out / "errors")


if __name__ == "__main__":
    main()

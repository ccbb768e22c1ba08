"""Writes errors.csv: two ways to estimate a mean reward from synthetic samples, by binning.

With T^(1/3) bins the error falls as T^(−1/3). With a fixed number it stops falling.
"""

from pathlib import Path

import numpy as np

BINS = {"shrinking bins": lambda size: round(2 * size ** (1 / 3)), "fixed bins": lambda size: 8}
SIZES = [2**power for power in range(10, 18)]
GRID = (np.arange(2000) + 0.5) / 2000


def mean_reward(states):
    return np.sin(2 * np.pi * states)


def mean_error(states, rewards, bins):
    where = (states * bins).astype(int)
    estimate = np.bincount(where, rewards) / np.bincount(where)
    return np.abs(estimate[(GRID * bins).astype(int)] - mean_reward(GRID)).mean()


lines = ["algo,seed,size,error"]
for algo, bins in BINS.items():
    for seed in range(8):
        rng = np.random.default_rng(seed)
        states = rng.random(SIZES[-1])
        rewards = mean_reward(states) + rng.normal(size=len(states))
        for size in SIZES:
            error = mean_error(states[:size], rewards[:size], bins(size))
            lines.append(f"{algo},{seed},{size},{error:.5f}")
Path("errors.csv").write_text("\n".join([*lines, ""]))

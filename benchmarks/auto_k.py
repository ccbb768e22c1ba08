"""The error of k="auto" over that of the paper's k: `python -m benchmarks.auto_k`."""

import argparse

import numpy as np

from benchmarks.knn_problems import OTHER_SETTINGS, PROBLEMS, SIZES, Problem
from rlfa_bench.algorithms.knn_offline import OfflineKNN
from rlfa_bench.core.arrays import Floats
from rlfa_bench.core.streams import Streams

OCTAVES = (-3, -2, -1, 1, 2, 3)


def log_ratios(problem: Problem, size: int, streams: Streams, hindsight: bool) -> Floats:
    """Sup and mean error: with k="auto", then with the paper's k and its multiples."""
    data, gamma = problem.data(size, streams), problem.env.gamma
    learners = [OfflineKNN(gamma, "auto"), OfflineKNN(gamma)]
    learners += [OfflineKNN(gamma, k_scale=2.0**octave) for octave in OCTAVES if hindsight]
    errors = np.log([problem.errors(learner.fit(data)) for learner in learners])
    return errors - errors[1]


def print_row(name: str, ratios: Floats, hindsight: bool) -> None:
    """`ratios` is by problem and size, seed, learner, and error."""
    cells = [*ratios[:, :, 0].mean(axis=(0, 1))]
    if hindsight:
        cells += [*ratios[:, :, 1:].mean(axis=1).min(axis=1).mean(axis=0)]
    print(f"| {name} |", *(f"{cell:.2f} |" for cell in np.exp(cells)), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.auto_k", description=__doc__)
    parser.add_argument("--seed", type=int, default=2, help="the rule was designed on 0 and 1")
    parser.add_argument("--seeds", type=int, default=4)
    parser.add_argument(
        "--hindsight",
        action="store_true",
        help="add the best of the paper's k times 1/8 … 8, picked with the truth for each size",
    )
    options = parser.parse_args()
    columns = ["Sup error", "Mean error"] + ["Best k: sup", "Best k: mean"] * options.hindsight
    print("| Problem |", *(f"{name} |" for name in columns))
    print("|---|" + "--:|" * len(columns))
    streams = [Streams(options.seed, number) for number in range(options.seeds)]
    for title, problems in ("built-in problems", PROBLEMS), ("other settings", OTHER_SETTINGS):
        group = []
        for problem in problems:
            ratios = [
                [log_ratios(problem, size, one, options.hindsight) for one in streams]
                for size in SIZES
            ]
            print_row(problem.name, np.array(ratios), options.hindsight)
            group += ratios
        print_row(f"**Geometric mean, {title}**", np.array(group), options.hindsight)


if __name__ == "__main__":
    main()

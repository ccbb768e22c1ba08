"""Which of a state's coordinates a picture should show."""

import itertools

import numpy as np

from rlfa_bench.core.arrays import Floats, Ints
from rlfa_bench.logs.model import Estimates

FEW_VALUES = 32  # a coordinate with no more is drawn, and binned, by its values
BINS = 8
MOST_PAIRED = 30


def ranked_coordinates(states: Floats, varying: list[int], q: Floats) -> list[int]:
    """Starting with the one that explains most of the variance of `q`."""
    q = q[:, np.isfinite(q[0])]
    return sorted(varying, key=lambda axis: -_explained(_bins(states[:, axis]), q))


def deciding_coordinates(states: Floats, varying: list[int], estimates: Estimates) -> list[int]:
    """The two that together say most about the greedy action, and about where data is lacking."""
    greedy, supported = estimates.greedy, estimates.supported
    outcomes = np.column_stack(
        [greedy[:, None] == np.unique(greedy), ~supported.all(axis=1)]
    ).astype(float)
    ranked = ranked_coordinates(states, varying, outcomes)[:MOST_PAIRED]
    bins = {axis: _bins(states[:, axis]) for axis in ranked}

    def explained(pair: tuple[int, ...]) -> float:
        return _explained(FEW_VALUES * bins[pair[0]] + bins[pair[1]], outcomes)

    return sorted(max(itertools.combinations(ranked, 2), key=explained, default=ranked))


def _bins(values: Floats) -> Ints:
    edges = np.unique(values)
    if len(edges) > FEW_VALUES:
        edges = np.quantile(values, np.arange(1, BINS) / BINS)
    return edges.searchsorted(values)


def _explained(cells: Ints, columns: Floats) -> float:
    """The sum of squares between the cells, less what that many cells would explain of noise."""
    centred, counts = columns - columns.mean(axis=0), np.bincount(cells)
    between = sum((np.bincount(cells, own) ** 2 / np.maximum(counts, 1)).sum() for own in centred.T)
    filled = int(np.count_nonzero(counts))
    within = ((centred**2).sum() - between) / max(1, len(cells) - filled)
    return float(between - (filled - 1) * within)

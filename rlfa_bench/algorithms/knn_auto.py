"""Choosing the offline method's k from the data, by leave-one-out regression of its targets."""

from collections.abc import Callable
from typing import Any

import numpy as np

from rlfa_bench.core.arrays import Floats
from rlfa_bench.core.transitions import Transitions
from rlfa_bench.neighbours.index import index_samples

# The losses of two candidates differ by about 1/k of either, so larger k need more rows.
_LEAST_ROWS, _ROWS_PER_NEIGHBOUR = 2**15, 64
_PRIOR_OCTAVES = 2.0
# The loss weighs typical states. At kinks and edges bias is larger, and a smaller k is better.
_CAUTION = 0.85
# Beyond a candidate whose weight is this many e-folds below the best, none is tried.
_HOPELESS = 3.0
_ROUNDING = 1e-24  # of a loss, with targets scaled to at most 1


def choose_k(
    data: Transitions, targets: Floats, first_k: int, norm: Any, affordable: Callable[[int], bool]
) -> int:
    """The k that best predicts each of `targets` from the others with the same action.

    Candidates double and halve from `first_k`. The least loss is too noisy to trust alone, so the
    answer is their weighted geometric mean. A weight falls by e for each σ²/k of excess loss, σ²/k
    being the best candidate's variance, and falls gently with the distance from `first_k`.
    """
    loss = _LeaveOneOut(data, targets, max(_LEAST_ROWS, _ROWS_PER_NEIGHBOUR * first_k), norm)
    if loss.largest_k == 0:
        return first_k
    first_k = min(first_k, loss.largest_k)
    losses = {first_k: loss(first_k)}

    def penalties() -> dict[int, float]:
        best = min(losses, key=losses.__getitem__)
        variance = max(losses[best] / best, _ROUNDING)
        return {
            k: (value - losses[best]) / variance + (np.log2(k / first_k) / _PRIOR_OCTAVES) ** 2 / 2
            for k, value in losses.items()
        }

    for factor in (2, 0.5):
        k = first_k
        while (scores := penalties())[k] < min(scores.values()) + _HOPELESS:
            k = min(round(k * factor), loss.largest_k)
            if k == 0 or k in losses or not affordable(k):
                break
            losses[k] = loss(k)
    candidates, penalty = np.array(list(penalties().items())).T
    log_k = np.average(np.log(candidates), weights=np.exp(penalty.min() - penalty))
    return round(_CAUTION * np.exp(log_k))


class _LeaveOneOut:
    """The mean squared error, over about `n_rows` rows, of the mean of their k nearest others."""

    def __init__(self, data: Transitions, targets: Floats, n_rows: int, norm: Any) -> None:
        targets = targets / (np.abs(targets).max() or 1.0)
        # At random, as logs are often periodic; with one seed, as a fit must be repeatable.
        judged = np.random.default_rng(0).random(len(data)) < n_rows / len(data)
        ends = np.cumsum(np.bincount(data.actions))
        self._actions = []
        for own in np.split(np.argsort(data.actions, kind="stable"), ends[:-1]):
            rows = own[judged[own]]
            if len(own) > 1 and len(rows):
                index = index_samples(data.states[own], np.zeros_like(own), 1, norm)
                index.hold(targets[own][index.samples])
                self._actions.append((index, len(own), data.states[rows], targets[rows]))
        self.largest_k = max((size - 1 for _, size, _, _ in self._actions), default=0)

    def __call__(self, k: int) -> float:
        residuals = []
        for index, size, states, targets in self._actions:
            # A row is its own nearest neighbour. Where more than k earlier duplicates displace it,
            # the loss is overstated by about 2/k, which errs towards a larger k.
            n = min(k + 1, size)
            residuals.append((targets - index.means_and_radii(states, n)[0][:, 0]) * n / (n - 1))
        return float(np.mean(np.concatenate(residuals) ** 2))

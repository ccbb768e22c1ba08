"""The fixed point of a discounted Bellman operator, with a bound on its error."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from rlfa_bench.core.arrays import Floats

# Plain sweeps are cheapest while each shrinks the bound at least this much.
FAST_CONTRACTION = 0.7
HISTORY = 8
# In exact arithmetic every plain sweep narrows the bound: this many that do not are rounding.
STALLED_SWEEPS = 20


@dataclass(frozen=True)
class FixedPoint:
    values: Floats
    error_bound: float
    sweeps: int


def solve_fixed_point(
    backup: Callable[[Floats], Floats],
    start: Floats,
    gamma: float,
    tolerance: float,
    terminating: bool = False,
) -> FixedPoint:
    """Iterate a monotone `backup` until MacQueen's bounds place its fixed point within tolerance.

    With D = backup(V) − V, the fixed point lies between backup(V) + γ/(1−γ)·min D and the same
    with max D; where transitions can terminate, 0 joins both. The bounds hold for any V, so
    slowly mixing chains are free to use Anderson's extrapolation in place of plain sweeps.
    """
    horizon = gamma / (1 - gamma)
    values, best = start, FixedPoint(start, np.inf, 0)
    extrapolator: _Anderson | None = None
    sweeps = setbacks = plain_until = 0
    pause = HISTORY
    while True:
        swept = backup(values)
        change = swept - values
        sweeps += 1
        low, high = float(change.min()), float(change.max())
        if terminating:
            low, high = min(low, 0.0), max(high, 0.0)
        bound, middle = horizon * (high - low) / 2, horizon * (high + low) / 2
        slow = bound > FAST_CONTRACTION * best.error_bound
        if bound < best.error_bound:
            best, best_shift, setbacks = FixedPoint(swept, bound, sweeps), middle, 0
        else:
            setbacks += 1
        if bound <= tolerance or (setbacks >= STALLED_SWEEPS and extrapolator is None):
            return FixedPoint(best.values + best_shift, best.error_bound, sweeps)

        if setbacks >= STALLED_SWEEPS:
            # Extrapolation has no guarantee: resume from the best point, and wait longer next time.
            extrapolator, values, setbacks = None, best.values, 0
            plain_until, pause = sweeps + pause, 2 * pause
            continue
        if extrapolator is None and slow and setbacks == 0 and sweeps > max(plain_until, 4):
            extrapolator = _Anderson(swept.size)
        values = swept if extrapolator is None else extrapolator.next_point(swept, change)


class _Anderson:
    """Mixes the last sweeps with the weights that cancel their changes best."""

    def __init__(self, size: int) -> None:
        self.sweep_steps = np.empty((HISTORY, size))
        self.change_steps = np.empty((HISTORY, size))
        self.gram = np.zeros((HISTORY, HISTORY))
        self.last: tuple[Floats, Floats] | None = None
        self.steps = 0

    def next_point(self, swept: Floats, change: Floats) -> Floats:
        last, self.last = self.last, (swept, change)
        if last is None:
            return swept
        row, held = self.steps % HISTORY, min(self.steps + 1, HISTORY)
        self.steps += 1
        np.subtract(swept, last[0], out=self.sweep_steps[row])
        np.subtract(change, last[1], out=self.change_steps[row])
        steps = self.change_steps[:held]
        self.gram[row, :held] = self.gram[:held, row] = _dots(steps, steps[row])
        gram = self.gram[:held, :held]
        scale = np.sqrt(np.diag(gram)) + np.finfo(float).tiny ** 0.25
        scaled = gram / np.outer(scale, scale) + 1e-12 * np.eye(held)
        weights = np.linalg.solve(scaled, _dots(steps, change) / scale) / scale
        mixed: Floats = swept - np.einsum("i,ij->j", weights, self.sweep_steps[:held])
        return mixed


def _dots(rows: Floats, vector: Floats) -> Floats:
    # Not BLAS, whose rounding depends on the number of threads.
    products: Floats = np.einsum("ij,j->i", rows, vector)
    return products

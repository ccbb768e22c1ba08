"""Draws from many finite distributions at once."""

import numpy as np

from rlfa_bench.core.arrays import Floats, Ints
from rlfa_bench.core.compiled import compiled, inlined


def choose(probabilities: Floats, rng: np.random.Generator) -> Ints:
    """One index for each row."""
    return _choose(np.ascontiguousarray(probabilities), rng.random(len(probabilities)))


@inlined
def pick(probabilities: Floats, uniform: float) -> int:
    """The inverse CDF. Rounding never yields an index of probability zero."""
    last = 0
    for index in range(len(probabilities)):
        if probabilities[index] > 0:
            last = index
            uniform -= probabilities[index]
            if uniform < 0:
                break
    return last


@compiled()
def _choose(probabilities: Floats, uniforms: Floats) -> Ints:
    chosen = np.empty(len(uniforms), np.int64)
    for row in range(len(uniforms)):
        chosen[row] = pick(probabilities[row], uniforms[row])
    return chosen


@compiled()
def choose_from_rows(table: Floats, rows: Ints, uniforms: Floats) -> Ints:
    """One index for each named row of a table, without copying those rows."""
    chosen = np.empty(len(rows), np.int64)
    for i in range(len(rows)):
        chosen[i] = pick(table[rows[i]], uniforms[i])
    return chosen

"""Draws from finite distributions, by the inverse CDF.

The loops count and select in place of branching, since a random draw defeats branch prediction.
"""

import numpy as np

from rlfa_bench.core.arrays import Floats, Ints
from rlfa_bench.native.compiled import compiled, inlined

SHORT = 16
FEW = 4  # so many are compared in a loop that the compiler unrolls


def choose(probabilities: Floats, rng: np.random.Generator) -> Ints:
    """One index for each row."""
    n = len(probabilities)
    return choose_from_rows(np.ascontiguousarray(probabilities), np.arange(n), rng.random(n))


@inlined
def pick(probabilities: Floats, uniform: float) -> int:
    """Rounding never yields an index of probability zero."""
    total, passed, last = 0.0, 0, 0
    for index in range(len(probabilities)):
        total += probabilities[index]
        passed += total <= uniform
        last = index if probabilities[index] > 0 else last
        if index % SHORT == SHORT - 1 and total > uniform:
            break
    return min(passed, last)


@inlined
def first_above(cdf: Floats, low: int, high: int, uniform: float) -> int:
    """The first place in cdf[low:high] that is above `uniform`, or else the last."""
    count, passed = high - low, 0
    if count <= FEW:
        for ahead in range(FEW - 1):
            if ahead + 1 < count:
                passed += cdf[np.uint64(low + ahead)] <= uniform
        return low + passed
    while count > SHORT:
        half = count // 2
        low += half * (cdf[np.uint64(low + half - 1)] <= uniform)
        count -= half
    for at in range(np.uint64(low), np.uint64(low + count - 1)):
        passed += cdf[at] <= uniform
    return low + passed


@compiled()
def choose_from_rows(table: Floats, rows: Ints, uniforms: Floats) -> Ints:
    """One index for each named row of a table, without copying those rows."""
    chosen, width = np.empty(len(rows), np.int64), table.shape[1]
    if len(rows) < 2 * len(table):
        for i in range(len(rows)):
            chosen[i] = pick(table[rows[i]], uniforms[i])
        return chosen
    cdf = cumulative(table).ravel()
    for i in range(len(rows)):
        first = rows[i] * width
        chosen[i] = first_above(cdf, first, first + width, uniforms[i]) - first
    return chosen


@compiled()
def cumulative(table: Floats) -> Floats:
    """Infinite from each row's last positive chance on, so that draws are those of `pick`."""
    sums = np.empty(table.shape)
    for row in range(len(table)):
        total, last = 0.0, 0
        for index in range(table.shape[1]):
            total = sums[row, index] = total + table[row, index]
            last = index if table[row, index] > 0 else last
        sums[row, last:] = np.inf
    return sums

"""The NumPy operations that dominate a large fit in one dimension, on all cores."""

import itertools
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rlfa_bench.core.arrays import Floats, Ints
from rlfa_bench.native.compiled import chunks, thread_count, thread_map

CHUNK = 1 << 17
_FEW = 2048


def take(array: NDArray[Any], rows: Ints) -> NDArray[Any]:
    """array[rows], for rows that are in range."""
    taken = np.empty((len(rows), *array.shape[1:]), array.dtype)
    # The default mode would write to a buffer first.
    thread_map(
        lambda part: array.take(rows[part], 0, taken[part], "clip"), chunks(len(rows), CHUNK)
    )
    return taken


def sort(values: Floats) -> tuple[Floats, Ints]:
    """The values in order, and their rows. Each thread sorts those between two quantiles."""
    n_parts = min(thread_count(), len(values) // CHUNK)
    if n_parts < 2:
        return _sort(values)
    quantiles = np.quantile(values[:: len(values) // 1024], np.arange(1, n_parts) / n_parts)

    def sort_between(ends: tuple[float, float]) -> tuple[Floats, Ints]:
        rows = np.flatnonzero((ends[0] <= values) & (values < ends[1]))
        ordered, order = _sort(values[rows])
        return ordered, rows[order]

    parts = thread_map(sort_between, itertools.pairwise([-np.inf, *np.sort(quantiles), np.inf]))
    ordered, order = map(np.concatenate, zip(*parts, strict=True))
    return ordered, order


def _sort(values: Floats) -> tuple[Floats, Ints]:
    if len(values) < _FEW:
        order = values.argsort()
        return values[order], order
    # NumPy sorts numbers twice as fast as it finds their order, so each carries its row in place
    # of its last bits. Read as whole numbers, the negative ones sort backwards.
    order, last_bits = (values - values[0]).view(np.int64), (1 << len(values).bit_length()) - 1
    order &= ~last_bits
    order |= np.arange(len(values))
    order.sort()
    negative = order[: order.searchsorted(0)]
    negative[:] = negative[::-1]
    # Neighbours that agree in all the other bits are in the order of their rows, and need mending.
    close = np.zeros(len(values) + 1, bool)
    np.less_equal((order[1:] ^ order[:-1]).view(np.uint64), last_bits, out=close[1:-1])
    order &= last_bits
    ordered, unsure = values.take(order), np.flatnonzero(close[1:] | close[:-1])
    mended = unsure[ordered[unsure].argsort(kind="stable")]
    ordered[unsure], order[unsure] = ordered[mended], order[mended]
    return ordered, order

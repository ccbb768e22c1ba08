"""Partial sorting by (key, id), the order in which the earlier sample wins a tie."""

import numpy as np

from rlfa_bench.core.arrays import Floats, Ints
from rlfa_bench.native.compiled import subroutine


@subroutine
def partition_at(keys: Floats, ids: Ints, start: int, stop: int, rank: int) -> None:
    """Reorder [start, stop) so that position `rank` is as if sorted, with the smaller before it."""
    scramble = np.uint64(rank)
    while stop - start > 1:
        # Pseudo-random pivots: sorted and periodic input are common.
        scramble = scramble * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
        offset = ((scramble >> np.uint64(33)) * np.uint64(stop - start)) >> np.uint64(31)
        pivot, last = start + np.int64(offset), stop - 1
        pivot_key, pivot_id = keys[pivot], ids[pivot]
        keys[pivot], ids[pivot] = keys[last], ids[last]
        split = np.uint64(start)
        for at in range(np.uint64(start), np.uint64(last)):
            key, sample = keys[at], ids[at]
            keys[at], ids[at] = keys[split], ids[split]
            keys[split], ids[split] = key, sample
            split += np.uint64((key < pivot_key) | ((key == pivot_key) & (sample < pivot_id)))
        keys[last], ids[last] = keys[split], ids[split]
        keys[split], ids[split] = pivot_key, pivot_id
        if np.int64(split) == rank:
            return
        if np.int64(split) < rank:
            start = int(np.int64(split)) + 1
        else:
            stop = int(np.int64(split))

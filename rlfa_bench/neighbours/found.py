"""The samples that a search holds, as bit masks, and trimming them to the nearest by counting."""

from typing import NamedTuple

import numpy as np
from numba.extending import register_jitable

from rlfa_bench.core.arrays import Floats, Ints, Masks
from rlfa_bench.native.compiled import FRAGMENT, inlined, subroutine
from rlfa_bench.native.lanes import (
    WIDTH,
    Mask,
    aligned_rows,
    bit_count,
    first_lane,
    lane_bit,
    load,
    load_whole,
    masked_max,
    masked_min,
    masked_sum,
    splat,
    store,
    without_first,
)
from rlfa_bench.neighbours.forest import TOTALS, Forest, count_in
from rlfa_bench.neighbours.selection import partition_at

_DEPTH = 8
_COUNTING_PASSES = 8
_MANY_TIES = 24
LATEST = np.iinfo(np.int64).max
NO_LANES = np.uint64(0)


class Found(NamedTuple):
    """Room for one search, which fills the first `rows` and `blocks` entries."""

    leaves: Ints  # by row: a leaf that is partly taken
    masks: Masks  # by row: its lanes that are taken
    tied: Masks  # by row
    distances: Floats  # by row
    block_nodes: Ints  # by block: a bottom node
    block_masks: Masks  # by block: its leaves that are taken whole
    path: Ints  # the traversal's nodes,
    unvisited: Masks  # the children left in each,
    gaps: Floats  # and the distance to each child's box
    keys: Floats
    ids: Ints


@register_jitable(**FRAGMENT)
def room_for(forest: Forest, k: int) -> Found:
    most_held = (
        forest.stamps.size if forest.keeps_ties else min(2 * k, forest.stamps.size)
    ) + 3 * WIDTH
    rows = min(most_held, len(forest.live)) + 1
    return Found(
        leaves=np.empty(rows, np.int64),
        masks=np.empty(rows, np.uint64),
        tied=np.empty(rows, np.uint64),
        distances=aligned_rows(rows, np.float64),
        block_nodes=np.empty(len(forest.links), np.int64),
        block_masks=np.empty(len(forest.links), np.uint64),
        path=np.empty(_DEPTH, np.int64),
        unvisited=np.empty(_DEPTH, np.uint64),
        gaps=aligned_rows(_DEPTH, np.float64),
        keys=np.empty(most_held),
        ids=np.empty(most_held, np.int64),
    )


@inlined
def total_value(forest: Forest, found: Found, rows: int, blocks: int, track: int) -> float:
    total = 0.0
    for block in range(blocks):
        totals = load(
            forest.nodes, found.block_nodes[block] * forest.nodes.shape[1] + TOTALS + track
        )
        total += masked_sum(totals, found.block_masks[block])
    for row in range(rows):
        values = load(forest.values, found.leaves[row] * forest.values.shape[1] + track)
        total += masked_sum(values, found.masks[row])
    return total


@inlined
def farthest(forest: Forest, found: Found, rows: int) -> float:
    """The exact distance, not squared, to the last of the samples found."""
    distance = 0.0
    for row in range(rows):
        distance = max(distance, masked_max(load(found.distances, row), found.masks[row]))
    return np.sqrt(distance) if forest.norm == 2 else distance


@inlined
def drop_empty_rows(found: Found, rows: int) -> int:
    kept = 0
    for row in range(rows):
        found.leaves[kept], found.masks[kept] = found.leaves[row], found.masks[row]
        store(found.distances, kept, load(found.distances, row))
        kept += found.masks[row] != NO_LANES
    return kept


@subroutine
def keep_nearest(
    forest: Forest,
    found: Found,
    rows: int,
    wanted: int,
    low: float,
    n_low: int,
    high: float,
    n_high: int,
) -> tuple[float, int, int]:
    """Trim the masks to their `wanted` nearest, given n_low < wanted ≤ n_high within two distances.

    Returns a (distance, stamp) that no sample kept comes after, and the number kept.
    """
    if high == np.inf:
        high = 0.0
        for row in range(rows):
            high = max(high, masked_max(load(found.distances, row), found.masks[row]))
    floor = 0.0  # no undecided sample is nearer
    for _ in range(_COUNTING_PASSES):
        if n_high == wanted or n_high - n_low <= 4:
            break
        floor = max(floor, low)
        middle = floor + (high - floor) * ((wanted - n_low + 0.5) / (n_high - n_low + 1))
        counted = 0
        for row in range(rows):
            nearer = (load(found.distances, row) <= splat(middle)) & found.masks[row]
            counted += count_in(forest.weights, found.leaves[row], nearer)
        stalled = counted in (n_low, n_high)
        if counted < wanted:
            low, n_low = middle, counted
        else:
            high, n_high = middle, counted
        if stalled and n_high - n_low > _MANY_TIES:
            least, high = _span_between(found, rows, low, high)
            if least == high and forest.keeps_ties:
                wanted = n_high
            elif least == high:
                return high, _keep_earliest(forest, found, rows, low, high, wanted - n_low), wanted
            floor = least
    if n_high == wanted:
        for row in range(rows):
            found.masks[row] &= load(found.distances, row) <= splat(high)
        return high, LATEST, wanted

    # A few close calls, or ties, are left. An id is the stamp, then the place to find it again.
    undecided, shift = 0, 0
    while 1 << shift < rows * WIDTH:
        shift += 1
    for row in range(rows):
        found.masks[row], close = _sure_and_close(found, row, low, high)
        while close:
            lane, close = first_lane(close), without_first(close)
            stamp = forest.stamps[found.leaves[row] * WIDTH + lane]
            found.keys[undecided] = found.distances[row, lane]
            found.ids[undecided] = stamp << shift | row * WIDTH + lane
            undecided += 1
    places, last = (1 << shift) - 1, wanted - n_low - 1
    if forest.keeps_ties:
        radius, kept = _kth_key(forest.weights, found, undecided, places, wanted - n_low), n_low
        for at in range(undecided):
            place, within = found.ids[at] & places, found.keys[at] <= radius
            found.masks[place >> 6] |= lane_bit(place & 63) * np.uint64(within)
            kept += _weight(forest.weights, found, place) * within
        return radius, LATEST, kept
    partition_at(found.keys, found.ids, 0, undecided, last)
    for at in range(last + 1):
        place = found.ids[at] & places
        found.masks[place >> 6] |= lane_bit(place & 63)
    return found.keys[last], found.ids[last] >> shift, wanted


@inlined
def _weight(weights: Floats, found: Found, place: int) -> int:
    if len(weights) == 0:
        return 1
    return int(weights[found.leaves[place >> 6], place & 63])


@inlined
def _kth_key(weights: Floats, found: Found, stop: int, places: int, k: int) -> float:
    """The least key within which lie k samples, by weight. `places` masks an id's place."""
    start = 0
    while True:
        rank, nearer = start + (min(k - 1, (stop - start) // 2) if len(weights) else k - 1), 0
        partition_at(found.keys, found.ids, start, stop, rank)
        for at in range(start, rank):
            nearer += _weight(weights, found, found.ids[at] & places)
        through = nearer + _weight(weights, found, found.ids[rank] & places)
        if nearer >= k:
            stop = rank
        elif through < k:
            start, k = rank + 1, k - through
        else:
            return float(found.keys[rank])


@inlined
def _sure_and_close(found: Found, row: int, low: float, high: float) -> tuple[Mask, Mask]:
    distances = load(found.distances, row)
    sure = (distances <= splat(low)) & found.masks[row]
    return sure, (distances <= splat(high)) & found.masks[row] & ~sure


@inlined
def _span_between(found: Found, rows: int, low: float, high: float) -> tuple[float, float]:
    """The least and greatest distance in (low, high]."""
    least, most = np.inf, 0.0
    for row in range(rows):
        distances, close = load(found.distances, row), _sure_and_close(found, row, low, high)[1]
        least, most = (
            min(least, masked_min(distances, close)),
            max(most, masked_max(distances, close)),
        )
    return least, most


@inlined
def _keep_earliest(
    forest: Forest, found: Found, rows: int, low: float, high: float, wanted: int
) -> int:
    """Of the samples beyond `low` and tied at `high`, keep `wanted`. Returns their last stamp."""
    early, late, n_early, n_late = np.inf, 0.0, 0, 0
    for row in range(rows):
        found.masks[row], found.tied[row] = _sure_and_close(found, row, low, high)
        stamps = load_whole(forest.stamps, found.leaves[row])
        early = min(early, masked_min(stamps, found.tied[row]) - 1)
        late = max(late, masked_max(stamps, found.tied[row]))
        n_late += bit_count(found.tied[row])
    passes = 0
    while n_late > wanted:
        # Stamps are mostly spread evenly. Halving now and then bounds the passes if they are not.
        passes += 1
        share = (wanted - n_early + 0.5) / (n_late - n_early + 1) if passes % 4 else 0.5
        middle, counted = max(early + 1, np.floor(early + share * (late - early))), 0
        for row in range(rows):
            stamps = load_whole(forest.stamps, found.leaves[row])
            counted += bit_count((stamps <= splat(middle)) & found.tied[row])
        if counted < wanted:
            early, n_early = middle, counted
        else:
            late, n_late = middle, counted
    for row in range(rows):
        stamps = load_whole(forest.stamps, found.leaves[row])
        found.masks[row] |= (stamps <= splat(late)) & found.tied[row]
    return int(late)

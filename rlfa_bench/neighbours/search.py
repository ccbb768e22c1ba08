"""The exact k nearest samples of one query, as bit masks over a forest's leaves.

Nothing is sorted. From a guess at the k-th distance, leaves well inside it are taken whole, leaves
beyond it are skipped, and the distance itself is found by counting over the few that remain.
"Distance" is the square of the 2-norm, which orders samples in the same way.
"""

from typing import NamedTuple

import numpy as np
from numba.extending import register_jitable

from rlfa_bench.core.arrays import Floats, Ints, Masks
from rlfa_bench.core.compiled import inlined, kernel
from rlfa_bench.neighbours.forest import (
    CHILDREN,
    COUNT,
    EARLIEST,
    FIRST_CHILD,
    FIRST_LEAF,
    IS_BOTTOM,
    LEAVES,
    MAX_NORM,
    TOTALS,
    Forest,
)
from rlfa_bench.neighbours.lanes import (
    WIDTH,
    Lanes,
    Mask,
    aligned_rows,
    bit_count,
    first_lane,
    lane_bit,
    larger,
    load,
    load_whole,
    masked_max,
    masked_min,
    masked_sum,
    splat,
    store,
    without_first,
)
from rlfa_bench.neighbours.selection import partition_at

NO_GUESS = np.inf
_DEPTH = 8
_COUNTING_PASSES = 8
_MANY_TIES = 24
_LATEST = np.iinfo(np.int64).max
_NONE = np.uint64(0)
_ALL = ~_NONE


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


@register_jitable
def room_for(forest: Forest, k: int) -> Found:
    most_held = min(2 * k, forest.stamps.size) + 3 * WIDTH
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
def slack_for(k: int, dim: int, norm: int) -> float:
    """The factor within which the k-th distance of a nearby query is likely to lie."""
    power = (2 if norm == 2 else 1) / dim
    return float((1 + 2.5 / np.sqrt(k)) ** power)


@kernel
def nearest(
    forest: Forest,
    first_tree: int,
    n_trees: int,
    query: Floats,
    k: int,
    guess: float,
    slack: float,
    found: Found,
) -> tuple[int, int, float]:
    """Find the k nearest in some trees that hold at least k. Returns rows, blocks, a new guess."""
    inner, outer = (guess / slack if 0 < guess < NO_GUESS else -1.0), guess * slack
    retried = False
    while True:
        rows, blocks, whole, inside, within, outer = _gather(
            forest, first_tree, n_trees, query, k, inner, outer, found
        )
        if inside >= k:
            inner, outer = -1.0, inner
        elif within < k:
            inner, outer = (-1.0, np.inf) if retried else (outer, outer * slack**3)
            retried = True
        else:
            radius, _ = _keep(
                forest, found, rows, k - whole, inner, inside - whole, outer, within - whole
            )
            return rows, blocks, radius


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
def home_leaf(forest: Forest, tree: int, query: Floats) -> int:
    """The leaf reached by always entering the nearest box."""
    node = tree
    while True:
        lane = closest_lane(_box_gaps(forest, node, query), _children(forest, node))
        child: int = forest.links[node, FIRST_CHILD] + lane
        if forest.links[node, IS_BOTTOM]:
            return child
        node = child


@inlined
def leaves_within(forest: Forest, tree: int, query: Floats, distance: float) -> int:
    """How many leaves a search that far cannot skip."""
    leaf, count = forest.links[tree, FIRST_LEAF], 0
    while leaf < forest.links[tree, FIRST_LEAF] + forest.links[tree, LEAVES]:
        node = forest.leaf_parents[leaf] >> 6
        near = _box_gaps(forest, node, query) <= splat(distance)
        leaf, count = leaf + forest.links[node, CHILDREN], count + bit_count(near)
    return count


@inlined
def closest_lane(distances: Lanes, mask: Mask) -> int:
    lane: int = first_lane((distances <= splat(masked_min(distances, mask))) & mask)
    return lane


@inlined
def leaf_distances(forest: Forest, leaf: int, query: Floats) -> Lanes:
    total = splat(0.0)
    for axis in range(len(query)):
        difference = load(forest.coordinates, leaf * len(query) + axis) - splat(query[axis])
        total = _add_axis(total, difference, forest.norm)
    return total


@inlined
def _add_axis(total: Lanes, difference: Lanes, norm: int) -> Lanes:
    if norm == 2:
        return total + difference * difference
    if norm == MAX_NORM:
        return larger(total, abs(difference))
    return total + abs(difference)


@inlined
def _box_gaps(forest: Forest, node: int, query: Floats) -> Lanes:
    """Rounding is monotone, so no sample's computed distance is below its box's."""
    total, dim = splat(0.0), len(query)
    upper = (node + 1) * forest.nodes.shape[1] - dim
    for axis in range(dim):
        below = load(forest.nodes, upper - dim + axis) - splat(query[axis])
        above = splat(query[axis]) - load(forest.nodes, upper + axis)
        total = _add_axis(total, larger(larger(below, above), splat(0.0)), forest.norm)
    return total


@inlined
def _box_reaches(forest: Forest, node: int, query: Floats) -> Lanes:
    total, dim = splat(0.0), len(query)
    upper = (node + 1) * forest.nodes.shape[1] - dim
    for axis in range(dim):
        to_lower = splat(query[axis]) - load(forest.nodes, upper - dim + axis)
        to_upper = load(forest.nodes, upper + axis) - splat(query[axis])
        total = _add_axis(total, larger(to_lower, to_upper), forest.norm)
    return total


@inlined
def _children(forest: Forest, node: int) -> Mask:
    return _ALL >> np.uint64(WIDTH - forest.links[node, CHILDREN])


@inlined
def _gather(
    forest: Forest,
    first_tree: int,
    n_trees: int,
    query: Floats,
    k: int,
    inner: float,
    outer: float,
    found: Found,
) -> tuple[int, int, int, int, int, float]:
    """Collect the samples within `outer`, which shrinks whenever far more than k are held.

    Returns the rows and blocks filled; the number of samples in whole leaves, within `inner` and
    within `outer`; and `outer`. Gives up once k samples lie within `inner`.
    """
    rows = blocks = whole = inside = within = 0
    last_stamp, depth, tree = _LATEST, -1, first_tree
    while True:
        if depth < 0:
            if tree == first_tree + n_trees:
                return rows, blocks, whole, inside, within, outer
            node, tree = tree, tree + 1
            if forest.sizes[node] == 0:
                continue
        else:
            gaps = load(found.gaps, depth)
            waiting = found.unvisited[depth] & (gaps <= splat(outer))
            if not waiting:
                depth -= 1
                continue
            parent, lane = found.path[depth], closest_lane(gaps, waiting)
            found.unvisited[depth] = waiting & ~lane_bit(lane)
            if (
                found.gaps[depth, lane] == outer
                and forest.nodes[parent, EARLIEST, lane] > last_stamp
            ):
                continue
            node = forest.links[parent, FIRST_CHILD] + lane

        gaps = _box_gaps(forest, node, query)
        store(found.gaps, depth + 1, gaps)
        waiting = (gaps <= splat(outer)) & _children(forest, node)
        if not forest.links[node, IS_BOTTOM]:
            depth += 1
            found.path[depth], found.unvisited[depth] = node, waiting
            continue

        if inner >= 0 and k > WIDTH << len(query) >> 1 and len(query) < 16:
            taken = (_box_reaches(forest, node, query) <= splat(inner)) & waiting
            held = int(masked_sum(load(forest.nodes, node * forest.nodes.shape[1] + COUNT), taken))
            found.block_nodes[blocks], found.block_masks[blocks] = node, taken
            blocks, waiting = blocks + 1, waiting & ~taken
            whole, inside, within = whole + held, inside + held, within + held
        while waiting and inside < k:
            lane = first_lane(waiting)
            if outer == np.inf:
                lane = closest_lane(load(found.gaps, depth + 1), waiting)
            waiting &= ~lane_bit(lane)
            gap = found.gaps[depth + 1, lane]
            if gap >= outer and (gap > outer or forest.nodes[node, EARLIEST, lane] > last_stamp):
                continue
            leaf = forest.links[node, FIRST_CHILD] + lane
            distances = leaf_distances(forest, leaf, query)
            mask = (distances <= splat(outer)) & forest.live[leaf]
            store(found.distances, rows, distances)
            found.leaves[rows], found.masks[rows] = leaf, mask
            rows += mask != _NONE
            within += bit_count(mask)
            inside += bit_count((distances <= splat(inner)) & mask)
            if inside < k and within >= (k if outer == np.inf else 2 * k + 16):
                outer, last_stamp = _keep(
                    forest, found, rows, k - whole, inner, inside - whole, outer, within - whole
                )
                rows, within = _drop_empty_rows(found, rows), k
        if inside >= k:
            return rows, blocks, whole, inside, within, outer


@inlined
def _drop_empty_rows(found: Found, rows: int) -> int:
    kept = 0
    for row in range(rows):
        found.leaves[kept], found.masks[kept] = found.leaves[row], found.masks[row]
        store(found.distances, kept, load(found.distances, row))
        kept += found.masks[row] != _NONE
    return kept


@kernel
def _keep(
    forest: Forest,
    found: Found,
    rows: int,
    wanted: int,
    low: float,
    n_low: int,
    high: float,
    n_high: int,
) -> tuple[float, int]:
    """Trim the masks to their `wanted` nearest, given n_low < wanted ≤ n_high within two distances.

    Returns a (distance, stamp) that no sample kept comes after.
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
            counted += bit_count((load(found.distances, row) <= splat(middle)) & found.masks[row])
        stalled = counted in (n_low, n_high)
        if counted < wanted:
            low, n_low = middle, counted
        else:
            high, n_high = middle, counted
        if stalled and n_high - n_low > _MANY_TIES:
            least, high = _span_between(found, rows, low, high)
            if least == high:
                return high, _keep_earliest(forest, found, rows, low, high, wanted - n_low)
            floor = least
    if n_high == wanted:
        for row in range(rows):
            found.masks[row] &= load(found.distances, row) <= splat(high)
        return high, _LATEST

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
    last = wanted - n_low - 1
    partition_at(found.keys, found.ids, 0, undecided, last)
    for at in range(last + 1):
        place = found.ids[at] & (1 << shift) - 1
        found.masks[place >> 6] |= lane_bit(place & 63)
    return found.keys[last], found.ids[last] >> shift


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

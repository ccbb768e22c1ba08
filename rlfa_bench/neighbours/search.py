"""The exact k nearest samples of one query, as bit masks over a forest's leaves.

Nothing is sorted. From a guess at the k-th distance, leaves well inside it are taken whole, leaves
beyond it are skipped, and the distance itself is found by counting over the few that remain.
"""

import numpy as np

from rlfa_bench.core.arrays import Floats
from rlfa_bench.native.compiled import inlined, subroutine
from rlfa_bench.native.lanes import (
    WIDTH,
    first_lane,
    lane_bit,
    load,
    masked_sum,
    splat,
    store,
)
from rlfa_bench.neighbours.distances import (
    box_gaps,
    box_reaches,
    children_of,
    closest_lane,
    leaf_distances,
)
from rlfa_bench.neighbours.forest import COUNT, EARLIEST, FIRST_CHILD, IS_BOTTOM, Forest, count_in
from rlfa_bench.neighbours.found import LATEST, NO_LANES, Found, drop_empty_rows, keep_nearest

NO_GUESS = np.inf


@inlined
def slack_for(k: int, dim: int, norm: int) -> float:
    """The factor within which the k-th distance of a nearby query is likely to lie."""
    power = (2 if norm == 2 else 1) / dim
    return float((1 + 2.5 / np.sqrt(k)) ** power)


@subroutine
def nearest(
    forest: Forest,
    first_tree: int,
    n_trees: int,
    query: Floats,
    k: int,
    guess: float,
    slack: float,
    found: Found,
) -> tuple[int, int, int, float]:
    """Find the k nearest in some trees that hold at least k.

    Returns the rows and blocks filled, the number of samples in them, and a new guess.
    """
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
            radius, _, kept = keep_nearest(
                forest, found, rows, k - whole, inner, inside - whole, outer, within - whole
            )
            return rows, blocks, whole + kept, radius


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
    last_stamp, depth, tree, crowded = LATEST, -1, first_tree, 2 * k + 16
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

        gaps = box_gaps(forest, node, query)
        store(found.gaps, depth + 1, gaps)
        waiting = (gaps <= splat(outer)) & children_of(forest, node)
        if not forest.links[node, IS_BOTTOM]:
            depth += 1
            found.path[depth], found.unvisited[depth] = node, waiting
            continue

        if inner >= 0 and k > WIDTH << len(query) >> 1 and len(query) < 16:
            taken = (box_reaches(forest, node, query) <= splat(inner)) & waiting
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
            rows += mask != NO_LANES
            within += count_in(forest.weights, leaf, mask)
            inside += count_in(forest.weights, leaf, (distances <= splat(inner)) & mask)
            if inside < k and within >= (k if outer == np.inf else crowded):
                outer, last_stamp, kept = keep_nearest(
                    forest, found, rows, k - whole, inner, inside - whole, outer, within - whole
                )
                rows, within = drop_empty_rows(found, rows), whole + kept
                crowded = 2 * within + 16
        if inside >= k:
            return rows, blocks, whole, inside, within, outer

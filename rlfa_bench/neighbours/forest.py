"""Box trees over samples: 64 samples to a leaf and 64 children to a node, one vector op each.

Leaves come from kd splits. A node keeps a bounding box for each child, and that is all the search
relies on, so samples can be added and removed in place.
"""

from typing import NamedTuple

import numpy as np

from rlfa_bench.core.arrays import Floats, Ints, Masks
from rlfa_bench.native.compiled import inlined, kernel, thread_map
from rlfa_bench.native.lanes import (
    WIDTH,
    Mask,
    bit_count,
    first_lane,
    lane_bit,
    lane_rows,
    load,
    masked_max,
    masked_min,
    masked_sum,
)
from rlfa_bench.neighbours.selection import partition_at

MAX_NORM = 0  # the codes of the other two norms are 1 and 2

# Columns of Forest.links. A parent is stored as node * 64 + lane, or -1 at a root.
FIRST_CHILD, CHILDREN, IS_BOTTOM, PARENT, FIRST_LEAF, LEAVES = range(6)
# Rows of Forest.nodes, followed by a total for each track of values, then the box's corners.
COUNT, EARLIEST, TOTALS = range(3)

_AXIS_SAMPLE = 32
_THREADED_SAMPLES = 20_000


class Forest(NamedTuple):
    """Several trees in shared arrays. Node t is the root of tree t. A slot is leaf * 64 + lane."""

    coordinates: Floats  # (leaves, d, 64)
    values: Floats  # (leaves, tracks, 64)
    stamps: Ints  # by slot: when the sample arrived
    live: Masks  # by leaf: the lanes that hold a sample
    leaf_parents: Ints
    nodes: Floats  # (nodes, rows, 64): a summary of each child
    links: Ints  # (nodes, 6)
    sizes: Ints  # by tree: the samples it holds
    norm: int
    weights: Floats  # (leaves, 64): how many equal samples a slot stands for. Empty, if always one.
    keeps_ties: bool  # whether a search takes all of a tie at the k-th distance, or the earliest


def plant(
    points: Floats,
    trees: Ints,
    leaves_per_tree: Ints,
    norm: int,
    values: Floats,
    first_stamp: int = 0,
) -> tuple[Forest, Ints]:
    """Put point i, with the column values[:, i], in tree trees[i]. Also returns each one's slot."""
    n_trees, n_leaves, dim = len(leaves_per_tree), int(leaves_per_tree.sum()), points.shape[1]
    links = np.empty((n_trees + n_leaves // 16, 6), np.int64)
    leaf_parents = np.empty(n_leaves, np.int64)
    n_nodes = _link(leaves_per_tree, links, leaf_parents)
    nodes = lane_rows(n_nodes, TOTALS + len(values) + 2 * dim)
    nodes[:, EARLIEST] = nodes[:, -2 * dim : -dim] = np.inf
    nodes[:, -dim:] = -np.inf
    sizes = np.bincount(trees, minlength=n_trees)
    forest = Forest(
        coordinates=lane_rows(n_leaves, dim),
        values=lane_rows(n_leaves, len(values)),
        stamps=np.zeros(n_leaves * WIDTH, np.int64),
        live=np.zeros(n_leaves, np.uint64),
        leaf_parents=leaf_parents,
        nodes=nodes,
        links=links[:n_nodes],
        sizes=sizes,
        norm=norm,
        weights=np.empty((0, WIDTH)),
        keeps_ties=False,
    )
    order = np.argsort(trees.astype(np.int16), kind="stable")
    keys, slots, ends = np.empty(len(points)), np.empty(len(points), np.int64), np.cumsum(sizes)

    def fill_tree(tree: int) -> None:
        part = slice(ends[tree] - sizes[tree], ends[tree])
        pending = np.empty((WIDTH, 3), np.int64)
        _fill(forest, tree, points, values, first_stamp, order[part], keys[part], pending, slots)

    planted = np.flatnonzero(sizes).tolist()
    list((thread_map if len(points) > _THREADED_SAMPLES else map)(fill_tree, planted))
    return forest, slots


def plant_by_group(
    points: Floats, groups: Ints, n_groups: int, norm: int, tracks: int = 0
) -> tuple[Forest, Ints]:
    """A tree of full leaves for each group, with room for `tracks` values at each point."""
    leaves = np.maximum(1, -(-np.bincount(groups, minlength=n_groups) // WIDTH))
    return plant(points, groups, leaves, norm, np.zeros((tracks, len(points))))


@inlined
def count_in(weights: Floats, leaf: int, lanes: Mask) -> int:
    """The samples that some lanes of a leaf stand for."""
    if len(weights) == 0:
        return int(bit_count(lanes))
    return int(masked_sum(load(weights, leaf), lanes))


@inlined
def insert(forest: Forest, leaf: int, point: Floats, values: Floats, stamp: int) -> int:
    """Put a sample in a leaf that has room, and return its slot."""
    lane = first_lane(~forest.live[leaf])
    _write(forest, leaf, lane, point, values, stamp)
    _summarise(forest, leaf)
    _enclose(forest, leaf, stamp)
    return leaf * WIDTH + lane


@inlined
def remove(forest: Forest, slot: int) -> None:
    forest.live[slot >> 6] &= ~lane_bit(slot & 63)
    _summarise(forest, slot >> 6)


@kernel
def summarise_leaves(forest: Forest) -> None:
    """Bring the nodes up to date after a change to `forest.values` or `forest.weights`."""
    for leaf in range(len(forest.live)):
        _summarise(forest, leaf)


@inlined
def _write(forest: Forest, leaf: int, lane: int, point: Floats, values: Floats, stamp: int) -> None:
    for axis in range(len(point)):
        forest.coordinates[leaf, axis, lane] = point[axis]
    for track in range(len(values)):
        forest.values[leaf, track, lane] = values[track]
    forest.stamps[leaf * WIDTH + lane] = stamp
    forest.live[leaf] |= lane_bit(lane)


@inlined
def _summarise(forest: Forest, leaf: int) -> None:
    node, lane = forest.leaf_parents[leaf] >> 6, forest.leaf_parents[leaf] & 63
    live, tracks = forest.live[leaf], forest.values.shape[1]
    forest.nodes[node, COUNT, lane] = count_in(forest.weights, leaf, live)
    for track in range(tracks):
        total = masked_sum(load(forest.values, leaf * tracks + track), live)
        forest.nodes[node, TOTALS + track, lane] = total


@inlined
def _enclose(forest: Forest, leaf: int, stamp: float) -> None:
    """Widen the boxes above a leaf to hold its samples, the earliest of which may be `stamp`."""
    nodes, live, dim = forest.nodes, forest.live[leaf], forest.coordinates.shape[1]
    for axis in range(dim):
        row = load(forest.coordinates, leaf * dim + axis)
        least, most = masked_min(row, live), masked_max(row, live)
        lower, place = nodes.shape[1] - 2 * dim + axis, forest.leaf_parents[leaf]
        while place >= 0:
            node, lane = place >> 6, place & 63
            nodes[node, lower, lane] = min(nodes[node, lower, lane], least)
            nodes[node, lower + dim, lane] = max(nodes[node, lower + dim, lane], most)
            nodes[node, EARLIEST, lane] = min(nodes[node, EARLIEST, lane], stamp)
            place = forest.links[node, PARENT]


@kernel
def _link(leaves_per_tree: Ints, links: Ints, leaf_parents: Ints) -> int:
    """Share each tree's leaves evenly among nodes, breadth first. Returns the number of nodes."""
    n_nodes, leaf = len(leaves_per_tree), 0
    for tree in range(n_nodes):
        links[tree, PARENT], links[tree, FIRST_LEAF] = -1, leaf
        links[tree, LEAVES] = leaves_per_tree[tree]
        leaf += leaves_per_tree[tree]
    node = 0
    while node < n_nodes:
        first, leaves, span = links[node, FIRST_LEAF], links[node, LEAVES], 1
        while span * WIDTH < leaves:
            span *= WIDTH
        children = (leaves + span - 1) // span
        links[node, CHILDREN], links[node, IS_BOTTOM] = children, span == 1
        links[node, FIRST_CHILD] = first if span == 1 else n_nodes
        for lane in range(children):
            if span == 1:
                leaf_parents[first + lane] = node * WIDTH + lane
            else:
                start, stop = leaves * lane // children, leaves * (lane + 1) // children
                links[n_nodes, PARENT], links[n_nodes, FIRST_LEAF] = (
                    node * WIDTH + lane,
                    first + start,
                )
                links[n_nodes, LEAVES] = stop - start
                n_nodes += 1
        node += 1
    return n_nodes


@kernel
def _fill(
    forest: Forest,
    tree: int,
    points: Floats,
    values: Floats,
    first_stamp: int,
    ids: Ints,
    keys: Floats,
    pending: Ints,
    slots: Ints,
) -> None:
    """Split the samples `ids` along their widest axis until each run of lanes is one leaf."""
    links = forest.links
    first_leaf, n_leaves = links[tree, FIRST_LEAF], links[tree, LEAVES]
    node, low, high, depth = tree, 0, links[tree, CHILDREN], 0
    while True:
        if high - low == 1 and not links[node, IS_BOTTOM]:
            node = links[node, FIRST_CHILD] + low
            low, high = 0, links[node, CHILDREN]
            continue
        offset, leaves, lanes = (
            links[node, FIRST_LEAF] - first_leaf,
            links[node, LEAVES],
            links[node, CHILDREN],
        )
        start = len(ids) * (offset + leaves * low // lanes) // n_leaves
        stop = len(ids) * (offset + leaves * high // lanes) // n_leaves
        if high - low > 1:
            middle = (low + high) // 2
            axis = _widest_axis(points, ids, start, stop)
            for at in range(start, stop):
                keys[at] = points[ids[at], axis]
            rank = len(ids) * (offset + leaves * middle // lanes) // n_leaves
            partition_at(keys, ids, start, stop, rank)
            pending[depth, 0], pending[depth, 1], pending[depth, 2] = node, middle, high
            high, depth = middle, depth + 1
            continue

        leaf, earliest = links[node, FIRST_CHILD] + low, np.inf
        for lane in range(stop - start):
            sample = ids[start + lane]
            _write(forest, leaf, lane, points[sample], values[:, sample], first_stamp + sample)
            slots[sample], earliest = leaf * WIDTH + lane, min(earliest, first_stamp + sample)
        _summarise(forest, leaf)
        _enclose(forest, leaf, earliest)
        if depth == 0:
            return
        depth -= 1
        node, low, high = pending[depth, 0], pending[depth, 1], pending[depth, 2]


@inlined
def _widest_axis(points: Floats, ids: Ints, start: int, stop: int) -> int:
    """By mean absolute deviation over a few of the samples, which an outlier sways little."""
    widest, best, stride = 0, -1.0, max(1, (stop - start) // _AXIS_SAMPLE)
    for axis in range(points.shape[1] if points.shape[1] > 1 else 0):
        mean, spread, taken = 0.0, 0.0, 0
        for at in range(start, stop, stride):
            mean, taken = mean + points[ids[at], axis], taken + 1
        for at in range(start, stop, stride):
            spread += abs(points[ids[at], axis] - mean / taken)
        if spread > best:
            widest, best = axis, spread
    return widest

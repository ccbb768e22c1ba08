"""A changing set of distinct samples in one dimension, in sorted leaves between fixed fences.

The k nearest are k consecutive samples. A cursor at each end slides along until they are found.
"""

from typing import NamedTuple

import numpy as np

from rlfa_bench.core.arrays import Floats, Ints
from rlfa_bench.native.compiled import inlined, kernel
from rlfa_bench.native.lanes import (
    WIDTH,
    bit_count,
    lane_rows,
    lanes_below,
    load,
    load_from,
    masked_sum,
    splat,
)

# Rows of LineStore.leaves, with a row for each track of values
POSITIONS, STAMPS, VALUES = range(3)

_PLANTED_PER_LEAF = 32
_ENDLESS = 1 << 62
_ONE = np.uint64(1)


class LineStore(NamedTuple):
    """Each action's leaves end with one that is endless, so that a cursor never passes it."""

    leaves: Floats  # (leaves, rows, 64); a lane without a sample is at +∞
    counts: Ints  # by leaf
    totals: Floats  # (tracks, leaves and 64 more)
    fences: Floats  # by leaf: the least position that belongs in it
    guesses: Ints  # by leaf: where the last neighbourhood of a point in it began
    first_leaves: Ints  # by action, and one more


def plant_line(
    states: Floats, actions: Ints, values: Floats, n_actions: int, first_stamp: int, largest_k: int
) -> tuple[LineStore, Ints] | None:
    """Also returns each sample's place, which is its leaf. None if an action has duplicates."""
    sizes = np.bincount(actions, minlength=n_actions)
    first_leaves = np.zeros(n_actions + 1, np.int64)
    np.cumsum(sizes // _PLANTED_PER_LEAF + 2, out=first_leaves[1:])
    n_leaves = first_leaves[-1]
    line = LineStore(
        leaves=lane_rows(n_leaves, VALUES + len(values), fill=np.inf),
        counts=np.zeros(n_leaves, np.int64),
        totals=np.zeros((len(values), n_leaves + WIDTH)),
        fences=np.full(n_leaves + WIDTH, np.inf),
        guesses=np.arange(n_leaves) - largest_k // (2 * _PLANTED_PER_LEAF),
        first_leaves=first_leaves,
    )
    line.counts[first_leaves[1:] - 1] = _ENDLESS
    positions, places = states.ravel(), np.empty(len(states), np.int64)
    order, filled, latest = positions.argsort(), np.zeros_like(sizes), np.full(n_actions, np.nan)
    distinct = _fill(line, positions, actions, values, first_stamp, order, filled, latest, places)
    return (line, places) if distinct else None


@inlined
def add(line: LineStore, state: Floats, action: int, values: Floats, stamp: int) -> int:
    leaf = _home_leaf(line, action, state[0])
    lane = _rank_in_leaf(line, leaf, state[0])
    if line.counts[leaf] == WIDTH - 1 or (
        lane and line.leaves[leaf, POSITIONS, lane - 1] == state[0]
    ):
        return -1
    for row in range(line.leaves.shape[1]):
        entries, at = line.leaves[leaf, row], np.uint64(line.counts[leaf])
        while at > np.uint64(lane):
            entries[at], at = entries[at - _ONE], at - _ONE
        entries[at] = (
            values[row - VALUES] if row >= VALUES else stamp if row == STAMPS else state[0]
        )
    line.counts[leaf] += 1
    _summarise(line, leaf)
    return leaf


@inlined
def discard(line: LineStore, place: int, state: Floats, action: int) -> None:
    lane = _rank_in_leaf(line, place, state[0]) - 1
    for row in range(line.leaves.shape[1]):
        entries = line.leaves[place, row]
        for at in range(np.uint64(lane), np.uint64(line.counts[place])):
            entries[at] = entries[at + _ONE]
    line.counts[place] -= 1
    _summarise(line, place)


@inlined
def mean_near(
    line: LineStore, state: Floats, action: int, k: int, slack: float, learn: bool, means: Floats
) -> None:
    home = _home_leaf(line, action, state[0])
    low, start, high, stop = _locate(line, action, state[0], k, line.guesses[home])
    if learn:
        line.guesses[home] = low
    left_lanes = lanes_below(stop if low == high else line.counts[low]) & ~lanes_below(start)
    right_lanes = lanes_below(0 if low == high else stop)
    for track in range(len(means)):
        total = masked_sum(load(line.leaves, _row(line, low, VALUES + track)), left_lanes)
        for leaf in range(low + 1, high, WIDTH - 1):
            totals = load_from(line.totals, track * line.totals.shape[1] + leaf)
            total += masked_sum(totals, lanes_below(min(high - leaf, WIDTH - 1)))
        total += masked_sum(load(line.leaves, _row(line, high, VALUES + track)), right_lanes)
        means[track] = total / k


@inlined
def _locate(
    line: LineStore, action: int, x: float, k: int, guess: int
) -> tuple[int, int, int, int]:
    """The leaf and lane of the first of the k nearest, and of the sample after the last."""
    leaves, counts, first = line.leaves, line.counts, line.first_leaves[action]
    low = high = max(guess, first)
    start, stop = 0, k
    while stop >= counts[high]:
        high, stop = high + 1, stop - counts[high]
    while low > first and not (
        counts[high] < _ENDLESS
        and x - leaves[low, POSITIONS, 0] > leaves[high, POSITIONS, stop] - x
    ):
        low -= 1
        stop -= counts[low]
        while stop < 0:
            high, stop = high - 1, stop + counts[high - 1]

    while counts[high] < _ENDLESS:
        run = min(counts[low] - start, counts[high] - stop)
        behind = splat(x) - load_from(leaves, _row(line, low, POSITIONS) * WIDTH + start)
        ahead = load_from(leaves, _row(line, high, POSITIONS) * WIDTH + stop) - splat(x)
        passed = bit_count(~(behind <= ahead) & lanes_below(run))
        start, stop = start + passed, stop + passed
        if passed < run:
            tied = x - leaves[low, POSITIONS, start] == leaves[high, POSITIONS, stop] - x
            if tied and leaves[high, STAMPS, stop] < leaves[low, STAMPS, start]:
                start, stop = start + 1, stop + 1
            break
        while start == counts[low]:
            low, start = low + 1, 0
        while stop == counts[high]:
            high, stop = high + 1, 0
    return low, start, high, stop


@inlined
def _home_leaf(line: LineStore, action: int, x: float) -> int:
    leaf: int = line.first_leaves[action]
    span = line.first_leaves[action + 1] - 1 - leaf
    while span > WIDTH:
        half = span >> 1
        leaf, span = leaf + half * (line.fences[np.uint64(leaf + half)] <= x), span - half
    return leaf + bit_count((load_from(line.fences, leaf + 1) <= splat(x)) & lanes_below(span - 1))


@inlined
def _row(line: LineStore, leaf: int, row: int) -> int:
    return leaf * line.leaves.shape[1] + row


@inlined
def _rank_in_leaf(line: LineStore, leaf: int, x: float) -> int:
    return bit_count(load(line.leaves, _row(line, leaf, POSITIONS)) <= splat(x))


@inlined
def _summarise(line: LineStore, leaf: int) -> None:
    for track in range(len(line.totals)):
        values = load(line.leaves, _row(line, leaf, VALUES + track))
        line.totals[track, leaf] = masked_sum(values, lanes_below(line.counts[leaf]))


@kernel
def _fill(
    line: LineStore,
    positions: Floats,
    actions: Ints,
    values: Floats,
    first_stamp: int,
    order: Ints,
    filled: Ints,
    latest: Floats,
    places: Ints,
) -> bool:
    for sample in order:
        action, x = actions[sample], positions[sample]
        if x == latest[action]:
            return False
        leaf = line.first_leaves[action] + filled[action] // _PLANTED_PER_LEAF
        lane = filled[action] % _PLANTED_PER_LEAF
        line.leaves[leaf, POSITIONS, lane], line.leaves[leaf, STAMPS, lane] = (
            x,
            first_stamp + sample,
        )
        for track in range(len(values)):
            line.leaves[leaf, VALUES + track, lane] = values[track, sample]
        line.counts[leaf], line.fences[leaf] = lane + 1, line.leaves[leaf, POSITIONS, 0]
        places[sample], filled[action], latest[action] = leaf, filled[action] + 1, x
    for leaf in range(len(line.counts)):
        if line.counts[leaf] < _ENDLESS:
            _summarise(line, leaf)
    return True

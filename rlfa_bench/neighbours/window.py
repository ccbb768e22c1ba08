"""Means over neighbours among a sliding window of a stream's samples.

Each action has a tree with room in its leaves, and a spare tree for samples whose leaf is full.
The window is replanted at times that depend on the stream alone, so the rounding of every sum is
the same however the stream is cut into pieces.
"""

from typing import NamedTuple

import numpy as np

from rlfa_bench.core.arrays import Floats, Ints
from rlfa_bench.core.compiled import inlined
from rlfa_bench.neighbours.forest import FIRST_LEAF, LEAVES, Forest, insert, plant, remove
from rlfa_bench.neighbours.lanes import WIDTH, bit_count
from rlfa_bench.neighbours.search import (
    NO_GUESS,
    Found,
    home_leaf,
    nearest,
    room_for,
    total_value,
)

_PLANTED_PER_LEAF = 44
_SHORTEST_LIFE = 2048

# Entries of Window.clock: the stamps held are [OLDEST, NEXT), and row 0 of `held` is PLANTED.
PLANTED, OLDEST, NEXT, IS_FULL = range(4)


class Window(NamedTuple):
    forest: Forest  # trees 2a and 2a + 1 are action a's
    found: Found
    held: Ints  # by stamp: slot and tree
    spilled: Ints  # by action: samples put in its spare tree
    guesses: Floats  # by leaf: the k-th distance of the last step that fell there
    clock: Ints


def empty_window(dim: int, tracks: int, norm: int, first_stamp: int) -> Window:
    no_samples = np.empty((0, dim)), np.empty(0, np.int64), np.empty((tracks, 0))
    return _plant(*no_samples, n_actions=1, norm=norm, first_stamp=first_stamp, largest_k=1)


def replanted(window: Window, n_actions: int, largest_k: int, tracks: list[int]) -> Window:
    """The same samples in fresh trees. New track i takes the values of old track tracks[i]."""
    planted, oldest, following = window.clock[:IS_FULL]
    slots, trees = window.held[oldest - planted : following - planted].T
    leaves, lanes = slots >> 6, slots & 63
    forest = window.forest
    states = forest.coordinates[leaves, :, lanes]
    values = np.array([forest.values[leaves, track, lanes] for track in tracks])
    return _plant(states, trees >> 1, values, n_actions, forest.norm, oldest, largest_k)


def life_of(n_samples: int) -> int:
    """The most steps that a window planted with this many samples can take."""
    return max(_SHORTEST_LIFE, n_samples // 2)


def _plant(
    states: Floats,
    actions: Ints,
    values: Floats,
    n_actions: int,
    norm: int,
    first_stamp: int,
    largest_k: int,
) -> Window:
    leaves = np.empty((n_actions, 2), np.int64)
    leaves[:, 0] = np.bincount(actions, minlength=n_actions) // _PLANTED_PER_LEAF + 1
    leaves[:, 1] = leaves[:, 0] // 8 + 4
    forest, slots = plant(states, 2 * actions, leaves.ravel(), norm, values, first_stamp)
    held = np.empty((len(states) + life_of(len(states)), 2), np.int64)
    held[: len(states), 0], held[: len(states), 1] = slots, 2 * actions
    return Window(
        forest=forest,
        found=room_for(forest, largest_k),
        held=held,
        spilled=np.zeros(n_actions, np.int64),
        guesses=np.full(len(forest.live), NO_GUESS),
        clock=np.array([first_stamp, first_stamp, first_stamp + len(states), False]),
    )


@inlined
def push(window: Window, state: Floats, action: int, values: Floats) -> None:
    """Add the stream's next sample. The window must not be full."""
    forest, clock, tree = window.forest, window.clock, 2 * action
    leaf = home_leaf(forest, tree, state)
    if bit_count(forest.live[leaf]) == WIDTH:
        tree += 1
        leaf = forest.links[tree, FIRST_LEAF] + window.spilled[action] // WIDTH
        window.spilled[action] += 1
        clock[IS_FULL] = window.spilled[action] == forest.links[tree, LEAVES] * WIDTH
    row = clock[NEXT] - clock[PLANTED]
    window.held[row, 0], window.held[row, 1] = (
        insert(forest, leaf, state, values, clock[NEXT]),
        tree,
    )
    forest.sizes[tree] += 1
    clock[NEXT] += 1
    clock[IS_FULL] |= row + 1 == len(window.held)


@inlined
def drop_before(window: Window, time: float) -> None:
    clock = window.clock
    while clock[OLDEST] < min(time, clock[NEXT]):
        row = clock[OLDEST] - clock[PLANTED]
        remove(window.forest, window.held[row, 0])
        window.forest.sizes[window.held[row, 1]] -= 1
        clock[OLDEST] += 1


@inlined
def mean_near(
    window: Window, state: Floats, action: int, k: int, slack: float, remember: bool, means: Floats
) -> None:
    """Write each track's mean over the k nearest samples of an action; 0 if it has none."""
    forest, tree = window.forest, 2 * action
    k = min(k, forest.sizes[tree] + forest.sizes[tree + 1])
    rows = blocks = 0
    if k:
        home = home_leaf(forest, tree, state)
        guess = window.guesses[home]
        rows, blocks, guess = nearest(forest, tree, 2, state, k, guess, slack, window.found)
        if remember:
            window.guesses[home] = guess
    for track in range(len(means)):
        means[track] = total_value(forest, window.found, rows, blocks, track) / max(k, 1)

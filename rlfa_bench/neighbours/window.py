"""Means over neighbours among a sliding window of a stream's samples.

The samples are logged in order, and searched in a store that has some room to spare. When either
is full the window is replanted. That happens at times that depend on the stream alone, so the
rounding of every sum is the same however the stream is cut into pieces.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numba.extending import overload

from rlfa_bench.core.arrays import Floats, Ints
from rlfa_bench.native.compiled import INLINED, inlined
from rlfa_bench.neighbours import forest_store, line_store
from rlfa_bench.neighbours.forest_store import ForestStore
from rlfa_bench.neighbours.line_store import LineStore

_SHORTEST_LIFE = 2048

# Entries of Window.clock, which are stamps. Row 0 of the log is PLANTED, the store holds
# [OLDEST, STORED), and the log also holds [STORED, LOGGED). The stream's first stamp is 1.
PLANTED, OLDEST, STORED, LOGGED = range(4)
# Columns of Window.labels
ACTION, PLACE = range(2)


class Window(NamedTuple):
    store: ForestStore | LineStore
    states: Floats  # the log: (rows, d)
    values: Floats  # (rows, tracks)
    labels: Ints  # (rows, 2)
    sizes: Ints  # by action: its samples in the store
    clock: Ints


def empty_window(dim: int, tracks: int, n_actions: int, norm: int, largest_k: int) -> Window:
    no_samples = np.empty((0, dim)), np.empty(0, np.int64), np.empty((0, tracks))
    return _plant(*no_samples, n_actions, 1, largest_k, norm, try_line=dim == 1)


def replanted(
    window: Window, n_actions: int, norm: int, largest_k: int, tracks: list[int]
) -> Window:
    """All the logged samples in a fresh store. New track i is old track tracks[i]."""
    planted, oldest, _, logged = window.clock
    rows = slice(oldest - planted, logged - planted)
    # A drifting stream fills one leaf of a line at once. A forest has somewhere to put the rest.
    lived = logged - planted - _planted_size(len(window.states))
    drifting = isinstance(window.store, LineStore) and lived < (logged - oldest) // 8
    samples = window.states[rows], window.labels[rows, ACTION].copy(), window.values[rows, tracks]
    try_line = window.states.shape[1] == 1 and not drifting
    return _plant(*samples, n_actions, oldest, largest_k, norm, try_line)


def life_of(n_samples: int) -> int:
    """The most steps that a window planted with this many samples can take."""
    return _SHORTEST_LIFE + n_samples


def _planted_size(log_rows: int) -> int:
    return (log_rows - _SHORTEST_LIFE) // 2


def _plant(
    states: Floats,
    actions: Ints,
    values: Floats,
    n_actions: int,
    first_stamp: int,
    largest_k: int,
    norm: int,
    try_line: bool,
) -> Window:
    size, room = len(states), len(states) + life_of(len(states))
    contents = states, actions, np.ascontiguousarray(values.T), n_actions, first_stamp, largest_k
    line = line_store.plant_line(*contents) if try_line else None
    store, places = line or forest_store.plant_forest(*contents, norm)
    window = Window(
        store=store,
        states=np.zeros((room, states.shape[1])),
        values=np.zeros((room, values.shape[1])),
        labels=np.zeros((room, 2), np.int64),
        sizes=np.bincount(actions, minlength=n_actions),
        clock=first_stamp + np.array([0, 0, size, size]),
    )
    window.states[:size], window.values[:size] = states, values
    window.labels[:size, ACTION], window.labels[:size, PLACE] = actions, places
    return window


def _by_store(for_line: Any, for_forest: Any) -> Callable[..., Any]:
    """A function for kernels that is one or the other, by the type of its first argument."""

    def either(*arguments: Any) -> Any: ...

    @overload(either, jit_options=INLINED)
    def choose(*arguments):  # type: ignore[no-untyped-def]
        chosen = for_line if arguments[0].instance_class is LineStore else for_forest
        return lambda *arguments: chosen(*arguments)

    return either


# Returns the sample's place, or −1 if there is no room for it.
_add = _by_store(line_store.add, forest_store.add)
_discard = _by_store(line_store.discard, forest_store.discard)
_mean_near = _by_store(line_store.mean_near, forest_store.mean_near)


@inlined
def log(window: Window, state: Floats, action: int) -> int:
    """Log the stream's next sample after `admit`, and return its row, to be given values."""
    row = window.clock[LOGGED] - window.clock[PLANTED]
    for axis in range(len(state)):
        window.states[row, axis] = state[axis]
    window.labels[row, ACTION] = action
    window.clock[LOGGED] += 1
    return row


@inlined
def admit(window: Window) -> bool:
    """Make the last logged sample a candidate. False if the window must be replanted instead."""
    clock = window.clock
    if clock[LOGGED] - clock[PLANTED] == len(window.states):
        return False
    if clock[STORED] < clock[LOGGED]:
        row = clock[STORED] - clock[PLANTED]
        action = window.labels[row, ACTION]
        place = _add(window.store, window.states[row], action, window.values[row], clock[STORED])
        if place < 0:
            return False
        window.labels[row, PLACE] = place
        window.sizes[action] += 1
        clock[STORED] += 1
    return True


@inlined
def drop_before(window: Window, time: float) -> None:
    clock = window.clock
    while clock[OLDEST] < min(time, clock[STORED]):
        row = clock[OLDEST] - clock[PLANTED]
        action = window.labels[row, ACTION]
        _discard(window.store, window.labels[row, PLACE], window.states[row], action)
        window.sizes[action] -= 1
        clock[OLDEST] += 1


@inlined
def mean_near(
    window: Window, state: Floats, action: int, k: int, slack: float, learn: bool, means: Floats
) -> None:
    """Write each track's mean over the k nearest samples of an action; 0 if it has none.

    If `learn`, this search may speed up later ones, which can change their rounding.
    """
    if window.sizes[action]:
        _mean_near(window.store, state, action, min(k, window.sizes[action]), slack, learn, means)
    else:
        for track in range(len(means)):
            means[track] = 0.0

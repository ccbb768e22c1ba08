"""Means over neighbours in one dimension, where a neighbourhood is a range of sorted samples."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from rlfa_bench.core.arrays import Bools, Floats, Ints
from rlfa_bench.native.compiled import chunks, inlined, kernel, thread_map
from rlfa_bench.neighbours.contracts import Means
from rlfa_bench.neighbours.layers import finest_layer, in_layers
from rlfa_bench.neighbours.threaded import CHUNK, sort, take

_NEAR = 4


class LineNeighbours:
    def __init__(self, states: Floats, actions: Ints, n_actions: int) -> None:
        self._offsets = np.concatenate([[0], np.bincount(actions, minlength=n_actions).cumsum()])
        self._positions = np.empty(len(states))
        self.samples: Ints = np.empty(len(states), np.int64)
        ordered, order = sort(states[:, 0])
        starts, actions = self._offsets.copy(), take(actions.astype(np.int16), order)
        _group(ordered, order, actions, starts, self._positions, self.samples)

    def arrange(self, points: Floats) -> tuple[Floats, Ints]:
        (ordered, order), places = sort(points[:, 0]), np.empty(len(points), np.int32)
        return ordered[: _merge_repeats(ordered, order, places), None], places

    def around(
        self, points: Floats, k: int, searched: Callable[[float], None], with_radii: bool
    ) -> _Ranges:
        ranges = np.empty((len(self._offsets) - 1, len(points), 2), np.int32)
        thread_map(
            lambda part: _locate(self._positions, self._offsets, k, points[:, 0], *part, ranges),
            _parts(len(points)),
        )
        searched(1.0)
        return _Ranges(self._positions, points, ranges)

    def hold(self, values: Floats) -> None:
        self._centre, layers = in_layers(values, finest_layer(values))
        self._sums = np.empty((len(layers), len(values) + 1))
        for layer, sums in zip(layers, self._sums, strict=True):
            _accumulate(layer, self._centre, sums)

    def means_at(self, points: Floats, k: int) -> Means:
        shape, (ordered, order) = (len(points), len(self._offsets) - 1), sort(points[:, 0])
        ranges = np.empty((shape[1], shape[0], 2), np.int32)
        _locate(self._positions, self._offsets, k, ordered, 0, len(points), ranges)
        found = Means(np.empty(shape), np.empty(shape), np.empty(shape, np.int32))
        _read(ranges, self._sums, self._centre, self._positions, ordered, order, *found)
        return found


@dataclass(frozen=True)
class _Ranges:
    positions: Floats
    points: Floats
    ranges: Ints  # by action and point: the start and the stop

    def radii(self) -> Floats:
        starts, stops = self.ranges.T
        lowest, highest = (self.positions.take(at, mode="clip") for at in (starts, stops - 1))
        return np.where(
            stops > starts, np.maximum(self.points - lowest, highest - self.points), np.inf
        )

    def keep(self, wanted: Bools) -> None:
        self.ranges[~wanted.T] = 0

    def best_mean(self, values: Floats, centre: float, actions: Sequence[int]) -> Floats:
        sums, best, chosen = (
            np.empty(len(values) + 1),
            np.empty(len(self.points)),
            np.array(actions),
        )
        _accumulate(values, centre, sums)
        thread_map(
            lambda part: _best_means(self.ranges, chosen, sums, centre, *part, best),
            _parts(len(best)),
        )
        return best


def _parts(length: int) -> list[tuple[int, int]]:
    return [(part.start, part.stop) for part in chunks(length, CHUNK)]


@kernel
def _group(
    ordered: Floats, order: Ints, actions: Ints, starts: Ints, positions: Floats, samples: Ints
) -> None:
    """Deal the sorted samples out by action."""
    for at in range(len(order)):
        place = starts[actions[at]]
        positions[place], samples[place], starts[actions[at]] = ordered[at], order[at], place + 1


@kernel
def _merge_repeats(ordered: Floats, order: Ints, places: Ints) -> int:
    """Move the distinct values to the front, and return their number."""
    last = 0
    for at in range(len(ordered)):
        last += ordered[at] != ordered[last]
        ordered[last], places[order[at]] = ordered[at], last
    return last + 1


@kernel
def _locate(
    positions: Floats, offsets: Ints, most: int, points: Floats, low: int, high: int, ranges: Ints
) -> None:
    """Fill in the ranges of the sorted points from `low` to `high`."""
    for action in range(len(ranges)):
        first, end = offsets[action], offsets[action + 1]
        k, core, start, stop = min(most, end - first), first, first, first
        for at in range(low, high):
            query = points[at]
            if k and (at == low or query != points[at - 1]):
                core = _slide(positions, query, k, core, end - k)
                start, stop = core, core + k
                if start > first and positions[start - 1] == positions[start]:
                    start -= _duplicates(positions, start, -1, start - first)
                if stop < end and (
                    positions[stop] == positions[stop - 1]
                    or positions[stop] - query == query - positions[start]
                ):
                    stop += 1 + _duplicates(positions, stop, 1, end - 1 - stop)
            ranges[action, at, 0], ranges[action, at, 1] = start, stop


@inlined
def _slide(positions: Floats, query: float, k: int, start: int, last: int) -> int:
    """The first range from `start` on whose left end is no farther than the sample after it."""
    if start + _NEAR <= last:  # most moves are short, and counting them takes no guess at a branch
        near, k_on, passed = np.uint64(start), np.uint64(start + k), 0
        for ahead in range(np.uint64(_NEAR)):
            passed += query - positions[near + ahead] > positions[k_on + ahead] - query
        if passed < _NEAR:
            return start + passed
    step, growing = 1, True
    while step:
        probe = start + step - 1
        if probe < last and query - positions[probe] > positions[probe + k] - query:
            start += step
        else:
            growing = False
        step = step * 2 if growing else step // 2
    return start


@inlined
def _duplicates(positions: Floats, at: int, direction: int, most: int) -> int:
    found, step, growing = 0, 1, True
    while step:
        if found + step <= most and positions[at + direction * (found + step)] == positions[at]:
            found += step
        else:
            growing = False
        step = step * 2 if growing else step // 2
    return found


@kernel
def _accumulate(values: Floats, centre: float, sums: Floats) -> None:
    total = sums[0] = 0.0
    for at in range(len(values)):
        total += values[at] - centre
        sums[at + 1] = total


@kernel
def _best_means(
    ranges: Ints, actions: Ints, sums: Floats, centre: float, low: int, high: int, best: Floats
) -> None:
    for at in range(low, high):
        best[at] = -np.inf
    for action in actions:
        for at in range(np.uint64(low), np.uint64(high)):
            start, stop = ranges[action, at, 0], ranges[action, at, 1]
            if stop > start:
                total = sums[np.uint32(stop)] - sums[np.uint32(start)]
                best[at] = max(best[at], total / (stop - start) + centre)


@kernel
def _read(
    ranges: Ints,
    sums: Floats,
    centre: float,
    positions: Floats,
    points: Floats,
    order: Ints,
    means: Floats,
    radii: Floats,
    counts: Ints,
) -> None:
    for at, point in enumerate(order):
        for action in range(len(ranges)):
            start, stop, query = ranges[action, at, 0], ranges[action, at, 1], points[at]
            mean, radius, total = -np.inf, np.inf, 0.0
            if stop > start:
                for layer in range(len(sums)):
                    total += sums[layer, stop] - sums[layer, start]
                mean = total / (stop - start) + centre
                radius = max(query - positions[start], positions[stop - 1] - query)
            means[point, action], radii[point, action] = mean, radius
            counts[point, action] = stop - start

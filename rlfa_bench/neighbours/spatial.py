"""Means over neighbours in two or more dimensions.

Samples with the same state and action share one slot of a forest, which holds their number and
their total, so duplicates cost no search. Points are visited along a short tour.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from rlfa_bench.core.arrays import Bools, Floats, Ints
from rlfa_bench.native.compiled import chunks, compiled, thread_map
from rlfa_bench.native.lanes import WIDTH, lane_rows
from rlfa_bench.neighbours.changes import Changes, raise_to_means, record, signed_values
from rlfa_bench.neighbours.contracts import Means
from rlfa_bench.neighbours.distinct import distinct_rows
from rlfa_bench.neighbours.forest import Forest, plant_by_group, summarise_leaves
from rlfa_bench.neighbours.found import farthest, room_for, total_value
from rlfa_bench.neighbours.scan import Listed, nothing_listed, scan, worth_scanning
from rlfa_bench.neighbours.search import NO_GUESS, nearest, slack_for
from rlfa_bench.neighbours.tour import TOUR_CHUNK, tour

_NO_SCAN = nothing_listed(WIDTH)


class SpatialNeighbours:
    def __init__(self, states: Floats, actions: Ints, n_actions: int, norm: int) -> None:
        firsts, kinds = distinct_rows(states, actions)
        forest, slots = plant_by_group(states[firsts], actions[firsts], n_actions, norm, tracks=1)
        self._forest = forest._replace(keeps_ties=True)
        self.samples, self._slots = forest.stamps, None
        if len(firsts) < len(states):
            self.samples, self._slots = np.arange(len(states)), slots[kinds]
            weights = lane_rows(len(forest.live))
            weights.ravel()[slots] = np.bincount(kinds)
            sizes = np.bincount(actions, minlength=n_actions)
            self._forest = self._forest._replace(weights=weights, sizes=sizes)
            summarise_leaves(self._forest)

    def arrange(self, points: Floats) -> tuple[Floats, Ints]:
        firsts, kinds = distinct_rows(points)
        order, places = tour(points[firsts], self._forest.norm), np.empty_like(firsts)
        places[order] = np.arange(len(order))
        return points[firsts[order]], places[kinds]

    def around(
        self, points: Floats, k: int, searched: Callable[[float], None], with_radii: bool
    ) -> _Tour:
        forest, parts = self._forest, chunks(len(points), TOUR_CHUNK)

        def search(part: slice) -> dict[int, Changes]:
            changes = {
                action: record(
                    *(forest, action, min(k, size), points[part]),
                    *(self._scanned(action, min(k, size), points[part]), with_radii),
                )
                for action, size in enumerate(forest.sizes.tolist())
                if size
            }
            searched((part.stop - part.start) / len(points))
            return changes

        shape = len(points), len(forest.sizes)
        return _Tour(shape, list(zip(parts, thread_map(search, parts), strict=True)), self._totals)

    def hold(self, values: Floats) -> None:
        self._forest.values[:] = self._totals(values).reshape(-1, 1, WIDTH)
        summarise_leaves(self._forest)

    def means_at(self, points: Floats, k: int) -> Means:
        forest, n_actions = self._forest, len(self._forest.sizes)
        if len(points) <= WIDTH:
            found = _room(len(points), n_actions)
            _search(forest, 0, n_actions, k, points, _NO_SCAN, *found)
            return found
        points, places = self.arrange(points)
        found = _room(len(points), n_actions)

        def search(part: slice) -> None:
            for action in range(n_actions):
                listed = self._scanned(action, k, points[part])
                rows = found.means[part], found.radii[part], found.counts[part]
                _search(forest, action, action + 1, k, points[part], listed, *rows)

        thread_map(search, chunks(len(points), TOUR_CHUNK))
        return Means._make(column.take(places, axis=0) for column in found)

    def _scanned(self, action: int, k: int, points: Floats) -> Listed:
        if worth_scanning(self._forest, action, k, points):
            return scan(self._forest, action, k, points)
        return nothing_listed(len(points))

    def _totals(self, values: Floats) -> Floats:
        """By slot."""
        if self._slots is None:
            return values
        return np.bincount(self._slots, values, len(self._forest.stamps)).astype(float, copy=False)


@dataclass(frozen=True)
class _Tour:
    shape: tuple[int, int]
    legs: list[tuple[slice, dict[int, Changes]]]  # some of the points, and their changes by action
    totals: Callable[[Floats], Floats]

    def radii(self) -> Floats:
        radii = np.full(self.shape, np.inf)
        for part, by_action in self.legs:
            for action, changes in by_action.items():
                radii[part, action] = changes.radii
        return radii

    def keep(self, wanted: Bools) -> None:
        for part, by_action in self.legs:
            for action, changes in by_action.items():
                changes.counts[~wanted[part, action]] = 0

    def best_mean(self, values: Floats, centre: float, actions: Sequence[int]) -> Floats:
        signed, best = signed_values(self.totals(values - centre)), np.full(self.shape[0], -np.inf)

        def sweep(leg: tuple[slice, dict[int, Changes]]) -> None:
            for action in actions:
                raise_to_means(leg[1][action], signed, best[leg[0]])

        thread_map(sweep, self.legs)
        best += centre
        return best


def _room(*shape: int) -> Means:
    return Means(np.empty(shape), np.empty(shape), np.empty(shape, np.int32))


@compiled()
def _search(
    forest: Forest,
    first: int,
    stop: int,
    most: int,
    points: Floats,
    listed: Listed,
    means: Floats,
    radii: Floats,
    counts: Ints,
) -> None:
    """Fill in the columns of some actions."""
    found = room_for(forest, most)
    for action in range(first, stop):
        k, guess = min(most, forest.sizes[action]), NO_GUESS
        slack = slack_for(k, points.shape[1], forest.norm)
        for at in range(len(points)):
            total, radius, count = 0.0, np.inf, 0
            if listed.lengths[at]:
                radius, count = listed.radii[at], listed.counts[at]
                for slot in listed.slots[at, : listed.lengths[at]]:
                    total += forest.values[slot >> 6, 0, slot & 63]
            elif k:
                rows, blocks, count, guess = nearest(
                    forest, action, 1, points[at], k, guess, slack, found
                )
                total = total_value(forest, found, rows, blocks, 0)
                radius = farthest(forest, found, rows)
            means[at, action] = total / count if count else -np.inf
            radii[at, action], counts[at, action] = radius, count

"""The mean over N(s, a), the k nearest samples with action a, for a fixed set of samples."""

import math
from collections.abc import Callable
from typing import Any, Protocol

from rlfa_bench.core import checks
from rlfa_bench.core.arrays import Floats, Ints
from rlfa_bench.neighbours.forest import MAX_NORM
from rlfa_bench.neighbours.line import LineNeighbours
from rlfa_bench.neighbours.spatial import SpatialNeighbours

_NORM_CODES = {1: 1, 2: 2, math.inf: MAX_NORM, "inf": MAX_NORM}


class Neighbours(Protocol):
    """Values are given in the index's own order: entry i belongs to sample `samples[i]`.

    An action with fewer than k samples averages those it has. One with none has mean −∞.
    """

    samples: Ints

    def visiting_order(self, points: Floats) -> Ints:
        """The order in which `best_mean_at` needs these points."""

    def best_mean_at(
        self, points: Floats, k: int, searched: Callable[[int], None]
    ) -> Callable[[Floats], Floats]:
        """Search once, and return the map from values to max over a of their mean on N(s, a).

        `searched` is told the size of each batch of points that is done, from any thread.
        """

    def hold(self, values: Floats) -> None:
        """Keep values for `means_and_radii`."""

    def means_and_radii(self, points: Floats, k: int) -> tuple[Floats, Floats]:
        """By point and action: the held values' mean, and the farthest neighbour's distance."""


def index_samples(states: Floats, actions: Ints, n_actions: int, norm: Any) -> Neighbours:
    if states.shape[1] == 1:
        return LineNeighbours(states, actions, n_actions)
    return SpatialNeighbours(states, actions, n_actions, norm_code(norm))


def search_bytes(size: int, dim: int, n_actions: int, k: int) -> float:
    """About what an index of `size` samples takes, with `best_mean_at` as many points."""
    if dim == 1:
        return size * (24.0 + 12 * n_actions)
    # The samples that enter or leave between points; measured on uniform states.
    k = min(k, size // n_actions + 1)
    entries = min(k, 2.4 * k ** (1 - 1 / dim) / n_actions ** (1 / dim))
    return size * (24.0 * dim + 48 + n_actions * (4 * entries + 17))


def norm_code(norm: Any) -> int:
    return _NORM_CODES[checks.one_of("norm", norm, [1, 2, "inf"]) if norm != math.inf else norm]

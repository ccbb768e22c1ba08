"""One coordinate of a grid: its nodes, and the chance of landing nearest to each."""

from collections.abc import Callable

import numpy as np

from rlfa_bench.core.arrays import Floats, Ints
from rlfa_bench.envs.additive import NONE, REFLECT
from rlfa_bench.envs.noise import Noise

# The chances, on each side, that lie outside all of the noise and outside its bulk
NEGLIGIBLE, BULK_TAIL = 1e-12, 0.1
TAIL_MARKS = 1024
# Noise that goes further than this many reflections is taken to land uniformly.
MOST_REFLECTIONS = 64
# Between bounds, means are spaced by whole ticks, and so are the edges of cells.
TICKS_A_CELL = 32


class Axis:
    """Nodes include both bounds. Without a boundary they go on, ever further apart, into tails
    that lengthen with `cells`, so that refining shows the error of cutting them off too."""

    def __init__(self, low: float, high: float, boundary: int, noise: Noise, cells: int) -> None:
        self.low, self.high, self.boundary, self.noise = low, high, boundary, noise
        if boundary == NONE:
            tail = 0.01 / cells**2
            down, up = noise.ppf(np.array([tail, 1 - tail]))
            margin = (high - low) * np.log2(cells) / 16
            low, high = low + min(down, 0) - margin, high + max(up, 0) + margin
        self._tick = (high - low) / cells / TICKS_A_CELL
        is_bounded = boundary != NONE
        self.nodes = (
            np.linspace(low, high, cells + 1) if is_bounded else self.spanning(low, high, cells)
        )
        self.edges = (self.nodes[1:] + self.nodes[:-1]) / 2

    def spanning(self, first: float, last: float, cells: int) -> Floats:
        """Marks from `first` to `last` or a little further."""
        last = max(last, first + 1e-6 * (self.high - self.low))
        if self.boundary != NONE:
            ticks = np.ceil((last - first) / cells / self._tick * (1 - 1e-12))
            return first + ticks * self._tick * np.arange(cells + 1)
        centre, core = (self.low + self.high) / 2, (self.high - self.low) / 16
        ends = np.arcsinh((np.array([first, last]) - centre) / core)
        return centre + core * np.sinh(np.linspace(ends[0], ends[1], cells + 1))

    def locate(self, x: Floats, marks: Floats) -> tuple[Ints, Floats]:
        """The interval of `marks` that holds each x, and how far along it x lies."""
        if self.boundary == NONE:
            cell = np.searchsorted(marks, x) - 1
        else:
            cell = ((x - marks[0]) / (marks[1] - marks[0])).astype(np.int64)
        cell = cell.clip(0, len(marks) - 2)
        # A mean between nodes can lie a little outside those at the nodes: extrapolate that far.
        return cell, ((x - marks[cell]) / np.diff(marks)[cell]).clip(-1, 2)

    def resolves_noise(self) -> bool:
        """Whether the bulk of the noise is wider than a cell."""
        bulk = np.ptp(self.noise.ppf(np.array([BULK_TAIL, 1 - BULK_TAIL])))
        return bool(bulk >= np.diff(self.nodes).min())

    def uniform_law(self) -> Floats:
        below = ((self.edges - self.low) / (self.high - self.low)).clip(0, 1)
        return np.diff(below, prepend=0, append=1)

    def laws(self, means: Floats) -> Floats:
        """For each mean, the law of the node nearest to the next state."""
        if self.boundary == REFLECT:
            return self._reflected_laws(means)
        gaps, by_mean = self._gaps(self.edges, means)
        below, laws = by_mean(self.noise.cdf(gaps)), np.empty((len(means), len(self.nodes)))
        laws[:, 0], laws[:, -1] = below[:, 0], 1 - below[:, -1]
        np.subtract(below[:, 1:], below[:, :-1], out=laws[:, 1:-1])
        return laws

    def _gaps(self, edges: Floats, means: Floats) -> tuple[Floats, Callable[[Floats], Floats]]:
        """Values of edge − mean, and what lays out a function of them by mean and edge.

        On whole ticks they are few, which spares nearly all calls of a CDF that may be slow.
        """
        ticks = np.concatenate([means[-1] - means, edges - edges[0]]) / self._tick
        whole = np.rint(ticks)
        count = whole[0] + whole[-1] + 1
        if count > len(means) * len(edges) / 2 or np.abs(ticks - whole).max() > 1e-7:
            return edges - means[:, None], lambda values: values
        starts, offsets = np.split(whole.astype(np.intp), [len(means)])
        gaps = edges[0] - means[-1] + self._tick * np.arange(count)
        return gaps, lambda values: values.take(starts[:, None] + offsets)

    def _reflected_laws(self, means: Floats) -> Floats:
        """The line is tiled with copies of the interval, every other one mirrored."""
        width, copies = self.high - self.low, self._copies_reached(means, NEGLIGIBLE)
        bulk = self._copies_reached(means, BULK_TAIL)
        is_far = (copies < bulk[0] - 1) | (copies > bulk[-1] + 1)
        gaps, by_mean = self._gaps(np.concatenate([[self.low], self.edges, [self.high]]), means)
        laws = np.zeros((len(means), len(self.nodes)))
        for mirrored in (0, 1):
            near, far = (
                width * copies[(copies % 2 == mirrored) & part] for part in (~is_far, is_far)
            )
            below = np.zeros(gaps.shape)
            for shift in near:
                below += self.noise.cdf(gaps + shift)
            if len(far):  # heavy tails reach many copies, whose sum is smooth enough to tabulate
                marks = np.linspace(gaps.min(), gaps.max(), TAIL_MARKS)
                below += np.interp(gaps, marks, self.noise.cdf(marks + far[:, None]).sum(axis=0))
            laws += np.diff(by_mean(below))[:, :: -1 if mirrored else 1]
        return laws + np.outer(1 - laws.sum(axis=1), self.uniform_law())

    def _copies_reached(self, means: Floats, tail: float) -> Ints:
        reach = self.noise.ppf(np.array([tail, 1 - tail])) + means[[0, -1]]
        ends = np.floor((reach - self.low) / (self.high - self.low))
        first, last = ends.clip(-MOST_REFLECTIONS, MOST_REFLECTIONS).astype(int)
        return np.arange(first, last + 1)

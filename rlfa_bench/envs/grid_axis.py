"""One coordinate of a grid: its nodes, and the chance of landing nearest to each."""

import numpy as np

from rlfa_bench.core.arrays import Floats, Ints
from rlfa_bench.envs.additive import NONE, REFLECT
from rlfa_bench.envs.noise import Noise

NEGLIGIBLE = 1e-12
# Noise that goes further than this many reflections is taken to land uniformly.
MOST_REFLECTIONS = 64


class Axis:
    """Nodes include both bounds. Without a boundary they go on, ever further apart, into tails
    that lengthen with `cells`, so that refining shows the error of cutting them off too."""

    def __init__(self, low: float, high: float, boundary: int, noise: Noise, cells: int) -> None:
        self.low, self.high, self.boundary, self.noise = low, high, boundary, noise
        if boundary == NONE:
            tail = 0.01 / cells**2
            down, up = noise.ppf(np.array([tail, 1 - tail]))
            margin = (high - low) * np.log2(cells) / 8
            low, high = low + min(down, 0) - margin, high + max(up, 0) + margin
        self.nodes = self.spanning(low, high, cells)
        self.edges = (self.nodes[1:] + self.nodes[:-1]) / 2

    def spanning(self, first: float, last: float, cells: int) -> Floats:
        last = max(last, first + 1e-6 * (self.high - self.low))
        if self.boundary != NONE:
            return np.linspace(first, last, cells + 1)
        centre, core = (self.low + self.high) / 2, (self.high - self.low) / 8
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
        """Whether the middle 80% of the noise is wider than a cell."""
        return bool(np.ptp(self.noise.ppf(np.array([0.1, 0.9]))) >= np.diff(self.nodes).min())

    def uniform_law(self) -> Floats:
        below = ((self.edges - self.low) / (self.high - self.low)).clip(0, 1)
        return np.diff(below, prepend=0, append=1)

    def laws(self, means: Floats) -> Floats:
        """For each mean, the law of the node nearest to the next state."""
        if self.boundary == REFLECT:
            return self._reflected_laws(means)
        return np.diff(self.noise.cdf(self.edges - means[:, None]), prepend=0, append=1)

    def _reflected_laws(self, means: Floats) -> Floats:
        width = self.high - self.low
        reach = self.noise.ppf(np.array([NEGLIGIBLE, 1 - NEGLIGIBLE])) + means[[0, -1]]
        first, last = np.floor((reach - self.low) / width).clip(-MOST_REFLECTIONS, MOST_REFLECTIONS)
        edges = np.concatenate([[self.low], self.edges, [self.high]]) - means[:, None]
        laws = np.zeros((len(means), len(self.nodes)))
        for copy in range(int(first), int(last) + 1):
            # The line is tiled with copies of the interval, every other one mirrored.
            landed = np.diff(self.noise.cdf(edges + copy * width))
            laws += landed[:, ::-1] if copy % 2 else landed
        return laws + np.outer(1 - laws.sum(axis=1), self.uniform_law())

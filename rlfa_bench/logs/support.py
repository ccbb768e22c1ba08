"""Whether an estimate rests on data from near the state that it is for."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rlfa_bench.core.arrays import Bools, Floats, Ints
from rlfa_bench.logs.scaling import NORMAL_MIDDLE, spreads
from rlfa_bench.neighbours.contracts import Neighbours
from rlfa_bench.neighbours.distinct import distinct_rows
from rlfa_bench.neighbours.index import index_samples

FEW = 3
# An action with fewer than FEW rows, and under this share of the commonest one's, may be a slip.
STRAY = 0.01
SAMPLE = 4000
# How far a coordinate may leave the range in which an action was taken, in its spreads
OVERSHOOT = 0.5


def spaced_rows(length: int, most: int = SAMPLE) -> Ints:
    """A fixed sample of rows. Not every nth, which could keep step with the episodes."""
    return np.sort(np.random.default_rng(0).choice(length, min(length, most), replace=False))


@dataclass(frozen=True)
class Coverage:
    """Where the log has samples of each action, in scaled coordinates."""

    states: Floats
    actions: Ints
    n_actions: int
    coded: Bools  # by axis: whether it stands for labels

    def support(self, k: int, exact: bool = False) -> Support:
        """Each limit is a multiple of what 95% of the logged states have for their own action.

        In a dense log that is tiny, so a fraction of the states' spread always counts as near.
        """
        rows = spaced_rows(len(self.states))
        points, own = self.states[rows], (np.arange(len(rows)), self.actions[rows])
        numbers = self._spreads[~self.coded]
        spread = float(np.sqrt(np.mean(numbers**2))) if len(numbers) else 1.0
        # A logged state is its own nearest sample.
        few, every = (np.quantile(self.radii(points, n)[own], 0.95) for n in (FEW + 1, k))
        # With many coordinates, a slightly larger radius already means far sparser data.
        leeway = 1 + min(1, 2 / max(1, len(numbers)))
        near = max(spread / 4, leeway * float(few))
        if self.coded.any():  # another label is never near
            near = min(near, 0.99 * NORMAL_MIDDLE * (numbers.max(initial=0) or 1.0))
        return Support(self, k, near, max(2 * near, 3 * float(every)), exact)

    def radii(self, points: Floats, k: int) -> Floats:
        return self._index.means_at(points, k).radii

    def counts_in_cell(self, points: Floats, diagonal: float) -> Ints:
        """By point and action, the samples in its cell of a grid: a bound without a search."""
        side = 0.99 * diagonal / np.sqrt(points.shape[1])
        cells = distinct_rows(np.floor(np.vstack([points, self.states]) / side))[1]
        own, others = cells[: len(points)], cells[len(points) :]
        shared, size = others <= own.max(), (own.max() + 1) * self.n_actions
        counts = np.bincount(others[shared] * self.n_actions + self.actions[shared], minlength=size)
        return counts.reshape(-1, self.n_actions)[own]

    def in_range(self, points: Floats) -> Bools:
        """Catches a gap along one coordinate, which adds little to a distance over many."""
        inside = np.ones((len(points), self.n_actions), bool)
        for values, low, high in zip(points.T[:, :, None], *self._ranges, strict=True):
            inside &= (low <= values) & (values <= high)
        return inside

    def on_grid(self, points: Floats) -> Bools:
        """By point: whether each of its coordinates has a value that the log has too."""
        pairs = zip(points.T, self._levels, strict=True)
        return np.logical_and.reduce([np.isin(values, levels) for values, levels in pairs])

    @cached_property
    def counts(self) -> Ints:
        return np.bincount(self.actions, minlength=self.n_actions)

    @cached_property
    def _ranges(self) -> tuple[Floats, Floats]:
        """By coordinate and action."""
        lows = np.full((self.states.shape[1], self.n_actions), np.inf)
        highs = -lows
        for low, high, values in zip(lows, highs, self.states.T, strict=True):
            np.minimum.at(low, self.actions, values)
            np.maximum.at(high, self.actions, values)
        margins = OVERSHOOT * self._spreads[:, None]
        return lows - margins, highs + margins

    @cached_property
    def _levels(self) -> list[Floats]:
        return [np.unique(values) for values in self.states.T]

    @cached_property
    def _spreads(self) -> Floats:
        return spreads(self.states)

    @cached_property
    def _index(self) -> Neighbours:
        index = index_samples(self.states, self.actions, self.n_actions, norm=2)
        index.hold(np.zeros(len(index.samples)))
        return index


@dataclass(frozen=True)
class Support:
    """Which actions have data at a state. `radii` is always that of the k samples averaged."""

    coverage: Coverage
    k: int
    near: float  # how far the few nearest samples may be
    reach: float  # and how far all k
    exact: bool  # the problem is finite: at one of its states, only that state's own data counts

    def __call__(self, points: Floats, radii: Floats, offsets: Floats | None = None) -> Bools:
        """By point and action. `offsets` is the distance along the constant coordinates."""
        offsets = np.zeros(len(points)) if offsets is None else offsets
        supported: Bools = (radii <= self.reach) & self.common & self.coverage.in_range(points)
        # A large k averages far afield everywhere, and would hide a hole in the data.
        doubted = supported & (radii > self.near)
        if 16 * doubted.any(axis=1).sum() > len(self.coverage.states) and not offsets.any():
            doubted &= self.coverage.counts_in_cell(points, self.near) < FEW
        if len(unsure := np.flatnonzero(doubted.any(axis=1))):
            nearest = self.coverage.radii(points[unsure], min(self.k, FEW))
            supported[unsure] &= np.hypot(nearest, offsets[unsure, None]) <= self.near
        if self.exact:
            tried = radii == 0
            tried &= self.common | ~(tried & self.common).any(axis=1, keepdims=True)
            supported = np.where(self.coverage.on_grid(points)[:, None], tried, supported)
        return supported

    def counted(self, points: Floats, radii: Floats) -> Bools:
        """Those in the maximum: the actions with data, or else the one whose data is nearest."""
        counted = self(points, radii)
        lost = ~counted.any(axis=1)
        gaps = np.where(self.common | ~self.common.any(), radii[lost], np.inf)
        counted[lost] = gaps == gaps.min(axis=1, keepdims=True)
        return counted

    @property
    def common(self) -> Bools:
        """By action: whether it has enough rows to be more than a slip."""
        counts = self.coverage.counts
        return counts >= min(FEW, max(self.k, STRAY * counts.max()))

"""Nearest-neighbour Q-learning (NNQL) of Shah and Xie, https://arxiv.org/abs/1802.03900."""

from typing import Any, NamedTuple, Self

import numpy as np

from rlfa_bench.core import checks
from rlfa_bench.core.abilities import offers
from rlfa_bench.core.arrays import Bools, Floats, Ints
from rlfa_bench.core.transitions import Transitions
from rlfa_bench.envs.contract import Discounted
from rlfa_bench.native.compiled import compiled, inlined

# A state is near 2^d centres.
MOST_DIMENSIONS = 10


class Net(NamedTuple):
    """The centres of a grid's cells. Lengths are measured in cell widths h, in the ∞ norm."""

    low: Floats
    cells_per_unit: Floats
    cells: Ints


class NNQL:
    """Q-learning on a net of centres, in rounds.

    Each step adds R + γ·max_a q(S′, a) to the running mean G(c, A) of every centre c within h of
    S. Once every centre has a sample of every action, q ← (1 − α)·q + α·G and the means start
    again; after i rounds α = B/(B + i), with B = 1/(1−γ). Between centres, q is their average
    with weights that fall linearly to 0 at distance h.

    The net covers the box that the states span, and h is a share of its sides: `bandwidth`, or
    else bandwidth_scale·(B⁴/T)^(1/(d+3)), rounded to fit. That is the width at which Shah and
    Xie's bound needs T steps. Its constant is open: the default, min(1, d²/8), is near the best
    on the built-in problems. `bandwidth_exponent` replaces the 1/(d+3), and `step_horizon` the B
    in α. After `fit`, `rounds` is the number completed.
    """

    access = "transitions"

    def __init__(
        self,
        gamma: float,
        bandwidth: float | None = None,
        bandwidth_scale: float | None = None,
        bandwidth_exponent: float | None = None,
        step_horizon: float | None = None,
    ) -> None:
        self.gamma = checks.fraction("gamma", gamma)
        self.bandwidth = None if bandwidth is None else checks.positive("bandwidth", bandwidth)
        self.bandwidth_scale = bandwidth_scale
        if bandwidth_scale is not None:
            checks.positive("bandwidth_scale", bandwidth_scale)
            if bandwidth is not None:
                raise checks.InputError("give either bandwidth or bandwidth_scale, not both")
        self.bandwidth_exponent = bandwidth_exponent
        if bandwidth_exponent is not None:
            checks.number("bandwidth_exponent", bandwidth_exponent, 0, 1)
            if bandwidth is not None:
                raise checks.InputError("give either bandwidth or bandwidth_exponent, not both")
        horizon = 1 / (1 - self.gamma) if step_horizon is None else step_horizon
        self.step_horizon = checks.positive("step_horizon", horizon)
        self._net: Net | None = None

    def fit(self, data: Transitions) -> Self:
        if reason := _too_many(data.dim):
            raise checks.InputError(reason)
        self._table_bytes(len(data), data.dim, data.action_count)
        low, high = np.array([(column.min(), column.max()) for column in data.states.T]).T.copy()
        cells = np.where(high > low, self._cells_per_side(len(data), data.dim), 1)
        self._net = Net(low, cells / np.where(high - low > 1e-300, high - low, 1), cells)
        self._table = np.zeros((cells.prod(), data.action_count))
        self.rounds = _learn(self._net, self._table, self.gamma, self.step_horizon, *data.columns)
        return self

    def q(self, points: Any) -> Floats:
        """The estimate at each point, of shape (n, number of actions)."""
        if self._net is None:
            raise checks.InputError("call fit before q")
        return _query(self._net, self._table, checks.points("points", points, len(self._net.low)))

    def misfit(self, env: object) -> str | None:
        return _too_many(env.dim) if offers(env, Discounted) else None

    def memory(self, env: Discounted, size: int) -> float:
        return self._table_bytes(size, env.dim, env.n_actions)

    def _cells_per_side(self, size: int, dim: int) -> int:
        power = 1 / (dim + 3) if self.bandwidth_exponent is None else self.bandwidth_exponent
        balanced = ((1 - self.gamma) ** 4 * size) ** -power
        bandwidth = self.bandwidth or (self.bandwidth_scale or min(1, dim**2 / 8)) * balanced
        return max(1, round(min(1 / bandwidth, 1e15)))

    def _table_bytes(self, size: int, dim: int, n_actions: int) -> float:
        needed = 24.0 * n_actions * float(self._cells_per_side(size, dim)) ** dim
        checks.fits_in_memory("NNQL's net", needed, "raise the bandwidth")
        return needed


def _too_many(dim: int) -> str | None:
    reason = f"NNQL's net is limited to {MOST_DIMENSIONS} dimensions, not {dim}"
    return reason if dim > MOST_DIMENSIONS else None


@compiled()
def _learn(
    net: Net,
    q: Floats,
    gamma: float,
    horizon: float,
    states: Floats,
    actions: Ints,
    rewards: Floats,
    next_states: Floats,
    terminated: Bools,
) -> int:
    centres, weights = np.empty(1 << len(net.low), np.int64), np.empty(1 << len(net.low))
    sums, counts = np.zeros_like(q), np.zeros_like(q)
    rounds, unvisited = 0, q.size
    for t in range(len(actions)):
        target, action = rewards[t], actions[t]
        if not terminated[t]:
            near, best = _find_centres(net, next_states[t], centres, weights), -np.inf
            for other in range(q.shape[1]):
                best = max(best, _average(q, other, near, centres, weights))
            target += gamma * best
        for at in range(_find_centres(net, states[t], centres, weights)):
            unvisited -= counts[centres[at], action] == 0
            counts[centres[at], action] += 1
            sums[centres[at], action] += target
        if unvisited == 0:
            alpha = horizon / (horizon + rounds)
            for centre, other in np.ndindex(q.shape):
                mean = sums[centre, other] / counts[centre, other]
                q[centre, other] += alpha * (mean - q[centre, other])
                sums[centre, other] = counts[centre, other] = 0
            rounds, unvisited = rounds + 1, q.size
    return rounds


@compiled()
def _query(net: Net, q: Floats, points: Floats) -> Floats:
    centres, weights = np.empty(1 << len(net.low), np.int64), np.empty(1 << len(net.low))
    estimates = np.empty((len(points), q.shape[1]))
    for row in range(len(points)):
        near = _find_centres(net, points[row], centres, weights)
        for action in range(q.shape[1]):
            estimates[row, action] = _average(q, action, near, centres, weights)
    return estimates


@inlined
def _find_centres(net: Net, state: Floats, centres: Ints, weights: Floats) -> int:
    """List the centres nearer than h; return how many. A state outside the box moves onto it."""
    near, centres[0], weights[0] = 1, 0, 1.0
    for axis in range(len(state)):
        cells = net.cells[axis]
        place = (state[axis] - net.low[axis]) * net.cells_per_unit[axis] - 0.5
        place = min(max(place, 0.0), cells - 1.0)
        below = int(place)
        share = place - below
        for at in range(near):
            centres[at] = centres[at] * cells + below
            if share > 0:
                centres[near + at], weights[near + at] = centres[at] + 1, weights[at] * share
                weights[at] *= 1 - share
        near += near * (share > 0)
    return near


@inlined
def _average(q: Floats, action: int, near: int, centres: Ints, weights: Floats) -> float:
    total = 0.0
    for at in range(near):
        total += weights[at] * q[centres[at], action]
    return total

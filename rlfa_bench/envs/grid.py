"""An additive-noise environment on a grid, with an expectation operator that is cheap to apply.

E V(S′) depends on (s, a) only through the mean next state. It is found on a grid of means by one
small matrix product for each axis, and read off at each (s, a) by multilinear interpolation.
"""

from functools import cached_property, reduce
from itertools import product

import numpy as np

from rlfa_bench.core import checks
from rlfa_bench.core.arrays import Floats, Ints
from rlfa_bench.envs.additive import AdditiveNoiseEnv
from rlfa_bench.envs.contract import every_pair
from rlfa_bench.envs.grid_axis import Axis
from rlfa_bench.envs.model import Moves
from rlfa_bench.native.compiled import inlined, kernel

MOST_GRID_DIMENSIONS = 3


def lattice(axes: list[Floats]) -> Floats:
    """Every combination of these coordinates, the last varying fastest."""
    return np.stack(np.meshgrid(*axes, indexing="ij", copy=False), axis=-1).reshape(-1, len(axes))


class Grid:
    """A `Model` with `cells` + 1 nodes on each axis, and by default as many means."""

    exact = terminating = False

    def __init__(
        self, env: AdditiveNoiseEnv, cells: int, mean_cells: int | None = None, horizon: int = 1
    ) -> None:
        checks.count("the dimension of a grid", env.dim, most=MOST_GRID_DIMENSIONS)
        cells = checks.count("cells", cells)
        self.horizon, self.n_actions = horizon, env.n_actions
        self.env, self.mean_cells = env, checks.count("mean_cells", mean_cells or cells)
        checks.fits_in_memory(
            f"a grid of {cells:,} cells an axis",
            (cells + 1.0) ** env.dim * (32 * env.n_actions * (env.dim + 1) + 160)
            + 32.0 * cells * self.mean_cells,
            "take fewer cells or actions",
        )
        self.axes = [
            Axis(low, high, env.boundary, law, cells)
            for low, high, law in zip(*env.region, env.noises, strict=True)
        ]
        self.states = lattice([axis.nodes for axis in self.axes])
        rewards, means = env.reward_and_mean(*every_pair(self.states, env.n_actions))
        self.means = [
            axis.spanning(column.min(), column.max(), self.mean_cells)
            for axis, column in zip(self.axes, means.T, strict=True)
        ]
        self._own_moves = self._moves(rewards, means, by_action=True)

    @cached_property
    def initial(self) -> Floats:
        return reduce(np.multiply.outer, [axis.uniform_law() for axis in self.axes]).ravel()

    def moves(self, h: int = 0, states: Floats | None = None, actions: Ints | None = None) -> Moves:
        if actions is not None:
            states = self.states if states is None else states
            return self._moves(*self.env.reward_and_mean(states, actions), by_action=False)
        if states is None:
            return self._own_moves
        pairs = every_pair(states, self.n_actions)
        return self._moves(*self.env.reward_and_mean(*pairs), by_action=True)

    def arrivals(self, flows: Floats) -> Floats:
        """Where weights (states, actions) are one step later: the transpose of `expected`."""
        (corners, shares), side, dim = self._own_places, self.mean_cells + 1, self.env.dim
        masses = np.zeros(side**dim)
        for ahead in product((0, 1), repeat=dim):
            weights = flows.T.ravel() * np.where(ahead, shares, 1 - shares).prod(axis=1)
            offset = np.ravel_multi_index(ahead, (side,) * dim)
            masses += np.bincount(corners + offset, weights, len(masses))
        for law in self._laws:
            masses = masses.reshape(side, -1).T @ law
        return masses.ravel()

    @cached_property
    def _own_places(self) -> tuple[Ints, Floats]:
        pairs = every_pair(self.states, self.n_actions)
        return self._places(self.env.reward_and_mean(*pairs)[1])

    @cached_property
    def _laws(self) -> list[Floats]:
        return [axis.laws(means) for axis, means in zip(self.axes, self.means, strict=True)]

    def _places(self, means: Floats) -> tuple[Ints, Floats]:
        """The first corner of each mean's cell, and how far along each axis of it the mean is."""
        corners, shares = np.zeros(len(means), np.int64), np.empty(means.shape)
        for i, (axis, marks) in enumerate(zip(self.axes, self.means, strict=True)):
            cell, shares[:, i] = axis.locate(means[:, i], marks)
            corners = corners * len(marks) + cell
        return corners, shares

    def _moves(self, rewards: Floats, means: Floats, by_action: bool) -> Moves:
        corners, shares = self._places(means)

        def arranged(flat: Floats) -> Floats:
            # Stored action by action, so that a maximum over actions runs along whole rows.
            return flat.reshape(self.n_actions, -1).T if by_action else flat

        def expected(values: Floats) -> Floats:
            for law in self._laws:  # each product moves the axis that it contracts to the end
                values = values.reshape(law.shape[1], -1).T @ law.T
            out = np.empty(len(corners))
            _interpolate(values.ravel(), self.mean_cells + 1, corners, shares, out)
            return arranged(out)

        return Moves(arranged(rewards), expected)


@inlined
def _on_line(table: Floats, at: int, z: float) -> float:
    return table[at] + z * (table[at + 1] - table[at])


@inlined
def _on_plane(table: Floats, at: int, side: int, y: float, z: float) -> float:
    near = _on_line(table, at, z)
    return near + y * (_on_line(table, at + side, z) - near)


@kernel
def _interpolate(table: Floats, side: int, corners: Ints, shares: Floats, out: Floats) -> None:
    dim = shares.shape[1]
    for row in range(len(corners)):
        at, share = corners[row], shares[row]
        if dim == 1:
            out[row] = _on_line(table, at, share[0])
        elif dim == 2:
            out[row] = _on_plane(table, at, side, share[0], share[1])
        else:
            near = _on_plane(table, at, side, share[1], share[2])
            far = _on_plane(table, at + side * side, side, share[1], share[2])
            out[row] = near + share[0] * (far - near)

"""The value of a target policy on continuous states, and where linear TD converges, from grids."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any

import numpy as np

from rlfa_bench.core.arrays import Floats, States
from rlfa_bench.core.checks import InputError
from rlfa_bench.envs.additive import AdditiveNoiseEnv
from rlfa_bench.envs.grid import Grid
from rlfa_bench.truth.evaluation import NO_SINGLE_LAW, PolicyValues

Function = Callable[[Floats], Floats]

# By dimension. A finer grid means repeating the run, so the first is one that mostly suffices.
CELLS = {1: (256, 512, 1024, 2048, 4096), 2: (64, 128, 256), 3: (16, 32)}
RESIDUAL, RESTART, MOST_RESTARTS = 1e-11, 100, 50
SAME_LAW = 1e-6  # in total variation


class GridValues(PolicyValues):
    """The chain is never written out: the grid applies it, forwards and backwards."""

    def __init__(
        self, grid: Grid, target: Function, behaviour: Function, features: Function
    ) -> None:
        self._grid, self._model, self._gamma = grid, grid, grid.env.gamma
        self.states, self._features = grid.states, features(grid.states)
        self._behaviour, chances, moves = behaviour(grid.states), target(grid.states), grid.moves()
        self._rewards = np.vecdot(chances, moves.rewards)
        self._chain = self._operator(lambda v: self._gamma * np.vecdot(chances, moves.expected(v)))
        self.law = self._stationary_law()
        shape = " × ".join(str(len(axis.edges)) for axis in grid.axes)
        self.description = f"a grid of {shape} cells; its error is an estimate, from a coarser grid"

    @cached_property
    def v(self) -> Floats:
        return self._solved(lambda v: v - self._chain @ v, self._rewards)

    def _stationary_law(self) -> Floats:
        def from_start(start: Floats) -> Floats:
            # μ(I − P) = 0 and μ·1 = 1 in one system, which has many solutions if μ has
            def left_side(law: Floats) -> Floats:
                return law - self._grid.arrivals(law[:, None] * self._behaviour) + law.sum() * start

            return self._solved(left_side, start)

        law, other = map(from_start, (self._grid.initial, np.eye(1, len(self.states))[0]))
        if np.abs(law - other).sum() > SAME_LAW:
            raise InputError(NO_SINGLE_LAW)
        return law.clip(0)

    def error(self, states: States) -> float:
        raise InputError("on continuous states, a coarser grid stands for the truth's error")

    def _operator(self, function: Function) -> Any:
        from scipy.sparse.linalg import LinearOperator

        return LinearOperator((len(self.states),) * 2, lambda x: function(x.ravel()), dtype=float)

    def _solved(self, left_side: Function, right_side: Floats) -> Floats:
        from scipy.sparse.linalg import gmres

        limits = {"rtol": RESIDUAL, "restart": RESTART, "maxiter": MOST_RESTARTS}
        solution, failed = gmres(self._operator(left_side), right_side, **limits)
        if failed:
            raise InputError("under these policies the states mix too slowly to solve for them")
        return np.asarray(solution)


def grid_values(env: AdditiveNoiseEnv, *functions: Function) -> Iterator[GridValues]:
    """On ever finer grids."""
    return (GridValues(Grid(env, cells), *functions) for cells in CELLS[env.dim])

"""Algorithm 2 of Long and Han on a table, with all its episodes in one compiled loop."""

from typing import Any, NamedTuple

import numpy as np

from rlfa_bench.algorithms.bonuses import MOST_FACTORED_PAIRS, Bonus
from rlfa_bench.algorithms.ucb import UCBSettings, optimistic
from rlfa_bench.algorithms.units import Units
from rlfa_bench.approximators.growing_ridge import GrowingLinearRidge, dot, update_linear
from rlfa_bench.approximators.tracked_states import FIT, VARIANCE
from rlfa_bench.core.arrays import Floats, Ints
from rlfa_bench.core.checks import InputError
from rlfa_bench.envs.horizon.compiled_simulator import CompiledSimulator, play, rounds
from rlfa_bench.envs.horizon.contract import Problem
from rlfa_bench.native.compiled import inlined, kernel


class _Regressions(NamedTuple):
    """Pairs with equal features are one point, so that rounding cannot break their ties."""

    points: Floats  # (points, d)
    point_of: Ints  # (S, A)
    ridges: Any  # the arrays of `update_linear`, each with a first axis for the step
    tables: Floats  # (H, 3, 1, points), for `optimistic`
    q: Floats  # (H, points)
    v: Floats  # (H + 1, S)


class CompiledUCB(UCBSettings):
    """It learns as `UCB` does. Where that gives chances, for ties and for ε, this draws an action
    in each state before the episode, so the two have the same expected regret."""

    def __init__(
        self,
        bonus: Bonus,
        beta: float | None = None,
        epsilon: float = 0.0,
        epsilon_exponent: float = 0.0,
        seed: int | None = None,
    ) -> None:
        super().__init__(bonus, beta, epsilon, epsilon_exponent)
        self.rng = np.random.default_rng(seed)

    def begin(self, problem: Problem) -> None:
        problem, new_ridge = self.bonus.prepare(problem)
        ridge, horizon, n_states = new_ridge(), problem.horizon, problem.n_states
        if n_states is None or not isinstance(ridge, GrowingLinearRidge):
            raise InputError(
                f"the compiled form takes a kernel on at most {MOST_FACTORED_PAIRS:,} "
                "state-action pairs: use algo=kernel_ucb"
            )
        self._units = Units.of(problem)
        pairs = problem.features(np.arange(n_states)).reshape(-1, problem.dim)
        points, point_of = np.unique(pairs, axis=0, return_inverse=True)
        tables = np.zeros((horizon, 3, 1, len(points)))
        tables[:, VARIANCE] = ridge.described(points[None])[1]
        self.estimates = _Regressions(
            points,
            point_of.reshape(n_states, -1),
            tuple(np.stack([array] * horizon) for array in ridge.arrays(n_states)),
            tables,
            q=np.zeros((horizon, len(points))),
            v=np.zeros((horizon + 1, n_states)),
        )
        for table, q in zip(tables, self.estimates.q, strict=True):
            optimistic(table, q, *self.beta_and_range(self._units))
        self.actions = np.zeros((horizon, n_states), np.int32)  # the policy

    def run(self, simulator: CompiledSimulator) -> None:
        settings = self.beta_and_range(self._units), (self.epsilon, self.epsilon_exponent)
        _run(simulator, self.estimates, self.actions, self._units.origin, *settings, self.rng)


@kernel
def _run(
    simulator: CompiledSimulator,
    estimates: _Regressions,
    policy: Any,
    origin: float,
    beta_and_range: tuple[float, float, float],
    exploration: tuple[float, float],
    rng: np.random.Generator,
) -> None:
    states, actions, rewards = simulator.states, simulator.actions, simulator.rewards
    points, point_of, (inverse, earned, sums, moments, weights, direction), tables, q, v = estimates
    (horizon, n_states), (epsilon, exponent) = policy.shape, exploration
    for k in rounds(simulator):
        chance = epsilon * (k + 1.0) ** -exponent if epsilon else 0.0
        for h in range(horizon):
            for s in range(n_states):
                explores = chance > 0 and rng.random() < chance
                policy[h, s] = _action(q[h], point_of[s], explores, rng)
        play(simulator, policy)
        for h in range(horizon - 1, -1, -1):
            point, table = points[point_of[states[h], actions[h]]], tables[h]
            ridge = inverse[h], earned[h], sums[h], moments[h], weights[h], direction[h]
            update_linear(point, rewards[h] - origin, states[h + 1], v[h + 1], *ridge)  # (17)
            for i in range(len(points)):
                table[FIT, 0, i] = dot(points[i], weights[h])
                table[VARIANCE, 0, i] -= dot(points[i], direction[h]) ** 2
            optimistic(table, q[h], *beta_and_range)
            for s in range(n_states):
                v[h, s] = _best(q[h], point_of[s])


@inlined
def _best(q: Floats, offered: Ints) -> float:
    best = q[np.uint64(offered[0])]
    for a in range(1, len(offered)):
        best = max(best, q[np.uint64(offered[a])])
    return float(best)


@inlined
def _action(q: Floats, offered: Ints, explores: bool, rng: np.random.Generator) -> int:
    """Uniform over the best actions, or over all."""
    least, action, ties = -np.inf if explores else _best(q, offered), 0, 0
    for a in range(len(offered)):
        if q[np.uint64(offered[a])] >= least:
            ties += 1
            if ties == 1 or rng.random() * ties < 1:
                action = a
    return action

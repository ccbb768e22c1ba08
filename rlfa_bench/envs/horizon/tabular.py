"""Finite-horizon MDPs with finitely many states, given as arrays."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from rlfa_bench.core import checks
from rlfa_bench.core.arrays import Floats, Ints, States
from rlfa_bench.core.checks import InputError
from rlfa_bench.envs.choice import choose_from_rows, pick
from rlfa_bench.envs.contract import shaped
from rlfa_bench.envs.horizon.contract import MOST_STEPS, UNIT_REWARDS, Episodes
from rlfa_bench.envs.read_tables import read_tables, steps_in
from rlfa_bench.envs.reward_noise import RewardNoise
from rlfa_bench.envs.tables import Matrix, Outcomes, Tables, draw, first_state
from rlfa_bench.native.compiled import compiled

UNIFORMS_AHEAD = 2**13


class FiniteMDP:
    """The finite-horizon view of `tables`, which a subclass builds when they are first needed."""

    assumptions: frozenset[str] = frozenset()

    def __init__(self, horizon: int, n_states: int, n_actions: int, dense: bool = True) -> None:
        self.horizon = checks.count("horizon", horizon, most=MOST_STEPS)
        self.n_states = checks.count("n_states", n_states)
        self.n_actions = checks.count("n_actions", n_actions)
        checks.fits_in_memory(
            f"a table of {self.n_states:,} states and {self.horizon:,} steps",
            16.0 * self.horizon * self.n_states * self.n_actions * (self.n_states if dense else 2),
            "take fewer states or a shorter horizon",
        )

    @cached_property
    def tables(self) -> Tables:
        raise NotImplementedError

    @cached_property
    def states(self) -> Ints:
        return np.arange(self.n_states)

    @property
    def stationary(self) -> bool:
        rewards = self.tables.rewards
        return self.tables.going_on.shape[0] == rewards[0].size and bool(
            (rewards == rewards[0]).all()
        )

    def model(self, coarse: bool = False) -> Tables:
        return self.tables

    def features(self, states: States) -> Floats:
        if self.tables.features is not None:
            return self.tables.features[states]
        pairs = self.states[states][:, None] * self.n_actions + np.arange(self.n_actions)
        return (pairs[..., None] == np.arange(self.n_states * self.n_actions)).astype(float)

    def draw_states(self, n: int, rng: np.random.Generator) -> Ints:
        return rng.integers(self.n_states, size=n)

    def start(self, n: int, rng: np.random.Generator) -> Ints:
        return self.tables.start(rng.random(n))

    def step(
        self, h: int, states: States, actions: Ints, rng: np.random.Generator
    ) -> tuple[Floats, Ints]:
        means, reached, _ = self.tables.step(h, states, actions, rng.random(len(actions)))
        return self.tables.noise.around(means, rng), reached

    def play(self, policy: Floats, n: int, rng: np.random.Generator) -> Episodes:
        """n episodes of a policy that is given as a table of shape (H, S, A)."""
        states, actions, means = _played(self.tables, policy, rng.random((n, 2 * self.horizon + 1)))
        return Episodes(states, actions, self.tables.noise.around(means, rng))


class PlayingAhead:
    """What `play(policy, 1, rng)` gives, call after call, on a table without noise on its rewards.

    A compiled call costs as much as dozens of episodes. So while the policy is the same array,
    which must not be written to, ever more are played ahead. A new one gets their random numbers.
    """

    def __init__(self, tables: Tables, rng: np.random.Generator) -> None:
        self._tables, self._rng, width = tables, rng, 2 * tables.horizon + 1
        self._shape = UNIFORMS_AHEAD // width + 1, width
        self._uniforms, self._used = rng.random(self._shape), 0
        self._policy, self._streak = np.empty(0), 0
        self._ready: Iterator[Episodes] = iter(())

    def episode(self, policy: Floats) -> Episodes:
        if policy is not self._policy:
            self._policy, self._streak, self._ready = policy, 0, iter(())
        episode = next(self._ready, None) or self._play_on()
        self._used += 1
        self._streak += 1
        return episode

    def _play_on(self) -> Episodes:
        if self._used == len(self._uniforms):
            self._uniforms, self._used = self._rng.random(self._shape), 0
        uniforms = self._uniforms[self._used : self._used + (self._streak // 4 * 4 or 1)]
        parts = _played(self._tables, self._policy, uniforms)
        if len(uniforms) == 1:
            return Episodes(*parts)
        states, actions, rewards = (part.T.copy()[..., None] for part in parts)
        self._ready = map(Episodes, states, actions, rewards, strict=True)
        return next(self._ready)


class TabularMDP(FiniteMDP):
    """A finite-horizon environment from arrays. States are the indices 0, 1, 2, …

    Args:
        transitions: shape (H, S, A, S), or (S, A, S) to be the same at every step, or sparse as
            for `FiniteEnv`. A state whose rows are all empty is terminal.
        rewards: shape (H, S, A) or (S, A); or by outcome, like four-axis or sparse transitions.
            −∞ forbids an action.
        horizon: H, which is needed if no array has an axis for it.
        initial: the law of the first state, shape (S,); uniform by default.
        features: shape (S, A, d); one-hot by default.
        reward_range: the (low, high) that learners are told; by default that of the rewards.
        reward_noise: "bernoulli" pays 1 with the reward as its chance, and else 0. A number is the
            deviation of Gaussian noise. The default range is then at least two deviations wide.
    """

    def __init__(
        self,
        transitions: Any,
        rewards: Any,
        horizon: int | None = None,
        initial: Any = None,
        features: Any = None,
        reward_range: tuple[float, float] | None = None,
        reward_noise: float | str = 0.0,
    ) -> None:
        steps = steps_in(transitions, rewards) if horizon is None else horizon
        steps = checks.count("horizon", steps, most=MOST_STEPS)
        tables = read_tables(transitions, rewards, initial, horizon=steps)
        super().__init__(steps, tables.n_states, tables.n_actions, dense=False)
        if features is not None:
            features, pairs = checks.finite_array("features", features), tables.rewards.shape[1:]
            if features.ndim != 3 or features.shape[:2] != pairs or not features.size:
                raise InputError(
                    f"features must have shape ({pairs[0]}, {pairs[1]}, d), got {features.shape}"
                )
        self.tables = replace(tables, features=features, noise=RewardNoise.of(reward_noise))
        gains = tables.gains if len(tables.gains) else tables.rewards
        low, high = float(gains.min()), float(gains.max())
        if self.tables.noise.bernoulli:
            if not 0 <= low <= high <= 1:
                fined = ", with the fine for a forbidden action" * (tables.allowed is not None)
                raise InputError(
                    f"Bernoulli rewards need means in [0, 1], got {low:g} to {high:g}{fined}"
                )
            low, high = UNIT_REWARDS
        if 0 <= low <= high <= 1:
            self.assumptions = self.tables.noise.assumptions
        if reward_range is not None:
            stated = shaped("reward_range", reward_range, (2,)).tolist()
            if not stated[0] <= low <= high <= stated[1]:
                raise InputError(f"reward_range must hold the rewards, from {low:g} to {high:g}")
            low, high = stated
        else:
            low, high = self.tables.noise.widened(low, high)
        self.reward_range = low, high
        if features is None:
            self.assumptions |= {"linear_mdp"}


def listed(successors: Ints, chances: Floats) -> Matrix:
    """Sparse transitions from a few outcomes of each pair: (S, A, n), or (H, S, A, n)."""
    from scipy.sparse import csr_array

    rows = chances.reshape(-1, chances.shape[-1])
    places = rows.nonzero()[0], successors[chances > 0]
    return csr_array((rows[rows > 0], places), (len(rows), chances.shape[-3]))


def _played(tables: Tables, policy: Floats, uniforms: Floats) -> tuple[Ints, Ints, Floats]:
    if policy.shape != tables.rewards.shape:
        raise InputError(f"a policy must have shape {tables.rewards.shape}, got {policy.shape}")
    return _play(tables.outcomes[:], policy, uniforms)


@compiled()
def _play(fields: tuple[Any, ...], policy: Floats, uniforms: Floats) -> tuple[Ints, Ints, Floats]:
    outcomes, horizon, n = Outcomes(*fields), len(policy), len(uniforms)
    states, actions = np.empty((horizon + 1, n), np.int64), np.empty((horizon, n), np.int64)
    rewards = np.empty((horizon, n))
    # In blocks that stay in the cache, unless more are needed to repay reading a large table.
    block = max(1024, 32 * policy[0].size)
    for first in range(0, n, block):
        last = min(first + block, n)
        for i in range(first, last):
            states[0, i] = first_state(outcomes, uniforms[i, -1])
        for h in range(horizon):
            if n == 1:
                actions[h, 0] = pick(policy[h, states[h, 0]], uniforms[0, 2 * h])
            else:
                taken = choose_from_rows(
                    policy[h], states[h, first:last], uniforms[first:last, 2 * h]
                )
                for i in range(first, last):
                    actions[h, i] = taken[i - first]
            for i in range(first, last):
                drawn = draw(outcomes, h, states[h, i], actions[h, i], uniforms[i, 2 * h + 1])
                rewards[h, i], states[h + 1, i] = drawn[:2]
    return states, actions, rewards

"""Episodes of a table, for a learner whose own loop is compiled by numba.

    for k in rounds(simulator):
        play(simulator, policy)  # or, in a bandit: reward = pull(simulator, arm)

These are compiled into that loop. They note each policy, so that its regret can be computed later.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rlfa_bench.core.arrays import Floats, Ints
from rlfa_bench.core.checks import InputError
from rlfa_bench.envs.reward_noise import RewardNoise, noisy
from rlfa_bench.envs.tables import Outcomes, Tables, draw, first_state
from rlfa_bench.native.compiled import callback, inlined

TOO_MANY = "run must call play or pull exactly once for each of rounds(simulator)"


class Backstage(NamedTuple):
    """Not for the learner."""

    outcomes: Outcomes
    noise: RewardNoise
    rng: np.random.Generator
    # Row 0 is no policy. Each later one holds the actions (H, S) of some episodes in a row.
    policies: NDArray[np.int32]
    episodes: NDArray[np.int32]
    last_row: Ints  # an array of one, so that it can be changed


class CompiledSimulator(NamedTuple):
    # The episode that `play` gave last
    states: Ints  # (H + 1,)
    actions: Ints  # (H,)
    rewards: Floats  # (H,)
    backstage: Backstage
    first: int = 0
    last: int = 0  # not included
    origin: float = 0.0
    factor: float = 1.0

    @classmethod
    def of(cls, tables: Tables, rng: np.random.Generator, most: int) -> CompiledSimulator:
        """For up to `most` rounds at a time."""
        horizon, policies = (
            tables.horizon,
            np.empty((most + 1, *tables.rewards.shape[:2]), np.int32),
        )
        policies[0] = -1
        notes = policies, np.zeros(most + 1, np.int32), np.zeros(1, np.int64)
        episode = np.zeros(horizon + 1, np.int64), np.zeros(horizon, np.int64), np.zeros(horizon)
        return cls(*episode, Backstage(tables.outcomes, tables.noise, rng, *notes))

    def rescaled(self, reward_range: tuple[float, float]) -> CompiledSimulator:
        """The same, but that rewards in this range come as rewards in [0, 1]."""
        low, high = reward_range
        return self._replace(origin=float(low), factor=1 / float(high - low or 1))


def next_rounds(simulator: CompiledSimulator, count: int) -> CompiledSimulator:
    """It forgets the policies noted so far."""
    notes = simulator.backstage
    notes.episodes[: notes.last_row[0] + 1] = notes.last_row[0] = 0
    return simulator._replace(first=simulator.last, last=simulator.last + count)


def noted(simulator: CompiledSimulator) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """The actions (n, H, S) of the policies of these rounds, and how many episodes each played."""
    notes = simulator.backstage
    rows = slice(1, notes.last_row[0] + 1)
    if notes.episodes[rows].sum() != simulator.last - simulator.first:
        raise InputError(TOO_MANY)
    return notes.policies[rows], notes.episodes[rows]


@callback
def rounds(simulator: CompiledSimulator) -> range:
    """Those to play now. The first of the whole run is 0."""
    return range(simulator.first, simulator.last)


@callback
def play(simulator: CompiledSimulator, policy: Ints) -> None:
    """One episode, which takes the action policy[h, state]."""
    backstage = simulator.backstage
    outcomes, rng = backstage.outcomes, backstage.rng
    row = _note(backstage, policy)
    simulator.states[0] = state = first_state(outcomes, rng.random())
    for h in range(len(policy)):
        simulator.actions[h] = action = backstage.policies[row, h, np.uint64(state)]
        mean, state, _ = draw(outcomes, h, state, action, rng.random())
        simulator.rewards[h], simulator.states[h + 1] = _paid(simulator, mean), state


@callback
def pull(simulator: CompiledSimulator, arm: int) -> float:
    """The reward of one episode of a bandit, which has one state and one step."""
    backstage = simulator.backstage
    outcomes, last = backstage.outcomes, np.uint64(backstage.last_row[0])
    if outcomes.rewards.shape[:2] != (1, 1):
        raise InputError("pull is for one state and one step: call play with a policy")
    if not 0 <= arm < outcomes.rewards.shape[2]:
        raise InputError("pull needs an arm from 0 to n_actions - 1")
    # Without a branch, which a learner that switches often would defeat
    row = last + np.uint64(arm != backstage.policies[last, 0, 0])
    if row == len(backstage.policies):
        raise InputError(TOO_MANY)
    backstage.last_row[0], backstage.policies[row, 0, 0] = row, arm
    backstage.episodes[row] += 1
    if len(outcomes.gains):
        return _paid(simulator, draw(outcomes, 0, 0, arm, backstage.rng.random())[0])
    return _paid(simulator, outcomes.rewards[0, 0, np.uint64(arm)])


@inlined
def _paid(simulator: CompiledSimulator, mean: float) -> float:
    reward = noisy(simulator.backstage.noise, mean, simulator.backstage.rng)
    return (reward - simulator.origin) * simulator.factor


@inlined
def _note(backstage: Backstage, policy: Ints) -> int:
    horizon, n_states, n_actions = backstage.outcomes.rewards.shape
    if policy.ndim != 2 or policy.shape[0] != horizon or policy.shape[-1] != n_states:
        raise InputError("play needs a policy of shape (horizon, n_states)")
    row = backstage.last_row[0]
    given, kept, changes = policy.flat, backstage.policies[row].flat, np.int32(row == 0)
    for at in range(np.uint64(policy.size)):
        changes |= given[at] != kept[at]
    if changes:
        row += 1
        if row == len(backstage.policies):
            raise InputError(TOO_MANY)
        kept, valid = backstage.policies[row].flat, True
        for at in range(np.uint64(policy.size)):
            kept[at] = action = np.int32(given[at])
            valid &= (action == given[at]) & (action >= 0) & (action < n_actions)
        if not valid:
            raise InputError("a policy must hold whole numbers from 0 to n_actions - 1")
        backstage.last_row[0] = row
    backstage.episodes[row] += 1
    return row

"""Environments whose step is a plain function of the state, the action and a row of noise."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

import numpy as np

from rlfa_bench.core import checks
from rlfa_bench.core.arrays import Floats, Ints
from rlfa_bench.core.transitions import MOST_ACTIONS, Transitions
from rlfa_bench.envs.contract import (
    MOST_DIMENSIONS,
    checked_actions,
    first_states,
    only_row,
    outcome,
)

BLOCK = 4096
MOST_CURSORS = 1024
LEAST_CURSOR_GAP = 128
# Cursors that have done this many times the work of one are taken never to coalesce.
PATIENCE = 8
# A vectorised step costs about as much as this many more rows in it.
ROWS_A_CALL = 128


def in_blocks(draw: Callable[[int], Any], n: int) -> Any:
    """n rows, drawn a whole block at a time so that the first ones do not depend on n."""
    first = draw(BLOCK)
    rows = np.empty((n, *first.shape[1:]), first.dtype)
    for start in range(0, n, BLOCK):
        rows[start : start + BLOCK] = (draw(BLOCK) if start else first)[: n - start]
    return rows


class NoiseDrivenEnv(ABC):
    """With the noise drawn beforehand, one trajectory can be simulated in vectorised pieces."""

    assumptions: frozenset[str] = frozenset()

    def __init__(self, gamma: float, dim: int, n_actions: int) -> None:
        self.gamma = checks.fraction("gamma", gamma)
        self.dim = checks.count("dim", dim, most=MOST_DIMENSIONS)
        self.n_actions = checks.count("n_actions", n_actions, most=MOST_ACTIONS)

    @abstractmethod
    def draw_states(self, n: int, rng: np.random.Generator) -> Floats: ...

    @abstractmethod
    def draw_noise(self, n: int, rng: np.random.Generator) -> Floats:
        """All the randomness of n steps, a row for each."""

    @abstractmethod
    def advance(self, states: Floats, actions: Ints, noise: Floats) -> tuple[Any, ...]:
        """What `step` returns. Each row's result must depend on that row alone."""

    def step(self, states: Floats, actions: Ints, rng: np.random.Generator) -> tuple[Any, ...]:
        return self.advance(states, actions, self.draw_noise(len(actions), rng))

    def advance_one(self, state: Floats, action: int, noise: Floats) -> tuple[float, Floats, bool]:
        """One step, for callers that have checked the state and the action."""
        return only_row(self.advance(state[None], np.array([action]), noise[None]))

    def move_one(self, state: Floats, action: int, noise: Floats) -> tuple[Floats, bool]:
        """The same without its reward."""
        return self.advance_one(state, action, noise)[1:]

    def noise_of_run(self, n: int, rng: np.random.Generator) -> Floats:
        return in_blocks(lambda rows: self.draw_noise(rows, rng), n)

    def follow(self, actions: Ints, rng: np.random.Generator) -> Transitions:
        actions = checked_actions(self, actions)
        n, (start_rng, noise_rng) = len(actions), rng.spawn(2)
        starts = in_blocks(lambda rows: first_states(self, rows, start_rng), n + 1)
        return self.follow_from(starts, actions, self.noise_of_run(n, noise_rng))

    def follow_from(self, starts: Floats, actions: Ints, noise: Floats) -> Transitions:
        """For checked actions. An episode that begins at time t does so in `starts[t]`."""
        states, rewards, next_states, terminated = coalesced(
            starts,
            lambda times, states: self.advance(states, actions[times], noise[times]),
            lambda t, state: self.move_one(state, int(actions[t]), noise[t]),
        )
        return Transitions(states, actions, rewards, next_states, terminated, self.n_actions)


def coalesced(
    starts: Floats,
    advance: Callable[[Ints, Floats], tuple[Any, ...]],
    move_one: Callable[[int, Floats], tuple[Floats, bool]],
) -> tuple[Any, Any, Any, Any]:
    """The states, rewards, next states and terminations that single steps would give.

    Cursors start at many times, from guessed states, and advance together. Each overwrites the
    path of the one ahead until it meets that path exactly, as the shared noise makes it do in
    a chain that forgets its past. The first cursor is always right, so the result is too.
    """
    n, dim = len(starts) - 1, starts.shape[1]
    path, next_states = np.full((n + 1, dim), np.nan), np.empty((n, dim))
    rewards, terminated = np.empty(n), np.empty(n, bool)

    def take_steps(times: Ints) -> Floats:
        states = path[times]
        result = outcome(advance(times, states), states)
        rewards[times], next_states[times], terminated[times] = result
        return np.where(result[2][:, None], starts[times + 1], result[1])

    times = np.arange(0, n, max(LEAST_CURSOR_GAP, n // MOST_CURSORS))
    path[times], work = starts[times], 0
    while len(times) and work < PATIENCE * n:
        work += len(times) + ROWS_A_CALL
        states, times = take_steps(times), times + 1
        apart = (path[times] != states).any(axis=1) & (times < n)
        path[times], times = states, times[apart]
    if len(times):  # the first cursor goes on alone
        state = path[times[0]].copy()
        for t in range(times[0], n):
            state, ended = move_one(t, state)
            path[t + 1] = state = starts[t + 1] if ended else state
        take_steps(np.arange(times[0], n))
    return path[:n], rewards, next_states, terminated

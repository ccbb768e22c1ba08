"""Running any discounted environment, as fast as what it offers allows."""

from typing import Any

import numpy as np

from rlfa_bench.core.arrays import Floats, Ints
from rlfa_bench.core.transitions import Transitions
from rlfa_bench.envs.contract import Session, first_states, outcome
from rlfa_bench.envs.noise_driven import BLOCK, NoiseDrivenEnv


def follow(env: Any, actions: Ints, rng: np.random.Generator) -> Transitions:
    """One trajectory under these actions. Its first steps do not depend on how many follow."""
    if hasattr(env, "follow"):
        return env.follow(actions, rng)
    session, n = open_session(env, rng), len(actions)
    states, next_states = np.empty((n, env.dim)), np.empty((n, env.dim))
    rewards, terminated = np.empty(n), np.empty(n, bool)
    for t, action in enumerate(actions.tolist()):
        states[t] = session.state
        rewards[t], next_states[t], terminated[t] = session.step(action)
    return Transitions(states, actions, rewards, next_states, terminated, env.n_actions)


def open_session(env: Any, rng: np.random.Generator) -> Session:
    return env.session(rng) if hasattr(env, "session") else _StepByStep(env, rng)


class _StepByStep:
    def __init__(self, env: Any, rng: np.random.Generator) -> None:
        self._env, self._steps = env, 0
        self._start_rng, self._rng = rng.spawn(2)
        self._noise_driven = isinstance(env, NoiseDrivenEnv)
        self._actions = np.arange(env.n_actions)[:, None]
        self._actions.flags.writeable = False
        self.state = first_states(env, 1, self._start_rng)[0]

    def step(self, action: int) -> tuple[float, Floats, bool]:
        states, row = self.state[None], self._steps % BLOCK
        if self._noise_driven:
            if row == 0:
                self._noise = self._env.draw_noise(BLOCK, self._rng)
            result = self._env.advance(states, self._actions[action], self._noise[row : row + 1])
        else:
            result = self._env.step(states, self._actions[action], self._rng)
        if row == 0:  # checking every step would cost more than most steps do
            outcome(result, states)
        self._steps += 1
        next_state, ended = np.array(result[1][0], float), len(result) > 2 and bool(result[2][0])
        self.state = first_states(self._env, 1, self._start_rng)[0] if ended else next_state
        return result[0][0], next_state, ended

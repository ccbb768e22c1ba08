"""Additive-noise environments whose reward and mean are one compiled formula."""

from collections.abc import Callable
from functools import cache
from typing import Any, ClassVar

import numpy as np
from numba import types

from rlfa_bench.core.arrays import Floats, Ints
from rlfa_bench.core.compiled import inlined, kernel
from rlfa_bench.core.transitions import Transitions
from rlfa_bench.envs.additive import AdditiveNoiseEnv, confined
from rlfa_bench.envs.contract import checked_actions, checked_pairs, first_states

# (parameters, state, action, mean) -> reward, having written the mean next state into `mean`
Formula = Callable[[Floats, Floats, int, Floats], float]
# (parameters, region, boundary)
Settings = tuple[Floats, Floats, int]


class CompiledEnv(AdditiveNoiseEnv):
    """A subclass sets `formula`, a static method, and the `parameters` that it is called with."""

    formula: ClassVar[Any]
    parameters: Floats

    @property
    def settings(self) -> Settings:
        return self.parameters, self.region, self.boundary

    def reward(self, states: Floats, actions: Ints) -> Floats:
        return self.reward_and_mean(states, actions)[0]

    def mean_next(self, states: Floats, actions: Ints) -> Floats:
        return self.reward_and_mean(states, actions)[1]

    def reward_and_mean(self, states: Floats, actions: Ints) -> tuple[Floats, Floats]:
        return self.evaluate(self.formula, states, actions)

    def evaluate(self, formula: Formula, states: Floats, actions: Ints) -> tuple[Floats, Floats]:
        states, actions = checked_pairs(self, states, actions)
        values, means = np.empty(len(states)), np.empty(states.shape)
        _evaluate(pointer_to(formula), self.parameters, states, actions, values, means)
        return values, means

    def blank_run(self, n: int, rng: np.random.Generator) -> tuple[Floats, Floats, Floats]:
        """The noise of n steps, a path that holds only its first state, and room for rewards."""
        start_rng, noise_rng = rng.spawn(2)
        path = np.empty((n + 1, self.dim))
        path[0] = first_states(self, 1, start_rng)[0]
        return self.noise_of_run(n, noise_rng), path, np.empty(n)

    def follow(self, actions: Ints, rng: np.random.Generator) -> Transitions:
        actions = checked_actions(self, actions)
        noise, path, rewards = self.blank_run(len(actions), rng)
        _follow(pointer_to(self.formula), self.settings, actions, noise, path, rewards)
        return Transitions(path[:-1], actions, rewards, path[1:], n_actions=self.n_actions)


@cache
def pointer_to(formula: Any) -> Any:
    """As a first-class function, whose type is its signature: a loop is cached once for all."""
    row = types.float64[::1]
    signature = types.float64(row, row, types.int64, row)
    return types.CompileResultWAP(formula.get_compile_result(signature))


@inlined
def level_of(action: int, n_actions: float) -> float:
    """Actions spread evenly over [−1, 1]."""
    return (2 * action + 1 - n_actions) / max(n_actions - 1, 1.0)


@inlined
def take_step(
    formula: Formula, settings: Settings, state: Floats, action: int, noise: Floats, out: Floats
) -> float:
    """The reward; the next state is written into `out`."""
    parameters, region, boundary = settings
    reward = formula(parameters, state, action, out)
    for i in range(len(out)):
        out[i] = confined(out[i] + noise[i], region[0, i], region[1, i], boundary)
    return reward + noise[-1]


@kernel
def _follow(
    formula: Formula, settings: Settings, actions: Ints, noise: Floats, path: Floats, gains: Floats
) -> None:
    for t in range(len(actions)):
        gains[t] = take_step(formula, settings, path[t], actions[t], noise[t], path[t + 1])


@kernel
def _evaluate(
    formula: Formula, parameters: Floats, states: Floats, actions: Ints, out: Floats, means: Floats
) -> None:
    for row in range(len(states)):
        out[row] = formula(parameters, states[row], actions[row], means[row])

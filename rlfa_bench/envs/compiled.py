"""Additive-noise environments whose reward and mean are one compiled formula."""

from collections.abc import Callable
from functools import cache
from typing import Any, ClassVar

import numpy as np
from numba import types

from rlfa_bench.core.arrays import Floats, Ints
from rlfa_bench.core.checks import InputError
from rlfa_bench.core.transitions import Transitions
from rlfa_bench.envs.additive import AdditiveNoiseEnv, confined
from rlfa_bench.envs.contract import checked_actions, checked_pairs, first_states
from rlfa_bench.native.compiled import callback, compiled, first_class, inlined, kernel

# (parameters, state, action, mean) -> reward, having written the mean next state into `mean`
Formula = Callable[[Floats, Floats, int, Floats], float]
# (parameters, formula, region, boundary): an environment as compiled code takes it
Program = tuple[Floats, Formula, Floats, int]


class CompiledEnv(AdditiveNoiseEnv):
    """A subclass sets `formula`, a static `callback`, and the `parameters` to call it with."""

    formula: ClassVar[Any]
    parameters: Floats

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if changed := {"reward", "mean_next"} & vars(cls).keys():
            raise InputError(
                f"{cls.__name__} defines {min(changed)}, which its compiled formula would ignore: "
                "build it on AdditiveNoiseEnv"
            )

    @property
    def program(self) -> Program:
        row = types.float64[::1]
        formula = first_class(self.formula, (row, row, types.int64, row))
        return self.parameters, formula, self.region, self.boundary

    def reward(self, states: Floats, actions: Ints) -> Floats:
        return self.reward_and_mean(states, actions)[0]

    def mean_next(self, states: Floats, actions: Ints) -> Floats:
        return self.reward_and_mean(states, actions)[1]

    def reward_and_mean(self, states: Floats, actions: Ints) -> tuple[Floats, Floats]:
        return self.evaluate(self.formula, states, actions)

    def evaluate(self, formula: Formula, states: Floats, actions: Ints) -> tuple[Floats, Floats]:
        states, actions = checked_pairs(self, states, actions)
        values, means = np.empty(len(states)), np.empty(states.shape)
        _loops_over(formula)[0](self.parameters, states, actions, values, means)
        return values, means

    def advance_one(self, state: Floats, action: int, noise: Floats) -> tuple[float, Floats, bool]:
        next_state = np.empty(self.dim)
        reward = self.formula(self.parameters, state, action, next_state)
        return _disturb(self.region, self.boundary, noise, reward, next_state), next_state, False

    def start_and_noise(self, n: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
        start_rng, noise_rng = rng.spawn(2)
        return first_states(self, 1, start_rng), self.noise_of_run(n, noise_rng)

    def follow(self, actions: Ints, rng: np.random.Generator) -> Transitions:
        actions = checked_actions(self, actions)
        start, noise = self.start_and_noise(len(actions), rng)
        return self.follow_from(start, actions, noise)

    def follow_from(self, starts: Floats, actions: Ints, noise: Floats) -> Transitions:
        path, rewards = np.empty((len(actions) + 1, self.dim)), np.empty(len(actions))
        path[0] = starts[0]
        program = self.parameters, self.region, self.boundary
        _loops_over(self.formula)[1](program, actions, noise, path, rewards)
        return Transitions(path[:-1], actions, rewards, path[1:], n_actions=self.n_actions)


@inlined
def level_of(action: int, n_actions: float) -> float:
    """Actions spread evenly over [−1, 1]."""
    return (2 * action + 1 - n_actions) / max(n_actions - 1, 1.0)


@compiled(_nrt=False, forceinline=True)
def _disturb(region: Floats, boundary: int, noise: Floats, reward: float, state: Floats) -> float:
    for i in range(len(state)):
        state[i] = confined(state[i] + noise[i], region[0, i], region[1, i], boundary)
    return reward + noise[-1]


@callback
def endless_step(
    program: Program, state: Floats, action: int, noise: Floats, out: Floats
) -> tuple[float, bool]:
    """The reward, and that nothing terminated. The next state is written into `out`."""
    parameters, formula, region, boundary = program
    return _disturb(region, boundary, noise, formula(parameters, state, action, out), out), False


@cache
def _loops_over(formula: Any) -> tuple[Any, Any]:
    """Compiled for each formula, since calling one through a pointer costs more than it does."""

    def evaluate(
        parameters: Floats, states: Floats, actions: Ints, out: Floats, means: Floats
    ) -> None:
        for row in range(len(states)):
            out[row] = formula(parameters, states[row], actions[row], means[row])

    def follow(program: Any, actions: Ints, noise: Floats, path: Floats, rewards: Floats) -> None:
        parameters, region, boundary = program
        for t in range(len(actions)):
            reward = formula(parameters, path[t], actions[t], path[t + 1])
            rewards[t] = _disturb(region, boundary, noise[t], reward, path[t + 1])

    # Compiled code is kept under a function's module and name.
    for loop in (evaluate, follow):
        loop.__module__ = formula.__module__
        loop.__qualname__ = f"{formula.__qualname__}_{loop.__name__}"
    return kernel(evaluate), kernel(follow)

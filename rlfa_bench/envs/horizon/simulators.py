"""The two kinds of access of Long and Han, section 2.3. Neither exposes the environment."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from rlfa_bench.core.arrays import Floats, Ints
from rlfa_bench.core.checks import InputError
from rlfa_bench.envs.choice import choose
from rlfa_bench.envs.horizon.contract import Episodes, HorizonEnv, Policy, Problem, States, indices
from rlfa_bench.envs.horizon.tabular import FiniteMDP

Pairs = tuple[States, Ints]  # the n state-action pairs of one step


@dataclass(frozen=True)
class GenerativeSimulator:
    """`query(h, states, actions)` gives rewards and next states."""

    problem: Problem
    query: Callable[[int, States, Ints], tuple[Floats, States]]

    @classmethod
    def of(cls, env: HorizonEnv, rng: np.random.Generator, budget: float = np.inf) -> Self:
        """`budget` is how many pairs may be asked at each step."""
        problem, spent = Problem.of(env), np.zeros(env.horizon, np.int64)
        # A stream for each step, so that learners see the same data in whatever order they ask.
        rngs = rng.spawn(env.horizon)

        def query(h: int, states: States, actions: Ints) -> tuple[Floats, States]:
            if not 0 <= h < env.horizon:
                raise InputError(f"the step must be from 0 to {env.horizon - 1}, got {h}")
            states, actions = problem.checked(states), indices("actions", actions, env.n_actions)
            if len(states) != len(actions):
                raise InputError(f"got {len(states)} states but {len(actions)} actions")
            spent[h] += len(actions)
            if spent[h] > budget:
                raise InputError(f"the learner asked for more than {budget} samples at step {h}")
            return env.step(h, states, actions, rngs[h])

        return cls(problem, query)


@dataclass(frozen=True)
class EpisodicSimulator:
    """`play(policy, n)` gives n whole episodes, each from a first state drawn from μ."""

    problem: Problem
    play: Callable[[Policy, int], Episodes]

    @classmethod
    def of(cls, env: HorizonEnv, rng: np.random.Generator) -> Self:
        steps = range(env.horizon)

        def play(policy: Policy, n: int) -> Episodes:
            if isinstance(env, FiniteMDP):
                return env.play(np.array([policy(h, env.states) for h in steps], float), n, rng)
            states, actions, rewards = [env.start(n, rng)], [], []
            for h in steps:
                chances = np.asarray(policy(h, states[h]), float)
                if chances.shape != (n, env.n_actions):
                    raise InputError(
                        f"a policy must give shape {n, env.n_actions}, got {chances.shape}"
                    )
                actions.append(choose(chances, rng))
                gains, next_states = env.step(h, states[h], actions[h], rng)
                rewards.append(gains)
                states.append(next_states)
            return Episodes(np.array(states), np.array(actions), np.array(rewards))

        return cls(Problem.of(env), play)

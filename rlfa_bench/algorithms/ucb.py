"""Value iteration with a bonus: Long and Han, Algorithm 2."""

from collections.abc import Callable
from typing import Any

import numpy as np

from rlfa_bench.algorithms.bonuses import Bonus
from rlfa_bench.approximators.growing_ridge import GROWTH
from rlfa_bench.approximators.tracked_states import TrackedStates
from rlfa_bench.core import checks
from rlfa_bench.core.arrays import Floats
from rlfa_bench.envs.horizon.contract import Episodes, Problem, States
from rlfa_bench.envs.horizon.policies import greedy

Tables = tuple[Floats, Floats]  # the policy and Q, with shape (H, states, actions)
AFTER_LAST_STEP = np.zeros(1)


class UCB:
    """After each episode, for h = H, …, 1: regress r + max_a Q_{h+1}(S′, a) on (S, A) over all
    episodes so far, add β times the bonus, and clip to [0, H]. Then play greedily.

    β is H by default. With β = 0 play is greedy, and `epsilon` mixes in uniform actions.
    """

    access = "episodic"
    size_label = "episodes K"
    batch = 1

    def __init__(self, bonus: Bonus, beta: float | None = None, epsilon: float = 0.0) -> None:
        if not hasattr(bonus, "prepare"):
            raise checks.InputError(f"bonus must be a LinearBonus or a KernelBonus, got {bonus!r}")
        self.bonus = bonus
        self.beta = None if beta is None else checks.number("beta", beta, 0, 1e100)
        self.epsilon = checks.number("epsilon", epsilon, 0, 1)
        self._steps: list[TrackedStates] = []

    def memory(self, env: Any, size: int) -> float:
        problem = Problem.of(env)
        functions = self.bonus.basis_size(problem, size)
        # Regret is measured at the states of a model, and of a coarser one if it is not exact.
        states = problem.n_states or GROWTH * (size + len(env.model().states))
        by_state = (problem.n_actions + 1) * (functions + problem.dim + 2)
        needed = 8.0 * (problem.horizon + 1) * (functions**2 + states * by_state)
        checks.fits_in_memory(
            f"Algorithm 2 over {size:,} episodes",
            needed,
            "take fewer episodes or features, or an environment with fewer states or cells",
        )
        return needed

    def begin(self, problem: Problem) -> None:
        self._problem, new_ridge = self.bonus.prepare(problem)
        low, high = problem.value_range
        beta = high - low if self.beta is None else self.beta
        self._steps = [
            TrackedStates(new_ridge(), problem.n_actions, beta, (low, high))
            for _ in range(problem.horizon)
        ]
        self._tables: Tables | None = None
        if problem.n_states is not None:
            # All states are tracked from the start, so an episode's cost never grows.
            self._features = self._problem.features(np.arange(problem.n_states))
            self._read_tables = self._track(self._features)
            self._tables = self._read_tables()

    def learn(self, episodes: Episodes) -> None:
        self._problem.check_episodes(episodes)
        for i in range(episodes.actions.shape[1]):
            states, actions = episodes.states[:-1, i], episodes.actions[:, i].tolist()
            rewards, values, successor = episodes.rewards[:, i].tolist(), AFTER_LAST_STEP, 0
            features, positions = self._visit(states)
            for h in reversed(range(len(actions))):
                step = self._steps[h]
                step.ridge.update(features[h, actions[h]], rewards[h], successor, values)  # (17)
                step.refresh()
                values, successor = step.values, positions[h]
        if self._tables is not None:
            self._tables = self._read_tables()

    def q(self, h: int, states: States) -> Floats:
        """The optimistic Q_h, with shape (states, actions). Steps count from 0."""
        if not 0 <= h < len(self._steps):
            raise checks.InputError(
                f"there is no step {h}" if self._steps else "call begin before q"
            )
        return self._steps[h].q_at(self._problem.features(self._problem.checked(states)))

    def policy(self, h: int, states: States) -> Floats:
        if self._tables is not None:
            return self._tables[0][h].take(states, axis=0)
        return greedy(self._steps[h].q_at(self._problem.features(states)), self.epsilon)

    def watch(self, states: States) -> Callable[[], Tables]:
        """A cheap way to read the policy and Q at these states, for all steps, again and again."""
        if self._tables is not None and np.array_equal(states, np.arange(len(self._features))):
            return lambda: self._tables  # type: ignore[return-value]
        return self._track(self._problem.features(self._problem.checked(states)))

    def _track(self, features: Floats) -> Callable[[], Tables]:
        places = [(step, step.watch(features)) for step in self._steps]

        def tables() -> Tables:
            q = np.array([step.q[rows] for step, rows in places])
            return greedy(q, self.epsilon), q

        return tables

    def _visit(self, states: States) -> tuple[Floats, list[int]]:
        """The features of an episode's states, and where each step tracks its state."""
        if self._tables is not None:
            return self._features.take(states, axis=0), states.tolist()
        features = self._problem.features(states)
        # No regression needs the value of a first state.
        later = [self._steps[h].add(features[h : h + 1]) for h in range(1, len(features))]
        return features, [0, *later]

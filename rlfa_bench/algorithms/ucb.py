"""Value iteration with a bonus: Algorithm 2 of Long and Han, https://arxiv.org/abs/2302.09703."""

from collections.abc import Callable, Sequence

import numpy as np

from rlfa_bench.algorithms.bonuses import Bonus
from rlfa_bench.algorithms.units import Units
from rlfa_bench.approximators.growing_ridge import GROWTH
from rlfa_bench.approximators.tracked_states import FIT, VARIANCE, Q, TrackedStates, TrackedSteps
from rlfa_bench.core import checks
from rlfa_bench.core.abilities import offers
from rlfa_bench.core.arrays import Floats, States
from rlfa_bench.envs.horizon.contract import Episodes, HorizonEnv, Problem
from rlfa_bench.envs.horizon.policies import greedy
from rlfa_bench.native.compiled import compiled

PolicyAndQ = tuple[Floats, Floats]  # each with shape (H, states, actions)
AFTER_LAST_STEP = np.zeros(1)


@compiled(fastmath={"contract", "nnan", "nsz"}, _nrt=False)
def optimistic(table: Floats, values: Floats, beta: float, low: float, high: float) -> None:
    """Fills in Q and V from a regression's fits and their variances φᵀΛ⁻¹φ."""
    values[:] = low
    for a in range(table.shape[1]):
        fit, variance, q = table[FIT, a], table[VARIANCE, a], table[Q, a]
        for s in range(len(values)):
            bonus = beta * np.sqrt(max(variance[s], 0.0))  # (71)
            q[s] = max(low, min(fit[s] + bonus, high))
            values[s] = max(values[s], q[s])


class UCBSettings:
    """What both forms of the algorithm are given.

    Args:
        bonus: the function class of the regression, which gives the variances under the root.
        beta: β, in units of reward. It is H by default, and with 0 play is greedy.
        epsilon: the chance of a uniform action.
        epsilon_exponent: p, which makes that chance ε·k^(−p) in episode k.
    """

    access = "episodic"
    size_label = "episodes K"

    def __init__(
        self,
        bonus: Bonus,
        beta: float | None = None,
        epsilon: float = 0.0,
        epsilon_exponent: float = 0.0,
    ) -> None:
        if not offers(bonus, Bonus):
            raise checks.InputError(f"bonus must be a LinearBonus or a KernelBonus, got {bonus!r}")
        self.bonus = bonus
        self.beta = None if beta is None else checks.number("beta", beta, 0, 1e100)
        self.epsilon = checks.number("epsilon", epsilon, 0, 1)
        self.epsilon_exponent = checks.number("epsilon_exponent", epsilon_exponent, least=0)

    def memory(self, env: HorizonEnv, size: int) -> float:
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

    def beta_and_range(self, units: Units) -> tuple[float, float, float]:
        low, high = units.value_range
        return high - low if self.beta is None else self.beta, low, high


class UCB(UCBSettings):
    """After each episode, for h = H, …, 1: regress r + max_a Q_{h+1}(S′, a) on (S, A) over all
    episodes so far, add β times the bonus, and clip to [0, H]. Then play greedily."""

    batch = 1
    _steps: Sequence[TrackedStates] = ()

    def begin(self, problem: Problem) -> None:
        self._problem, new_ridge = self.bonus.prepare(problem)
        self._units = Units.of(problem)
        self._episode, self._chance = 1, self.epsilon
        self._beta_and_range = self.beta_and_range(self._units)
        self._tracked = TrackedSteps(self._problem, new_ridge)
        self._steps = self._tracked.steps
        if problem.n_states is not None:
            self._read_tables = self._watch(np.arange(problem.n_states))
            self._tables = self._read_tables()

    def learn(self, episodes: Episodes) -> None:
        self._problem.check_episodes(episodes)
        for i in range(episodes.actions.shape[1]):
            actions, rewards = episodes.actions[:, i].tolist(), episodes.rewards[:, i].tolist()
            features, successors = self._tracked.visit(episodes.states[:-1, i])
            values = AFTER_LAST_STEP
            for h in reversed(range(len(actions))):
                step, reward = self._steps[h], rewards[h] - self._units.origin
                step.regress(features[h, actions[h]], reward, successors[h], values)  # (17)
                optimistic(step.table, step.values, *self._beta_and_range)
                values = step.values
        self._episode += episodes.actions.shape[1]
        self._chance = self.epsilon * self._episode**-self.epsilon_exponent
        if self._problem.n_states is not None:
            self._tables = self._read_tables()

    def q(self, h: int, states: States) -> Floats:
        """The optimistic Q_h, with shape (states, actions). Steps count from 0."""
        if not 0 <= h < len(self._steps):
            raise checks.InputError(
                f"there is no step {h}" if self._steps else "call begin before q"
            )
        return self._units.restored(h, self._q(h, self._problem.checked(states)))

    def policy(self, h: int, states: States) -> Floats:
        if self._problem.n_states is not None:
            return self._tables[0][h].take(states, axis=0)
        return greedy(self._q(h, states), self._chance)

    def watch(self, states: States) -> Callable[[], PolicyAndQ]:
        """A cheap way to read the policy and Q at these states, for all steps, again and again."""
        if self._problem.n_states and np.array_equal(states, np.arange(self._problem.n_states)):
            return lambda: self._tables
        return self._watch(self._problem.checked(states))

    def _watch(self, states: States) -> Callable[[], PolicyAndQ]:
        read = self._tracked.watch(states)
        for step in self._steps:
            optimistic(step.table, step.values, *self._beta_and_range)
        steps = np.arange(len(self._steps))[:, None, None]
        return lambda: (greedy(q := read(), self._chance), self._units.restored(steps, q))

    def _q(self, h: int, states: States) -> Floats:
        table = self._steps[h].table_at(self._problem.features(states))
        optimistic(table, np.empty(len(states)), *self._beta_and_range)
        return table[Q].T

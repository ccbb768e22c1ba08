"""The two ways in which an episodic learner plays its rounds: called by us, or in its own loop."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Protocol

import numpy as np

from rlfa_bench.algorithms.contract import (
    Batched,
    CompiledLearner,
    EpisodicLearner,
    HorizonEstimator,
    Watchable,
)
from rlfa_bench.core import checks
from rlfa_bench.core.abilities import MisfitError
from rlfa_bench.core.arrays import Floats
from rlfa_bench.envs.horizon.compiled_simulator import CompiledSimulator, next_rounds, noted
from rlfa_bench.envs.horizon.contract import Problem, States
from rlfa_bench.envs.horizon.simulators import EpisodicSimulator
from rlfa_bench.envs.horizon.tabular import FiniteMDP, PlayingAhead
from rlfa_bench.metrics.checkpoint import NaNError
from rlfa_bench.metrics.horizon import ActionRounds, ChanceRounds, HorizonScene, Rounds, not_nan
from rlfa_bench.sampling.contract import Algorithm
from rlfa_bench.sampling.divergence import is_huge

# Rounds are handed over before their tables hold more numbers than this.
MOST_CHANCES, MOST_ACTIONS = 2**17, 2**20
# The first policy of a piece is evaluated in full, and the later ones only where they differ.
FEWEST_ROUNDS = 32


class Player(Protocol):
    most_rounds: int

    @property
    def learner(self) -> object: ...

    def play(self, n: int, /) -> Sequence[Rounds]:
        """The next n rounds, on each of the scene's models. They are valid until the next call."""

    def policy(self, h: int, states: States, /) -> Floats: ...


class PythonPlayer:
    def __init__(
        self,
        scene: HorizonScene,
        algorithm: Algorithm,
        new: Callable[[], EpisodicLearner],
        watched: bool,
        problem: Problem,
        rng: np.random.Generator,
    ) -> None:
        self.learner = learner = new()
        batched = algorithm.part(Batched)(learner)
        self._batch = 1 if batched is None else checks.count("the learner's batch", batched.batch)
        learner.begin(problem)
        estimator = algorithm.part(HorizonEstimator)(learner)
        q = None if estimator is None else estimator.q

        def asked(states: States) -> Callable[[], tuple[Floats, Floats | None]]:
            policy = partial(scene.read, "policy", learner.policy, states)
            return lambda: (policy(), q and scene.table("q", q, states))

        watchable = algorithm.part(Watchable)(learner)
        watch = asked if watchable is None else watchable.watch
        self._readers = [watch(model.states) for model in scene.models if watched]
        self._policies = policies = [not_nan("policy", read()[0].copy()) for read in self._readers]
        self.most_rounds = max(1, MOST_CHANCES // max(1, sum(policy.size for policy in policies)))
        simulator, env = EpisodicSimulator.of(scene.env, rng), scene.env
        self._episodes = lambda: simulator.play(learner.policy, self._batch)
        if watched and isinstance(env, FiniteMDP):  # the table that was read is the whole policy
            self._episodes = lambda: env.play(policies[0], self._batch, rng)
            if self._batch == 1 and not any(env.tables.noise):
                ahead = PlayingAhead(env.tables, rng)
                self._episodes = lambda: ahead.episode(policies[0])

    def play(self, n: int) -> list[ChanceRounds]:
        learn, policies, pieces = (
            self.learner.learn,
            self._policies,
            [ChanceRounds() for _ in self._readers],
        )
        for _ in range(n):
            learn(self._episodes())
            for at, rounds in enumerate(pieces):
                if rounds.policies and rounds.policies[-1] is policies[at]:
                    rounds.episodes[-1] += self._batch
                else:
                    rounds.policies.append(policies[at])
                    rounds.episodes.append(self._batch)
                policy, estimate = self._readers[at]()
                if policy.tobytes() != policies[at].tobytes():
                    policies[at] = _sound(policy.copy(), rounds.estimates)
                if estimate is not None:
                    rounds.estimates.append(estimate.copy())
        return pieces

    def policy(self, h: int, states: States) -> Floats:
        return self.learner.policy(h, states)


def _sound(policy: Floats, earlier_estimates: list[Floats]) -> Floats:
    try:
        return not_nan("policy", policy)
    except NaNError:
        # The loop looks for growth at each size, and never sees the Q of the rounds between.
        if any(map(is_huge, earlier_estimates)):
            raise OverflowError from None
        raise


class CompiledPlayer:
    def __init__(
        self,
        env: FiniteMDP,
        new: Callable[[], CompiledLearner],
        problem: Problem,
        rng: np.random.Generator,
    ) -> None:
        self.learner, self._n_actions = new(), env.n_actions
        self.learner.begin(problem)
        self.most_rounds = max(FEWEST_ROUNDS, MOST_ACTIONS // (env.horizon * env.n_states))
        self._simulator = CompiledSimulator.of(env.tables, rng, self.most_rounds)

    def play(self, n: int) -> list[ActionRounds]:
        self._simulator = next_rounds(self._simulator, n)
        self.learner.run(self._simulator)
        self._rounds = ActionRounds(*noted(self._simulator), self._n_actions)
        return [self._rounds]

    def policy(self, h: int, states: States) -> Floats:
        """The one that it played last."""
        return self._rounds.chances(self._rounds.actions[-1, h, states])


def table_of(env: object) -> FiniteMDP:
    if not isinstance(env, FiniteMDP):
        raise MisfitError("a compiled learner needs a table, such as env=tabular or a TabularMDP")
    return env

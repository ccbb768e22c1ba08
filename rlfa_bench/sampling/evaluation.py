"""One trajectory of a behaviour policy, from which to learn a target policy's value."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from rlfa_bench.algorithms.table_contract import Evaluator, FeatureEvaluator, ValueLearner
from rlfa_bench.algorithms.table_problem import EvaluationProblem, FeatureProblem
from rlfa_bench.core import checks
from rlfa_bench.core.abilities import MisfitError
from rlfa_bench.core.answers import frozen, read_only
from rlfa_bench.core.array_cache import ArrayCache
from rlfa_bench.core.arrays import Floats
from rlfa_bench.core.checks import InputError
from rlfa_bench.core.contracts import Access
from rlfa_bench.core.streams import Streams
from rlfa_bench.core.transitions import Transitions
from rlfa_bench.envs.additive import AdditiveNoiseEnv
from rlfa_bench.envs.contract import Discounted
from rlfa_bench.envs.finite import FiniteEnv
from rlfa_bench.envs.grid import MOST_GRID_DIMENSIONS, lattice
from rlfa_bench.envs.pieces import pieces_under
from rlfa_bench.envs.tents import tents
from rlfa_bench.envs.walks import STEPS_A_PIECE, Walk
from rlfa_bench.metrics.contract import located, read_metrics
from rlfa_bench.metrics.evaluation import METRICS, ValueCheckpoint, ValueReference
from rlfa_bench.sampling.behaviour import policy_of
from rlfa_bench.sampling.contract import Algorithm, Setup
from rlfa_bench.sampling.discounted import MOST_STEPS
from rlfa_bench.sampling.feeding import in_stream
from rlfa_bench.truth.evaluation import PolicyValues
from rlfa_bench.truth.grid_evaluation import CELLS, grid_values

Function = Callable[[Floats], Floats]
Evaluating = Setup[ValueCheckpoint, ValueReference]

USUAL_TENTS, MOST_TENTS = 5, 1024  # on each axis, and in all
SPREAD = 17  # states on each axis, by which a learner finds the scale of the features


class Evaluation:
    """A policy is `uniform`, or in any form that `policy_of` takes.

    By default each is the environment's own. Failing that the target is uniform, and the behaviour
    is the target. A time limit on episodes is ignored. `features` is a function of the states, or
    on continuous ones a number of tents on each axis.
    """

    serves: Sequence[Access] = ("evaluation",)

    def __init__(
        self,
        sizes: Sequence[int],
        target: object = None,
        behaviour: object = None,
        metrics: object = None,
        features: object = None,
    ) -> None:
        self.sizes = checks.sizes("sampling.sizes", sizes, most=MOST_STEPS)
        self.target = located("the target policy", target)
        self.behaviour = located("the behaviour policy", behaviour)
        self.metrics = read_metrics(metrics, METRICS) or list(METRICS.values())
        self.features = located("the features", features)
        if not (self.features is None or callable(self.features)):
            checks.count("sampling.features, if not a function,", self.features, 2)

    def setup(self, env: object, algorithm: Algorithm) -> Evaluating:
        if isinstance(env, FiniteEnv):
            return self._on_a_table(env, algorithm.maker(Evaluator))
        if isinstance(env, AdditiveNoiseEnv) and env.dim <= MOST_GRID_DIMENSIONS:
            return self._on_a_box(env, algorithm.maker(FeatureEvaluator))
        raise MisfitError(
            "policy evaluation needs a discounted environment with finitely many states, or an "
            f"AdditiveNoiseEnv with dim ≤ {MOST_GRID_DIMENSIONS}"
        )

    def _on_a_table(self, env: FiniteEnv, new_learner: Callable[[], Evaluator]) -> Evaluating:
        states, given = env.tables.states, _first(self.target, env.target, "uniform")
        target = _policy("sampling.target", given, env)(states)
        acting = _first(self.behaviour, env.behaviour, given)
        behaviour = _policy("sampling.behaviour", acting, env)(states)
        ratios, own = _ratios(target, behaviour, states), env.features
        if callable(self.features):
            own = _checked(self.features, states)(states)
        elif self.features is not None:
            raise MisfitError("tents are for continuous states: give sampling.features a function")

        def features() -> Floats:
            return frozen(np.eye(env.n_states) if own is None else own)

        def checkpoints(streams: Streams) -> Iterator[ValueCheckpoint]:
            learner, phi = new_learner(), features()
            starts_there = env.first_weights is not None and own is env.features
            first = np.asarray(env.first_weights) if starts_there else np.zeros(phi.shape[1])
            shape = env.n_states, env.n_actions, env.gamma
            learner.begin_table(
                EvaluationProblem(*shape, features=phi, ratios=ratios, first_weights=frozen(first))
            )
            walk = Walk(env.tables, None, streams.rng("environment"))
            pieces = walk.under(behaviour, self.sizes[-1], streams.rng("behaviour"))
            return self._fed(learner, pieces, env)

        def truths(cache: ArrayCache) -> Iterator[ValueReference]:
            yield ValueReference(PolicyValues(env.tables, env.gamma, target, behaviour, features()))

        return Setup(checkpoints, self.metrics, truths, "steps T", 80.0 * env.n_states**2)

    def _on_a_box(
        self, env: AdditiveNoiseEnv, new_learner: Callable[[], FeatureEvaluator]
    ) -> Evaluating:
        given = _first(self.target, "uniform")
        acting = _first(self.behaviour, given)
        target = _policy("sampling.target", given, env)
        behaviour = _policy("sampling.behaviour", acting, env)
        spread = frozen(lattice([np.linspace(low, high, SPREAD) for low, high in env.region.T]))
        function = _first(self.features, USUAL_TENTS)
        if not callable(function):
            checks.count("the number of tents in all", function**env.dim, most=MOST_TENTS)
            function = partial(tents, env.region, function)
        features = _checked(function, spread)

        def ratios(states: Floats) -> Floats:
            return _ratios(target(states), behaviour(states), states)

        ratios(spread)
        first = frozen(np.zeros(features(spread).shape[1]))
        problem = FeatureProblem(env.n_actions, env.gamma, features, ratios, first, spread)

        def checkpoints(streams: Streams) -> Iterator[ValueCheckpoint]:
            learner, rngs = new_learner(), (streams.rng("behaviour"), streams.rng("environment"))
            learner.begin_features(problem)
            policy = behaviour if callable(acting) else behaviour(spread[:1])[0]
            return self._fed(learner, pieces_under(env, policy, self.sizes[-1], *rngs), env)

        def truths(cache: ArrayCache) -> Iterator[ValueReference]:
            for coarse, fine in pairwise(grid_values(env, target, behaviour, features)):
                yield ValueReference(fine, coarser=ValueReference(coarse))

        rows = 2 * STEPS_A_PIECE + (CELLS[env.dim][-1] + 1) ** env.dim
        return Setup(checkpoints, self.metrics, truths, "steps T", 48.0 * rows * len(first))

    def _fed(
        self, learner: ValueLearner, pieces: Iterable[Transitions], env: Discounted
    ) -> Iterator[ValueCheckpoint]:
        fed = in_stream(learner, lambda to, steps: to.partial_fit(steps), pieces, self.sizes)
        for size, _ in zip(self.sizes, fed, strict=True):
            yield ValueCheckpoint(size, learner, env)


def _first(*choices: object) -> Any:
    return next(choice for choice in choices if choice is not None)


def _policy(name: str, given: object, env: Discounted) -> Function:
    if isinstance(given, str):
        checks.one_of(name, given, ("uniform", "chances or a function such as my_module.my_policy"))
        given = np.full(env.n_actions, 1 / env.n_actions)
    return policy_of(name, given, env)


def _ratios(target: Floats, behaviour: Floats, states: Floats) -> Floats:
    if (missed := (target > 0) & (behaviour == 0)).any():
        row, action = np.argwhere(missed)[0]
        state = ", ".join(f"{x:g}" for x in states[row])
        raise InputError(
            f"the target policy takes action {action} in state {state} and the behaviour "
            "policy never does, so its value cannot be learnt"
        )
    return frozen(target / np.where(behaviour > 0, behaviour, 1))


def _checked(features: Function, sample: Floats) -> Function:
    """They must give as many numbers for each state as they do for those of the sample."""
    width = np.shape(features(read_only(sample)))[1:2]

    def checked(states: Floats) -> Floats:
        phi = checks.finite_array("sampling.features", features(read_only(states)))
        if phi.ndim != 2 or phi.shape != (len(states), *width) or not phi.size:
            raise InputError(
                f"sampling.features must give shape ({len(states)}, d) for so many states, with "
                f"the same d each time; got {phi.shape}"
            )
        return phi

    return checked

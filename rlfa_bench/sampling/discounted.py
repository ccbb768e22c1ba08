"""What the samplings of discounted environments share: sizes, metrics and feeding a learner."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from rlfa_bench.core import checks
from rlfa_bench.core.array_cache import ArrayCache
from rlfa_bench.core.arrays import Floats, Ints
from rlfa_bench.core.checks import InputError
from rlfa_bench.core.contracts import Access, Measurements
from rlfa_bench.core.streams import Streams
from rlfa_bench.core.transitions import Transitions
from rlfa_bench.envs.contract import is_discounted
from rlfa_bench.envs.simulate import follow
from rlfa_bench.metrics.discounted import AGAINST_TRUTH, METRICS, Meter, read_only
from rlfa_bench.metrics.points import side_and_count
from rlfa_bench.truth.discounted import why_no_truth

MOST_STEPS = 2**31 - 1
WARM_UP_STEPS = 4096
STATIONARY_STATES, THINNING, BURN_IN = 2048, 8, 1024

# At each size, the learner and the seconds that it took to get there
Progress = Iterator[tuple[Any, float]]


class DiscountedSampling(ABC):
    size_label = "steps T"
    serves: Sequence[Access] = ("transitions", "stream")
    levels = ("policy_return",)

    def __init__(self, sizes: Sequence[int], metrics: Sequence[str] | None = None) -> None:
        self.sizes = checks.sizes("sampling.sizes", sizes, most=MOST_STEPS)
        if metrics is not None and not (isinstance(metrics, Sequence) and len(metrics)):
            raise InputError(
                f"sampling.metrics must be a list such as [sup_error], got {metrics!r}"
            )
        names = [metrics] if isinstance(metrics, str) else metrics or []
        self._wanted = list(dict.fromkeys(checks.one_of("a metric", n, METRICS) for n in names))

    @abstractmethod
    def learn(
        self, env: Any, new_learner: Callable[[], Any], sizes: Sequence[int], streams: Streams
    ) -> Progress: ...

    def behave(self, n_actions: int, n: int, rng: np.random.Generator) -> Ints:
        """n actions of the behaviour policy, whose stationary law weighs the mean error."""
        return (rng.random(n) * n_actions).astype(np.int64)

    def misfit(self, env: Any, learner: Any) -> str | None:
        if not is_discounted(env):
            return "this sampling needs a discounted environment"
        reason = why_no_truth(env)
        if reason and set(self.metrics(env, learner)) & set(AGAINST_TRUTH):
            return f"errors cannot be measured on this environment, since {reason}"
        ways = ("fit",) if learner.access == "transitions" else ("partial_fit", "update")
        if not hasattr(learner, "q") or not any(hasattr(learner, way) for way in ways):
            return f"a learner with access {learner.access!r} needs the methods {ways[-1]} and q"
        return None

    def metrics(self, env: Any, learner: Any) -> Sequence[str]:
        # A model that is only too large for a grid is a misfit, not a quiet change of metric.
        has_model = hasattr(env, "mean_next") or not why_no_truth(env)
        return self._wanted or [*(AGAINST_TRUTH if has_model else ["policy_return"]), "seconds"]

    def memory(self, env: Any) -> float:
        # Every size's estimate is kept until the truth is known.
        points = side_and_count(env.dim, self.sizes[-1])[1] + STATIONARY_STATES
        measuring = points * env.n_actions * (len(self.sizes) + 3 * env.dim + 4)
        return 8.0 * (self.sizes[-1] * (4 * env.dim + 5) + measuring)

    def measure(
        self, env: Any, new_learner: Callable[[], Any], streams: Streams, cache: ArrayCache
    ) -> Measurements:
        metrics = self.metrics(env, None)
        new_learner = partial(begun, new_learner, env)
        if "seconds" in metrics:  # loading compiled code is not part of learning
            warm_up = min(WARM_UP_STEPS, (self.sizes[-1] + 1) // 2)
            list(self.learn(env, new_learner, [warm_up], streams))
        stationary = partial(self.stationary_states, env, streams)
        meter = Meter(env, metrics, self.sizes[-1], stationary, streams)
        for learner, seconds in self.learn(env, new_learner, self.sizes, streams):
            meter.record(learner, seconds)
        return meter.finish(cache)

    def stationary_states(self, env: Any, streams: Streams) -> Floats:
        """From a run of their own, so that no learner has seen them."""
        n = BURN_IN + STATIONARY_STATES * THINNING
        actions = self.behave(env.n_actions, n, streams.rng("stationary_actions"))
        return follow(env, actions, streams.rng("stationary")).states[BURN_IN::THINNING].copy()


def begun(new_learner: Callable[[], Any], env: Any) -> Any:
    """A new learner, told the shape of the problem if it has `begin(dim, n_actions)`."""
    learner = new_learner()
    if hasattr(learner, "begin"):
        learner.begin(env.dim, env.n_actions)
    return learner


def learn_from(data: Transitions, new_learner: Callable[[], Any], sizes: Sequence[int]) -> Progress:
    """A stream learner is fed once; any other is fitted afresh to the first T steps."""
    data = Transitions(*[*map(read_only, data.columns), data.n_actions])
    learner, done, seconds = None, 0, 0.0
    for size in sizes:
        if learner is None or learner.access != "stream":
            learner, done, seconds = new_learner(), 0, 0.0
        steps, began = data[done:size], time.perf_counter()
        feed(learner, steps)
        done, seconds = size, seconds + time.perf_counter() - began
        yield learner, seconds


def feed(learner: Any, steps: Transitions) -> None:
    if learner.access != "stream":
        learner.fit(steps)
    elif hasattr(learner, "partial_fit"):
        learner.partial_fit(steps)
    else:
        feed_singly(learner, steps)


def feed_singly(learner: Any, steps: Transitions) -> None:
    states, actions, rewards, next_states, ended = steps.columns
    rows = states, actions.tolist(), rewards.tolist(), next_states, ended.tolist()
    for step in zip(*rows, strict=True):
        learner.update(*step)

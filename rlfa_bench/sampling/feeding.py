"""Handing steps of a discounted problem to a learner, in the way that its access asks for."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, cast

from rlfa_bench.algorithms.contract import (
    BatchLearner,
    Begins,
    Estimator,
    OnTables,
    PiecewiseLearner,
    StreamLearner,
)
from rlfa_bench.algorithms.table_problem import TableProblem
from rlfa_bench.core.abilities import MisfitError, offers
from rlfa_bench.core.answers import read_only
from rlfa_bench.core.transitions import Transitions, joined
from rlfa_bench.envs.contract import Discounted
from rlfa_bench.envs.finite import FiniteEnv
from rlfa_bench.sampling.contract import Algorithm

# At each size, the learner and the seconds that it took to get there
Progress = Iterator[tuple[Estimator, float]]


@dataclass(frozen=True)
class Feeder[Able: Estimator]:
    new: Callable[[], Able]
    feed: Callable[[Able, Transitions], object]
    goes_on: bool  # from one size to the next; if not, a new one is fitted to all the steps

    def learn_from(self, pieces: Iterable[Transitions], sizes: Sequence[int]) -> Progress:
        """The pieces hold as many steps as the last size."""
        if self.goes_on:
            yield from in_stream(self.new(), self.feed, pieces, sizes)
            return
        data = _protected(joined(pieces, sizes[-1]))
        for size in sizes:
            yield from in_stream(self.new(), self.feed, [data[:size]], [size])


def in_stream[Fed](
    learner: Fed,
    feed: Callable[[Fed, Transitions], object],
    pieces: Iterable[Transitions],
    sizes: Sequence[int],
) -> Iterator[tuple[Fed, float]]:
    """One learner at each size in turn, and the seconds that feeding it has taken."""
    done, seconds, reached = 0, 0.0, 0
    for piece in map(_protected, pieces):
        first, last = done, done + len(piece)
        while done < last:
            stop = min(sizes[reached], last)
            steps = piece if stop - done == len(piece) else piece[done - first : stop - first]
            began = time.perf_counter()
            feed(learner, steps)
            done, seconds = stop, seconds + time.perf_counter() - began
            if done == sizes[reached]:
                reached += 1
                yield learner, seconds


def _protected(data: Transitions) -> Transitions:
    if not any(column.flags.writeable for column in data.columns):
        return data
    columns: list[Any] = [*map(read_only, data.columns), data.n_actions]
    return Transitions(*columns)


def feeder(algorithm: Algorithm, env: Discounted, steps_a_round: int = 1) -> Feeder[Any]:
    def new[Able: Estimator](protocol: type[Able]) -> Callable[[], Able]:
        return begun(algorithm, protocol, env, steps_a_round)

    if algorithm.access == "transitions":
        return Feeder(new(BatchLearner), lambda to, steps: to.fit(steps), False)
    if offers(algorithm.sample, PiecewiseLearner):
        return Feeder(new(PiecewiseLearner), lambda to, steps: to.partial_fit(steps), True)
    return Feeder(new(StreamLearner), feed_singly, True)


def begun[Able: Estimator](
    algorithm: Algorithm, protocol: type[Able], env: Discounted, steps_a_round: int = 1
) -> Callable[[], Able]:
    """Makes learners, each told the shape of the problem if it has `begin` or `begin_table`."""
    make, as_beginner = algorithm.maker(protocol), algorithm.part(Begins)
    problem = None
    if offers(algorithm.sample, OnTables):
        n_states = as_table(env, "a tabular learner").n_states
        problem = TableProblem(n_states, env.n_actions, env.gamma, steps_a_round)

    def new() -> Able:
        learner = make()
        if (beginner := as_beginner(learner)) is not None:
            beginner.begin(env.dim, env.n_actions)
        if problem:
            cast(OnTables, learner).begin_table(problem)
        return learner

    return new


def as_table(env: object, who: str) -> FiniteEnv:
    if not isinstance(env, FiniteEnv):
        raise MisfitError(f"{who} needs a discounted environment with finitely many states")
    return env


def feed_singly(learner: StreamLearner, steps: Transitions) -> None:
    states, actions, rewards, next_states, ended = steps.columns
    rows = states, actions.tolist(), rewards.tolist(), next_states, ended.tolist()
    for step in zip(*rows, strict=True):
        learner.update(*step)

"""Q-learning, TD and exact planning. Our side is a whole measured run, its ground truth included.

RLBERRY_PYTHON is as in bench_horizon.py.
"""

from functools import cache, partial
from pathlib import Path
from typing import Any

import numba
import numpy as np

import rlfa_bench as rb
from benchmarks import classic_peers as peers
from benchmarks.bench_commands import UNTRACKED, command, python
from benchmarks.case import Case, Contest, Work
from benchmarks.rlberry_client import SKIPPED, started
from rlfa_bench.algorithms.exact_gradient import NaturalSoftmaxGradient, SoftmaxGradient
from rlfa_bench.algorithms.lstd import LSTD
from rlfa_bench.algorithms.plug_in import PlugIn
from rlfa_bench.algorithms.q_learning import QLearning
from rlfa_bench.algorithms.td import TD
from rlfa_bench.algorithms.tdc import TDC
from rlfa_bench.algorithms.value_iteration import ValueIteration
from rlfa_bench.envs.classic import FeatureChain, RandomTable
from rlfa_bench.envs.control import Control
from rlfa_bench.sampling.epsilon_greedy import EpsilonGreedy
from rlfa_bench.sampling.evaluation import Evaluation
from rlfa_bench.sampling.iterations import Iterations
from rlfa_bench.sampling.loop import measure
from rlfa_bench.sampling.synchronous import Synchronous
from rlfa_bench.sampling.trajectory import Trajectory

LOOP, SUP, RNG = "a numba loop", ["sup_error"], np.random.default_rng(0)
SCRIPT = """
from benchmarks.classic_peers import np, q_learning, table_of
from rlfa_bench.envs.classic import RandomTable
q_learning(*table_of(RandomTable()), 0.8, 0.2, {}, np.random.default_rng(0))
"""
WITHIN_TWICE = partial(Case, target=0.5, grows=False)


@numba.njit(forceinline=True)
def users_update(memory, s, a, reward, s_next, terminated):
    q, visits, gamma = memory
    visits[s, a] += 1
    target = reward + (not terminated) * gamma * peers.best(q, s_next)
    q[s, a] += (target - q[s, a]) / (1 + (1 - gamma) * visits[s, a])


@numba.njit
def users_loop(memory, s, a, reward, s_next, terminated):
    for t in range(len(s)):
        users_update(memory, int(s[t]), a[t], reward[t], int(s_next[t]), terminated[t])


class UsersQ:
    """As docs/tables.md has it, with the peer's step size."""

    access = "stream"

    def begin_table(self, problem):
        self.problem = problem
        self.state = *np.zeros((2, problem.n_states, problem.n_actions)), problem.gamma

    def partial_fit(self, data):
        users_loop(self.state, *self.problem.columns(data))

    def compiled_update(self):
        return users_update, self.state, self.state[0]

    def q(self, states):
        return self.state[0][self.problem.numbers(states)]


class Still:
    """It does nothing, so all the time is ours."""

    access, row = "stream", np.array([[0.0, 1.0]])

    def update(self, *step):
        pass

    def q(self, states):
        return self.row


def compiled_loop(loop: Any, before: tuple[Any, ...], n: int, *after: Any) -> Work:
    """Run once at the least size, so that compiling is never timed."""
    loop(*before, 1, *after)
    return partial(loop, *before, n, *after)


@cache
def table(n_states: int) -> RandomTable:
    return RandomTable(n_states=n_states)


def on_a_walk(learner: Any, epsilon: float, n_states: int, steps: int) -> Contest:
    env, kind = table(n_states), Trajectory if epsilon == 1 else EpsilonGreedy
    loop = compiled_loop(peers.q_learning, (*peers.table_of(env), env.gamma, epsilon), steps, RNG)
    return Contest(partial(measure, kind([steps], metrics=SUP), env, learner), {LOOP: loop}, None)


def in_rounds(learner: Any, loop: Any, n_states: int, draws: int) -> Contest:
    env, rounds = table(n_states), draws // (3 * n_states)
    theirs = compiled_loop(loop, (*peers.table_of(env), env.gamma), rounds, RNG)
    return Contest(partial(measure, Synchronous([rounds], SUP), env, learner), {LOOP: theirs}, None)


def evaluating(learner: Any, loop: Any, n_states: int, n_features: int, steps: int) -> Contest:
    env = FeatureChain(n_states=n_states, n_features=n_features)
    theirs = compiled_loop(
        loop, (env.features, env.tables.rewards[0, :, 0].copy(), env.gamma), steps, RNG
    )
    sampling = Evaluation([steps], metrics="fixed_point_error")
    return Contest(partial(measure, sampling, env, learner), {LOOP: theirs}, None)


def planning(planner: Any, loop: Any, n_states: int, iterations: int) -> Contest:
    def mean_q(checkpoint, truth):
        return checkpoint.q(checkpoint.points).mean()

    env, sampling = table(n_states), Iterations([iterations], [*SUP, mean_q])
    successors, cdf, rewards = peers.table_of(env)
    theirs = compiled_loop(
        loop, (successors, np.diff(cdf, prepend=0), rewards, env.gamma), iterations
    )
    return Contest(
        lambda: measure(sampling, env, planner).values["mean_q"][0],
        {LOOP: lambda: theirs().mean()},
    )


def through_run(steps: int) -> Work:
    return partial(
        rb.run,
        env="random_table",
        algo="q_learning",
        sampling="epsilon_greedy",
        sizes=[steps],
        metrics=SUP,
        seeds=1,
        n_jobs=1,
        fresh=True,
    )


def beside_a_loop(steps: int) -> Contest:
    return Contest(through_run(steps), on_a_walk(QLearning, 0.2, 10, steps).peers, None)


def beside_a_script(steps: int) -> Contest:
    """Both start Python. We also write a report."""
    settings = "algo=q_learning", "sampling=epsilon_greedy", "sampling.metrics=[sup_error]"
    ours = command(*settings, f"sampling.sizes=[{steps}]", "seeds=1", "n_jobs=1", UNTRACKED)
    script = partial(python, "-c", SCRIPT.format(steps), cwd=Path(__file__).parents[1])
    on_a_walk(QLearning, 0.2, 10, 1)  # puts the loop in numba's cache
    return Contest(ours, {LOOP: script}, None)


def beside_rlberry(steps: int) -> Contest:
    env = table(10)
    ours = on_a_walk(QLearning, 0.2, 10, steps).ours
    laws = env.tables.transitions.toarray().reshape(10, 3, 10)
    mdp = {"transitions": laws, "rewards": env.tables.rewards[0], "gamma": env.gamma}
    return Contest(ours, started("rlberry_q_peer.py", mdp, steps), None)


def overhead(make: Any, steps: int) -> Contest:
    def nothing(checkpoint, truth):
        return 0

    return Contest(partial(measure, EpsilonGreedy([steps], metrics=nothing), make(), Still))


def gradient(natural: bool, *arguments: Any) -> np.ndarray:
    return peers.softmax_gradient(*arguments, natural)


# By name: the contest for a number of states and a size, and the sizes at 10 and at 1,000 states
LEARNERS: dict[str, tuple[Any, int, int]] = {
    "q_learning, trajectory": (partial(on_a_walk, QLearning, 1.0), 2**22, 2**22),
    "q_learning, ε-greedy": (partial(on_a_walk, QLearning, 0.2), 2**22, 2**22),
    "q_learning, synchronous": (
        partial(in_rounds, QLearning, peers.synchronous_q_learning),
        2**24,
        2**24,
    ),
    "plug_in": (partial(in_rounds, PlugIn, peers.plug_in), 2**24, 2**24),
    "value_iteration": (partial(planning, ValueIteration, peers.value_iteration), 2**19, 2**13),
    "softmax_gradient": (partial(planning, SoftmaxGradient, partial(gradient, False)), 2**14, 4),
    "natural_softmax_gradient": (
        partial(planning, NaturalSoftmaxGradient, partial(gradient, True)),
        2**14,
        0,  # its time is that of the plain gradient's solves
    ),
}

CASES = [
    *(
        WITHIN_TWICE(f"{name}, {n:,} states", partial(contest, n), size)
        for name, (contest, *sizes) in LEARNERS.items()
        for n, size in zip((10, 1000), sizes, strict=True)
        if size
    ),
    *(
        WITHIN_TWICE(f"{name}, {n:,} states, d={d}", partial(evaluating, kind, loop, n, d), 2**22)
        for name, kind, loop in [
            ("td", TD, peers.td),
            ("lstd", LSTD, peers.lstd),
            ("tdc", TDC, peers.tdc),
        ]
        for n, d in [(16, 4), (1000, 16)]
    ),
    WITHIN_TWICE("a user's numba learner, trajectory", partial(on_a_walk, UsersQ, 1.0, 10), 2**22),
    WITHIN_TWICE("a user's numba learner, ε-greedy", partial(on_a_walk, UsersQ, 0.2, 10), 2**22),
    WITHIN_TWICE("q_learning, ε-greedy, rb.run", beside_a_loop, 2**25, most_gigabytes=0.5),
    WITHIN_TWICE("q_learning, ε-greedy, command", beside_a_script, 2**27),
    Case(f"q_learning beside rlberry{SKIPPED}", beside_rlberry, 2**18, 200, grows=False),
    Case(
        "a plain learner, ε-greedy on control",
        partial(overhead, partial(Control, n_actions=2)),
        10**5,
        grows=False,
    ),
    Case(
        "a plain learner, ε-greedy on a table",
        partial(overhead, partial(RandomTable, n_actions=2)),
        10**5,
        grows=False,
    ),
]

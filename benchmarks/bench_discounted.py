"""Ground truth, simulation and metrics of discounted problems."""

from collections.abc import Callable
from functools import partial
from types import SimpleNamespace
from typing import Any

import numpy as np

from benchmarks import discounted_peers as peers
from benchmarks.case import Case, Contest
from rlfa_bench.algorithms.knn_online import OnlineKNN
from rlfa_bench.core.arrays import Floats
from rlfa_bench.core.streams import Streams
from rlfa_bench.envs.cone import Cone
from rlfa_bench.envs.control import Control
from rlfa_bench.envs.finite import FiniteEnv
from rlfa_bench.envs.from_gymnasium import from_gymnasium
from rlfa_bench.envs.grid import Grid
from rlfa_bench.envs.manufactured import Manufactured
from rlfa_bench.envs.replacement import Replacement
from rlfa_bench.envs.simulate import follow
from rlfa_bench.envs.unbounded import Unbounded
from rlfa_bench.metrics.policies import loss_on_model
from rlfa_bench.sampling.contract import Algorithm
from rlfa_bench.sampling.epsilon_greedy import EpsilonGreedy
from rlfa_bench.sampling.generative import Generative
from rlfa_bench.sampling.trajectory import Trajectory
from rlfa_bench.truth.discounted import backed_up, solve

# Transitions (S, A, S), rewards (S, A), and which outcomes terminate
Arrays = tuple[Floats, Floats, Any]


def grid_truth(make: Callable[[], Any], cells: int) -> Contest:
    """Our time includes building the grid."""
    env = make()
    solvers = peers.solvers(*peers.matrix_of(Grid(env, cells)), env.gamma)
    return Contest(lambda: solve(Grid(env, cells), env.gamma).values, solvers)


def line_truth(make: Callable[[], Any], cells: int) -> Contest:
    """On a line, finding the chances is most of the work, so both sides are timed doing it."""
    env = make()
    return Contest(
        lambda: solve(Grid(env, cells), env.gamma).values,
        {"QuantEcon modified policy iteration": partial(peers.line_values, env, cells)},
        atol=1e-3,  # theirs does not interpolate between means
    )


def finest_grid(nodes: int) -> Contest:
    """No library holds this matrix: at a million nodes it has 2e12 entries."""
    return Contest(lambda: solve(Grid(Control(2), round(nodes**0.5)), 0.9).values)


def random_chain(successors: int, n_actions: int, n: int) -> Arrays:
    rng, laws = np.random.default_rng(0), np.zeros((n, n_actions, n))
    chances = rng.dirichlet(np.ones(successors), (n, n_actions))
    targets = rng.random(laws.shape).argsort(axis=2)[..., :successors]
    np.put_along_axis(laws, targets, chances, axis=2)
    return laws, rng.random((n, n_actions)), False


def corridor(episodic: bool, n: int) -> Arrays:
    """A walk that its two actions tilt a little, and so mixes slowly. An episode ends far right."""
    states, laws = np.arange(n), np.zeros((n, 2, n))
    for action, right in enumerate((0.45, 0.55)):
        laws[states, action, np.minimum(states + 1, n - 1)] += right
        laws[states, action, np.maximum(states - 1, 0)] += 1 - right
    rewards = np.sin(20 * states / n)[:, None] - [0, 0.05]
    return laws, rewards, np.broadcast_to(episodic & (states == n - 1), laws.shape)


def lake(n: int) -> Arrays:
    from gymnasium.envs.toy_text.frozen_lake import FrozenLakeEnv, generate_random_map

    table = FrozenLakeEnv(desc=generate_random_map(round(n**0.5), 0.95, seed=0)).P
    laws, rewards = np.zeros((len(table), 4, len(table))), np.zeros((len(table), 4))
    ends = np.zeros(laws.shape, bool)
    for pair in np.ndindex(rewards.shape):
        for chance, successor, reward, ended in table[pair[0]][pair[1]]:
            laws[*pair, successor] += chance
            rewards[pair] += chance * reward
            ends[*pair, successor] = ended
    return laws, rewards, ends


def finite_truth(make: Callable[[int], Arrays], gamma: float, n: int) -> Contest:
    laws, rewards, ends = make(n)
    env = FiniteEnv(laws, rewards, gamma, ends)
    solvers = peers.solvers(rewards, laws * ~np.asarray(ends), gamma)
    return Contest(lambda: solve(env.model(), gamma).values, solvers)


def sparse_truth(n: int) -> Contest:
    """From sparse matrices with forbidden actions to V*, reading and checking included."""
    from quantecon.markov import DiscreteDP

    rng, pairs = np.random.default_rng(0), np.arange(4 * n)
    places = pairs.repeat(5), rng.integers(n, size=20 * n)
    chances = rng.dirichlet(np.ones(5), len(pairs)).ravel()
    laws = peers.sparse.csr_matrix((chances, places), (len(pairs), n))
    rewards = np.where(rng.random((n, 4)) < [0, 0.2, 0.2, 0.2], -np.inf, rng.random((n, 4)))

    def theirs() -> Floats:
        program = DiscreteDP(rewards.ravel(), laws, 0.99, *np.divmod(pairs, 4))
        return program.solve("mpi", epsilon=1e-8, k=5).v

    return Contest(
        lambda: solve(FiniteEnv(laws, rewards, 0.99).model(), 0.99).values,
        {"QuantEcon modified policy iteration, k = 5": theirs},
    )


def policy_loss(cells: int) -> Contest:
    grid = Grid(Control(2), cells)
    values = solve(grid, 0.9).values
    program = peers.program_of(*peers.matrix_of(grid), 0.9)
    scores = np.cos(9 * grid.states)

    def ours() -> float:
        loss = loss_on_model(grid, grid.states, 0.9, lambda states: scores.argmax(axis=1))
        return loss(SimpleNamespace(q=partial(backed_up, grid, 0.9, values)))

    def theirs() -> float:
        return grid.initial @ (values - program.evaluate_policy(scores.argmax(axis=1)))

    return Contest(ours, {"QuantEcon evaluate_policy": theirs})


def trajectory(
    make: Callable[[], Any], peer: str, loop: Callable[..., Floats], behaviour: str, n: int
) -> Contest:
    """Both draw their own noise, so only their mean rewards can agree."""
    env, sampling = make(), Trajectory([n], behaviour)
    odds = np.geomspace(9, 1, env.n_actions)
    law = None if behaviour == "uniform" else odds / odds.sum()

    def theirs() -> float:
        return loop(env, np.random.default_rng(0).choice(env.n_actions, n, p=law)).mean()

    return Contest(
        lambda: sampling.draw(env, n, Streams()).rewards.mean(), {peer: theirs}, 50 / n**0.5
    )


def formula(loop: Callable[..., Floats]) -> Callable[..., Floats]:
    return lambda env, actions: loop(env.dim, actions, np.linspace(-1, 1, env.n_actions))


def finite_trajectory(n: int) -> Contest:
    from quantecon import MarkovChain

    laws, rewards, _ = random_chain(10, 5, 200)
    env, actions = FiniteEnv(laws, rewards, 0.9), np.random.default_rng(0).integers(5, size=n)
    # Under a fixed policy the pairs (s, a) are a Markov chain.
    chain = MarkovChain(peers.sparse.csr_matrix(np.repeat(laws.reshape(-1, 200), 5, axis=1) / 5))
    return Contest(
        lambda: follow(env, actions, np.random.default_rng(0)).rewards.mean(),
        {"QuantEcon MarkovChain": lambda: rewards.ravel()[chain.simulate(n, 0)].mean()},
        5 / n**0.5,
    )


def generative(dim: int, n: int) -> Contest:
    return Contest(
        lambda: Generative([n]).draw(Control(dim), n, Streams()).rewards.mean(),
        {"NumPy": lambda: peers.control_draws(dim, n).mean()},
        5 / n**0.5,
    )


def epsilon_greedy(n: int) -> Contest:
    run = EpsilonGreedy([n]).runner(Control(), Algorithm(partial(OnlineKNN, 0.9)))
    return Contest(
        lambda: list(run([n], Streams())),
        {"NumPy scan": partial(peers.epsilon_greedy_loop, n)},
        None,
    )


# By name: the problem and the cells on each axis
GRIDS: dict[str, tuple[Callable[[], Any], int]] = {
    "control d=3, 12³ cells": (partial(Control, 3), 12),
    "control d=2, γ=0.999, 64² cells": (partial(Control, 2, 0.999), 64),
    "control d=2, slowly mixing, 32² cells": (partial(Control, 2, 0.999, state_noise=0.02), 32),
    "control d=2, 20 actions, 32² cells": (partial(Control, 2, n_actions=20), 32),
    "unbounded d=2, 64² cells": (Unbounded, 64),
    "a user's, 32² cells": (partial(peers.UsersEnv, 0.3), 32),
    "a user's random walk, 32² cells": (partial(peers.UsersEnv, 0.0), 32),
}
# By name: the arrays for n states, γ, and n
TABLES: dict[str, tuple[Callable[[int], Arrays], float, int]] = {
    "dense, 5 actions": (lambda n: random_chain(n, 5, n), 0.9, 1000),
    "sparse, 20 actions, γ=0.999": (partial(random_chain, 5, 20), 0.999, 2000),
    "slowly mixing, γ=0.999": (partial(corridor, False), 0.999, 2000),
    "slowly mixing and episodic, γ=0.999": (partial(corridor, True), 0.999, 2000),
    "FrozenLake, γ=0.99": (lake, 0.99, 1600),
}
# By name: the problem, the peer's name, its rewards for given actions, and the steps
PATHS: dict[str, tuple[Callable[[], Any], str, Callable[..., Floats], int]] = {
    "control d=1": (Control, "Python loop", formula(peers.control_loop), 2**20),
    "control d=1, short": (Control, "Python loop", formula(peers.control_loop), 2**12),
    "control d=8, 20 actions": (
        partial(Control, 8, n_actions=20),
        *("Python loop", formula(peers.control_loop), 2**17),
    ),
    "manufactured d=4, 5 actions": (
        partial(Manufactured, 4, n_actions=5),
        *("Python loop", formula(peers.manufactured_loop), 2**18),
    ),
    "unbounded d=2": (Unbounded, "Python loop", formula(peers.unbounded_loop), 2**20),
    "replacement": (Replacement, "NumPy", formula(peers.replacement_loop), 2**20),
    "cone d=2": (partial(Cone, 2), "NumPy", formula(peers.cone_draws), 2**20),
    "a user's": (partial(peers.UsersEnv, 0.3), "NumPy loop", peers.users_loop, 2**17),
    "a user's random walk": (partial(peers.UsersEnv, 0.0), "NumPy loop", peers.users_loop, 2**17),
    **{
        id: (
            partial(from_gymnasium, id, 0.9),
            *("Gymnasium", lambda env, actions, id=id: peers.gymnasium_loop(id, actions), 2**16),
        )
        for id in ("FrozenLake-v1", "CartPole-v1")
    },
}

CASES = [
    Case("truth: control d=2, 64² cells", partial(grid_truth, partial(Control, 2)), 64, 20, False),
    *(
        Case(f"truth: {name}", partial(grid_truth, make), cells, grows=False)
        for name, (make, cells) in GRIDS.items()
    ),
    Case("truth: control d=1", partial(line_truth, Control), 1024),
    Case("truth: replacement", partial(line_truth, Replacement), 1024),
    Case("truth: control d=2, 1024² cells", finest_grid, 1024**2),
    *(
        Case(f"truth: table, {name}", partial(finite_truth, make, gamma), n)
        for name, (make, gamma, n) in TABLES.items()
    ),
    Case("truth: table, sparse with forbidden actions", sparse_truth, 200_000),
    # Under a millisecond, like the short trajectory, but every task calls it at every size.
    Case("policy loss: control d=2, 32² cells", policy_loss, 32, grows=False),
    *(
        Case(f"trajectory: {name}", partial(trajectory, make, peer, loop, "uniform"), n)
        for name, (make, peer, loop, n) in PATHS.items()
    ),
    Case(
        "trajectory: control d=1, skewed",
        partial(trajectory, *PATHS["control d=1"][:3], "skewed"),
        2**20,
    ),
    Case("trajectory: table", finite_trajectory, 2**20),
    *(Case(f"generative: control d={dim}", partial(generative, dim), 2**20) for dim in (1, 4)),
    Case("ε-greedy: control d=1", epsilon_greedy, 2**16),
]

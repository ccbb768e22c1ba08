"""Spectra, closure, mismatch and the fitted reward algorithm."""

from functools import partial

import numpy as np

from benchmarks import theory_peers as peers
from benchmarks.case import Case, Contest
from rlfa_bench import theory
from rlfa_bench.algorithms.fitted_reward import FittedReward, RewardFamily
from rlfa_bench.approximators.barron_ball import BarronBall
from rlfa_bench.approximators.kernel_ball import KernelBall
from rlfa_bench.approximators.kernel_ridge import Expansion
from rlfa_bench.approximators.kernels import Gaussian, Laplacian
from rlfa_bench.envs.horizon.on_spheres import uniform_on_sphere
from rlfa_bench.envs.horizon.sphere_walk import SphereWalk
from rlfa_bench.envs.horizon.tabular import TabularMDP
from rlfa_bench.envs.tables import tabulate
from rlfa_bench.theory.planning import plan_on_model, plan_on_sphere

KERNEL = Laplacian()


def rng(seed=0):
    return np.random.default_rng(seed)


def sphere(n, seed=0, dim=4):
    return uniform_on_sphere(n, dim, rng(seed))


def mdp(n_states, n_actions=4, horizon=10):
    """With its features as rows, too."""
    moves = rng().dirichlet(np.full(n_states, 2 / n_states), (horizon, n_states, n_actions))
    points, shape = sphere(n_states * n_actions), (n_states, n_actions)
    env = TabularMDP(moves, rng().random((horizon, *shape)), features=points.reshape(*shape, -1))
    return env, points


def sphere_spectrum(dim, n):
    return Contest(
        lambda: theory.sphere_spectrum(KERNEL, dim, n).tail(n),
        {"SciPy quadrature": lambda: peers.sphere_tail(dim, n)},
        1e-8,
    )


def sphere_complexity(n):
    return Contest(
        lambda: theory.sphere_complexity(KERNEL, 3, n**-0.5).high,
        {"SciPy quadrature": lambda: peers.sphere_complexity(3, n**-0.5)},
        1e-4,
    )


def sample_spectrum(kernel, theirs, n):
    points = sphere(n, dim=3)
    return Contest(
        lambda: theory.sample_spectrum(kernel, points).tail(10),
        {"SciPy eigvalsh": lambda: peers.sample_tail(theirs, points, 10)},
        1e-9,
    )


def on_design(name, n):
    design, points = sphere(n), sphere(4 * n, 1)
    return Contest(
        lambda: getattr(theory, name)(KERNEL, design, points),
        {"SciPy Cholesky": lambda: getattr(peers, name)(design, points)},
    )


def greedy_design(n):
    candidates = sphere(8 * n)
    return Contest(
        lambda: theory.greedy_design(KERNEL, candidates, n),
        {"NumPy Newton basis": lambda: peers.greedy_design(candidates, n)},
        0,
    )


def one_response(solvers, epsilon, n, kernel=KERNEL):
    points, (rho, nu) = sphere(n), rng().dirichlet(np.full(n, 0.3), 2)

    def solved(solver):
        return solver(peers.root_of(peers.laplacian(points, points)), rho, nu, epsilon)

    return Contest(
        lambda: theory.response_to(kernel, points, rho, nu, epsilon),
        {name: partial(solved, solver) for name, solver in solvers.items()},
        1e-4,
    )


GENERAL = {
    "SciPy SLSQP": peers.response_by_slsqp,
    "CVXPY with Clarabel": partial(peers.response_by_cvxpy, solver="CLARABEL"),
    "CVXPY with SCS": partial(peers.response_by_cvxpy, solver="SCS"),
}
SPECTRAL = {
    "NumPy eigh": lambda root, rho, *rest: peers.responses_by_spectrum(root, rho[None], *rest)
}


def enumerated(name, n_states):
    """Few enough policies for a peer to try them all."""
    env, points = mdp(n_states, 2, 3)
    nu, root = np.full(len(points), 1 / len(points)), peers.root_of(KERNEL(points, points))
    ours, theirs, atol = {
        "response": (
            lambda: theory.perturbation_response(env, KERNEL, 0.2).low,
            lambda laws: peers.responses_by_spectrum(root, laws, nu, 0.2).max(),
            1e-4,
        ),
        "complexity": (
            lambda: theory.perturbational_complexity(env, KERNEL, 0.2).response.low,
            lambda laws: peers.complexity(root, laws, 0.2),
            0.02,
        ),
    }[name]
    moves = env.tables.transitions
    return Contest(
        ours, {"enumeration": lambda: theirs(peers.every_law(moves, env.model().initial))}, atol
    )


def bracketed(function, arguments, n_states):
    env, _ = mdp(n_states, horizon=5)
    return Contest(lambda: function(env, *arguments))


def occupancy(n_states):
    env, _ = mdp(n_states)
    policy = rng().dirichlet(np.ones(4), (10, n_states))
    theirs = partial(peers.occupancy, env.tables.transitions, env.model().initial, policy)
    return Contest(lambda: theory.occupancy(env, policy), {"NumPy": theirs}, 1e-12)


def pi_norm(n_states):
    env, _ = mdp(n_states)
    function = rng().standard_normal((n_states, 4))
    theirs = partial(peers.pi_norm, env.tables.transitions, env.model().initial, function)
    return Contest(lambda: theory.pi_norm(env, function), {"NumPy": theirs}, 1e-12)


def greedy_loss(n_states):
    env, _ = mdp(n_states)
    tables, estimate = env.tables, rng(1).random((10, n_states, 4))
    theirs = partial(
        peers.greedy_loss, tables.transitions, tables.rewards, env.model().initial, estimate
    )
    return Contest(lambda: [*vars(theory.greedy_loss(env, estimate)).values()], {"NumPy": theirs})


def closure(n_states):
    env, points = mdp(n_states, horizon=5)
    moves, rewards = env.tables.transitions, env.tables.rewards
    return Contest(
        lambda: theory.bellman_closure(env, KERNEL, 1, 32).optimal.residual,
        {
            "eigh and brentq": lambda: peers.closure(
                peers.laplacian(points, points), moves, rewards, 1, 32
            )
        },
    )


def noisy(n):
    inputs = sphere(n)
    return inputs, np.abs(inputs[:, 0]) / 2 + rng(1).standard_normal(n)


def kernel_fit(n):
    inputs, targets = noisy(n)
    return Contest(
        lambda: np.sort(KernelBall(KERNEL).on(inputs).fit(targets).coefficients),
        {
            "eigh and brentq": lambda: np.sort(peers.ball_fit_by_spectrum(inputs, targets)),
            "SciPy cg": lambda: np.sort(peers.ball_fit_by_gradients(inputs, targets)),
        },
        1e-6,
    )


def network_fit(n):
    inputs, targets = noisy(n)
    return Contest(
        lambda: np.mean((BarronBall().on(inputs, rng()).fit(targets)(inputs) - targets) ** 2),
        {"NumPy with L-BFGS": lambda: peers.network_loss_in_ball(inputs, targets, 64, 200)},
        0.02,
    )


def maximiser(dim):
    hints = sphere(300, dim=dim)
    reward = Expansion(Gaussian(), hints, rng().standard_normal(300))
    return Contest(
        lambda: plan_on_sphere(reward, hints, rng()).value,
        {"SciPy L-BFGS": lambda: peers.top_on_sphere(reward, hints, 4)},
        1e-4,
    )


def fitted_reward(n):
    env = SphereWalk(KERNEL, turns=8)
    moves, states = tabulate(env.model()).transitions, rng().integers(env.n_states, size=(4, n))
    samples = [
        (env.points[at], env.model().moves(h).rewards[at, 0] + rng(h).standard_normal(n))
        for h, at in enumerate(states)
    ]

    def theirs():
        rewards = []
        for inputs, targets in samples:
            centres, labels, counts = np.unique(
                inputs, axis=0, return_inverse=True, return_counts=True
            )
            roots = np.sqrt(counts)
            values, vectors = np.linalg.eigh(
                peers.laplacian(centres, centres) * np.outer(roots, roots)
            )
            inside = np.bincount(labels, targets) / roots @ vectors
            weights = roots * (vectors @ (inside / (values + peers.shrinkage(values, inside, 1))))
            rewards.append(np.tile(peers.laplacian(env.points, centres) @ weights, (2, 1)).T)
        return env.model().initial @ peers.optimal_q(moves, np.array(rewards))[0].max(axis=1)

    family = RewardFamily(KERNEL, partial(plan_on_model, env))
    return Contest(lambda: FittedReward().fit(family, samples).plan.value, {"NumPy eigh": theirs})


def walk(n):
    env = SphereWalk(KERNEL, turns=32)
    states, actions = env.draw_states(n, rng()), rng().integers(2, size=n)
    points, unused = env.points[states], rng()
    return Contest(
        lambda: env.points.take(env.step(0, states, actions, unused)[1], axis=0),
        {"NumPy": lambda: peers.walk_step(points, actions, env.delta)},
    )


def both(name, prepare, small, large, **options):
    return [
        Case(f"{name}, small", prepare, small, grows=False),
        Case(f"{name}, large", prepare, large, **options),
    ]


CASES = [
    Case("response, ε = 0.03, general solvers", partial(one_response, GENERAL, 0.03), 500, 20),
    Case(
        "response, a user's kernel, general solvers",
        partial(one_response, GENERAL, 0.1, kernel=peers.laplacian),
        500,
        20,
    ),
    Case("response, ε = 0.1", partial(one_response, SPECTRAL, 0.1), 2000),
    Case("sphere spectrum, d = 3", partial(sphere_spectrum, 3), 1_000_000),
    Case("sphere complexity", sphere_complexity, 10_000),
    Case("sample spectrum, Laplacian", partial(sample_spectrum, KERNEL, peers.laplacian), 2000),
    Case(
        "sample spectrum, Gaussian",
        partial(sample_spectrum, Gaussian(), peers.gaussian),
        2000,
    ),
    Case("power function", partial(on_design, "power_function"), 1500),
    Case("worst L² error", partial(on_design, "worst_l2_error"), 800),
    Case("greedy design", greedy_design, 1000),
    Case("occupancy", occupancy, 600),
    Case("Π-norm", pi_norm, 600),
    Case("greedy loss", greedy_loss, 600),
    *both("closure", closure, 25, 300),
    *(
        Case(f"exact {name}", partial(enumerated, name), 4, grows=False)
        for name in ("response", "complexity")
    ),
    Case(
        "bracketed concentration",
        partial(bracketed, theory.concentration_coefficient, ()),
        500,
    ),
    Case(
        "bracketed response",
        partial(bracketed, theory.perturbation_response, (KERNEL, 0.1)),
        200,
    ),
    Case(
        "bracketed complexity",
        partial(bracketed, theory.perturbational_complexity, (KERNEL, 0.1)),
        100,
    ),
    Case("fit in a kernel's ball", kernel_fit, 2000),
    *both("fit in the Barron ball", network_fit, 200, 5000),
    Case("maximiser on the sphere", maximiser, 20, grows=False),
    Case("fitted reward on the walk", fitted_reward, 50_000),
    Case("steps of the walk", walk, 1_000_000),
]

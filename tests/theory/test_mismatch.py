"""Distribution mismatch, against enumeration of policies and a general constrained solver."""

import itertools
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import minimize, minimize_scalar

from rlfa_bench import InputError, theory
from rlfa_bench.approximators.kernels import Gaussian, Laplacian, Linear, RandomFeature
from rlfa_bench.envs.control import Control
from rlfa_bench.envs.horizon.finite import Chain
from rlfa_bench.envs.horizon.from_discounted import WithHorizon
from rlfa_bench.envs.horizon.linear import LinearMDP
from rlfa_bench.envs.horizon.on_spheres import uniform_on_sphere
from rlfa_bench.envs.horizon.sphere_bandit import SphereBandit
from rlfa_bench.envs.horizon.sphere_walk import SphereWalk
from rlfa_bench.envs.horizon.tabular import TabularMDP
from rlfa_bench.envs.tables import tabulate
from rlfa_bench.theory.sphere_family import hidden_peak
from rlfa_bench.truth.horizon import solve

SEEDED = settings(max_examples=25, deadline=None, derandomize=True, database=None)
SEEDS = st.integers(0, 10**6)


def small_mdp(seed, horizon=3, n_states=3):
    rng = np.random.default_rng(seed)
    moves = rng.dirichlet(np.full(n_states, 0.4), (horizon, n_states, 2))
    start, features = rng.dirichlet(np.ones(n_states)), rng.standard_normal((n_states, 2, 2))
    return TabularMDP(moves, rng.random((horizon, n_states, 2)), None, start, features), rng


def laws_under(env, policy):
    states, laws = env.model().initial, []
    for h, rule in enumerate(policy):
        laws.append(states[:, None] * rule)
        states = np.einsum("sa,sat->t", laws[-1], env.tables.transitions[h])
    return np.array(laws)


def every_law(env):
    """Shape (policies, H, S, A)."""
    shape, choices = (env.horizon, env.n_states), np.eye(env.n_actions)
    policies = itertools.product(range(env.n_actions), repeat=math.prod(shape))
    return np.array([laws_under(env, choices[np.reshape(each, shape)]) for each in policies])


def gram_of(env, kernel):
    points = env.features(env.states).reshape(env.n_states * env.n_actions, -1)
    return kernel(points, points)


def responses(gram, rhos, nu, epsilon):
    """By golden sections on the dual, for each row of `rhos`."""
    values, vectors = np.linalg.eigh(gram)
    kept = values > 1e-15 * values[-1]
    root = vectors[:, kept] * np.sqrt(values[kept])
    variances, rotation = np.linalg.eigh(root.T * nu @ root)
    squares, stiffness = (rhos @ root @ rotation) ** 2, np.maximum(variances, 0) / epsilon**2

    def dual(odds):
        ratio = np.exp(odds)[:, None]
        return (squares * (1 + ratio) / (ratio + stiffness)).sum(axis=1)

    low, high = np.full(len(rhos), -25.0), np.full(len(rhos), 25.0)
    for _ in range(45):
        left, right = high - 0.618 * (high - low), low + 0.618 * (high - low)
        falls = dual(right) < dual(left)
        low, high = np.where(falls, left, low), np.where(falls, high, right)
    return np.sqrt(dual(low))


def assert_inside(value, bracket, slack=1e-6):
    assert bracket.low * (1 - slack) <= value <= bracket.high * (1 + slack)


@SEEDED
@given(SEEDS)
def test_occupancies_and_the_pi_norm_agree_with_enumeration(seed):
    env, rng = small_mdp(seed, horizon=2 + seed % 2)
    shape = (env.horizon, 3, 2)
    policy, function = rng.dirichlet(np.ones(2), shape[:2]), rng.standard_normal(shape)
    np.testing.assert_allclose(theory.occupancy(env, policy), laws_under(env, policy))
    laws = every_law(env)
    for g in (function, function[0]):
        assert theory.pi_norm(env, g) == pytest.approx(np.abs((laws * g).sum(axis=(2, 3))).max())


def test_the_pi_norm_of_a_large_table_is_the_best_value_of_its_function_as_a_reward():
    env, rng = small_mdp(0, n_states=150)
    g, last = rng.standard_normal((150, 2)), np.eye(3)[..., None, None]
    best = [solve(env.model(), sign * step * g).total for step in last for sign in (1, -1)]
    assert theory.pi_norm(env, g) == pytest.approx(max(best))
    assert theory.pi_norm(env, last[2] * g) == pytest.approx(max(best[4:]))


@pytest.mark.parametrize(
    "env", [WithHorizon(Control(dim=1), 3, cells=12), SphereWalk(Laplacian(), turns=3)]
)
def test_grids_and_sparse_models_give_what_their_tables_give(env):
    model = env.model()
    plain = tabulate(model)
    tables = TabularMDP(
        plain.transitions, plain.rewards, None, plain.initial, env.features(model.states)
    )
    g = np.random.default_rng(0).standard_normal(model.moves(0).rewards.shape)
    for measure in (
        lambda env: theory.pi_norm(env, g),
        lambda env: theory.occupancy(env, np.full(g.shape, 1 / g.shape[1])),
        lambda env: [*vars(theory.greedy_loss(env, g)).values()],
        lambda env: theory.concentration_coefficient(env).high,
        lambda env: theory.perturbation_response(env, Gaussian(), 0.1).high,
    ):
        np.testing.assert_allclose(measure(env), measure(tables), rtol=1e-6, atol=1e-12)


@SEEDED
@given(SEEDS)
def test_concentration_bracket_holds_the_enumerated_value(seed):
    env, rng = small_mdp(seed)
    nu = rng.dirichlet(np.ones(6), 3).reshape(3, 3, 2)
    expected = np.sqrt((every_law(env) ** 2 / nu).sum(axis=(2, 3)).max())
    exact = theory.concentration_coefficient(env, nu)
    assert exact.exact
    assert exact.low == pytest.approx(expected)
    searched = theory.concentration_coefficient(env, nu, most_policies=0)
    assert_inside(expected, searched)
    assert searched.low > 0.9 * expected


def test_only_a_reachable_pair_that_nu_misses_makes_concentration_infinite():
    env = Chain(horizon=3, n_actions=2)
    nu = np.tril(np.ones((3, 3)))[..., None].repeat(2, axis=-1)  # state s is first seen at step s
    nu /= nu.sum(axis=(1, 2), keepdims=True)
    assert theory.concentration_coefficient(env, nu).high == pytest.approx(math.sqrt(6))
    assert theory.concentration_coefficient(env, nu[1]) == theory.Bracket(math.inf, math.inf)
    # One-hot features carry nothing over to the missed pairs.
    assert theory.perturbation_response(env, Linear(), 0.01, nu[1]).low == pytest.approx(1)


@SEEDED
@given(SEEDS)
def test_greedy_loss_is_49_and_its_bound_is_50(seed):
    env, rng = small_mdp(seed)
    laws, (moves, rewards) = every_law(env), (env.tables.transitions, env.tables.rewards)
    q = rewards.copy()
    for h in (1, 0):
        q[h] += moves[h] @ q[h + 1].max(axis=1)
    estimate = q + rng.standard_normal(q.shape)
    greedy, best = np.eye(2)[estimate.argmax(axis=-1)], np.eye(2)[q.argmax(axis=-1)]
    visited = laws_under(env, greedy)
    found = theory.greedy_loss(env, estimate)
    optimal = (laws * rewards).sum(axis=(1, 2, 3)).max()
    assert found.loss == pytest.approx(optimal - (visited * rewards).sum(), abs=1e-12)
    bound = (visited.sum(axis=-1, keepdims=True) * (q - estimate) * (best - greedy)).sum()
    assert found.bound == pytest.approx(bound, abs=1e-12)
    assert found.loss <= found.bound + 1e-12


@pytest.mark.parametrize("epsilon", [0.01, 0.1, 0.3, 2.0])
def test_response_agrees_with_a_constrained_solver(epsilon):
    rng = np.random.default_rng(0)
    points, (rho, nu) = uniform_on_sphere(60, 3, rng), rng.dirichlet(np.full(60, 0.3), 2)
    root = np.linalg.cholesky(Laplacian()(points, points))
    mean, form = rho @ root, root.T * nu @ root / epsilon**2
    balls = [
        {"type": "ineq", "fun": lambda w, a=a: 1 - w @ a @ w, "jac": lambda w, a=a: -2 * a @ w}
        for a in (np.eye(60), form)
    ]
    options = {"maxiter": 2000, "ftol": 1e-13}
    solved = minimize(
        lambda w: (-mean @ w, -mean), np.zeros(60), jac=True, constraints=balls, options=options
    )
    found = theory.response_to(Laplacian(), points, rho, nu, epsilon)
    assert found == pytest.approx(-solved.fun, rel=1e-6)


@SEEDED
@given(SEEDS, st.floats(-3, 0.3))
def test_response_agrees_with_the_whole_spectrum_even_where_nu_has_holes(seed, log_epsilon):
    rng, epsilon = np.random.default_rng(seed), 10**log_epsilon
    kernel = [Laplacian(), Gaussian(), RandomFeature(), Linear()][seed % 4]
    points, (rho, nu) = uniform_on_sphere(150, 3, rng), rng.dirichlet(np.full(150, 0.2), 2)
    nu[: seed % 140] = 0
    nu /= nu.sum()
    expected = responses(kernel(points, points), rho[None], nu, epsilon)[0]
    for given_as in (kernel, lambda x, y: kernel(x, y)):
        found = theory.response_to(given_as, points, rho, nu, epsilon)
        assert found == pytest.approx(expected, rel=1e-5)


def test_response_without_mismatch_is_epsilon_for_a_space_that_holds_constants():
    points, nu = np.linspace(0, 1, 30), np.full(30, 1 / 30)
    for epsilon in (1e-6, 0.01):
        assert theory.response_to(Laplacian(), points, nu, nu, epsilon) == pytest.approx(epsilon)


@SEEDED
@given(SEEDS, st.floats(0.02, 1))
def test_response_bracket_holds_the_enumerated_value(seed, epsilon):
    env, rng = small_mdp(seed)
    kernel, nu = [Laplacian(), Linear()][seed % 2], rng.dirichlet(np.ones(6))
    expected = responses(gram_of(env, kernel), every_law(env).reshape(-1, 6), nu, epsilon).max()
    exact, searched = (
        theory.perturbation_response(env, kernel, epsilon, nu.reshape(3, 2), most)
        for most in (512, 0)
    )
    assert exact.exact
    assert_inside(expected, exact)
    assert_inside(expected, searched)
    assert searched.low > 0.9 * expected
    assert expected <= epsilon * theory.concentration_coefficient(env, nu.reshape(3, 2)).low + 1e-6


@pytest.mark.parametrize(("seed", "epsilon"), [(0, 0.05), (1, 0.3), (2, 0.5), (3, 0.15)])
def test_complexity_brackets_a_direct_search_over_nu(seed, epsilon):
    env, _ = small_mdp(seed, horizon=2, n_states=2)
    gram, laws = gram_of(env, Laplacian()), every_law(env).reshape(-1, 4)

    def response(logits):
        return responses(gram, laws, np.exp(logits) / np.exp(logits).sum(), epsilon).max()

    searched = minimize(response, np.zeros(4), method="Powell", options={"maxfev": 150}).fun
    for most_policies in (16, 0):
        found = theory.perturbational_complexity(
            env, Laplacian(), epsilon, most_policies=most_policies
        )
        attained = response(np.log(found.nu.ravel()))
        assert_inside(attained, found.response)
        assert found.bracket.low <= min(searched, attained) * (1 + 1e-6)
        assert attained <= 1.03 * searched
        assert attained <= 1.05 * found.bracket.low


def test_linear_complexity_is_the_kiefer_wolfowitz_value():
    # One step with every point mass: the best design leaves ε√d, whatever the features.
    features = np.random.default_rng(0).standard_normal((1, 40, 5)) * [1, 2, 3, 4, 5]
    env = TabularMDP(np.ones((1, 40, 1)), np.zeros((1, 40)), 1, features=features)
    found = theory.perturbational_complexity(env, Linear(), 0.01).bracket
    assert_inside(0.01 * math.sqrt(5), found)
    assert found.high < 1.03 * found.low
    assert theory.perturbation_response(env, Linear(), 0.01).low > 1.3 * found.high


@pytest.mark.parametrize("dim", [2, 3, 20])
def test_sphere_complexity_of_the_linear_kernel(dim):
    for epsilon in (0.01, 0.9):
        assert_inside(min(1, epsilon * dim**0.5), theory.sphere_complexity(Linear(), dim, epsilon))


def test_sphere_complexity_agrees_with_a_fine_circle():
    angles = np.linspace(0, 2 * np.pi, 2000, endpoint=False)
    eigenvalues = np.fft.fft(np.exp(-2 * np.sin(angles / 2))).real / len(angles)
    dual = minimize_scalar(
        lambda t: (eigenvalues / (t + (1 - t) * eigenvalues / 0.1**2)).sum(), bounds=(0, 1)
    )
    found = theory.sphere_complexity(Laplacian(), 2, 0.1)
    assert_inside(math.sqrt(dual.fun), found, slack=1e-4)
    assert found.high < 1.001 * found.low


@pytest.mark.parametrize("kernel", [Laplacian(), RandomFeature(), Gaussian()])
def test_the_hidden_peak_is_in_both_balls_and_nearly_attains_the_complexity(kernel):
    env, epsilon = SphereBandit(kernel, 3), 0.03
    reward, points = (
        hidden_peak(kernel, 3, epsilon),
        env.draw_actions(30_000, np.random.default_rng(0)),
    )
    assert np.sqrt(np.mean(reward(env.peak, points) ** 2)) < 1.05 * epsilon
    few = np.vstack([env.peak, points[:80]])
    values = reward(env.peak, few)
    assert values @ np.linalg.solve(kernel(few, few), values) <= 1
    assert values.argmax() == 0
    assert 0.9 < values[0] / theory.sphere_complexity(kernel, 3, epsilon).high <= 1 + 1e-9


ENV = LinearMDP(horizon=2, n_states=3, n_actions=2, dim=2)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: theory.occupancy(ENV, np.ones((3, 2))), "policy must sum to 1"),
        (lambda: theory.pi_norm(ENV, np.ones(3)), "function must have shape"),
        (lambda: theory.pi_norm(Control(), np.ones(3)), "not a finite-horizon MDP"),
        (lambda: theory.concentration_coefficient(ENV, np.ones((3, 2))), "nu must sum to 1"),
        (lambda: theory.concentration_coefficient(ENV, most_policies="all"), "most_policies must"),
        (lambda: theory.response_to(Linear(), [1, 2], [2, -1], None, 0.1), "rho must not be neg"),
        (lambda: theory.response_to(lambda x, y: 3 - x * y.T, [1, 2], None, None, 1), "not pos"),
        (lambda: theory.response_to(Linear(), [1, 2], None, None, 0), "epsilon must be above 0"),
        (lambda: theory.perturbation_response(ENV, lambda x, y: -x @ y.T, 1), "not positive semi"),
        (lambda: theory.perturbational_complexity(ENV, lambda x, y: 0 * x @ y.T, 1), "is zero"),
        (lambda: theory.concentration_coefficient(SphereWalk(Linear(), 8)), "take a coarser one"),
    ],
)
def test_bad_input_is_refused_by_name(call, message):
    with pytest.raises(InputError, match=message):
        call()


@pytest.mark.parametrize("dim", [2, 5])
def test_the_hidden_peak_of_a_kernel_of_finite_rank(dim):
    points = SphereBandit(Linear(), dim).draw_actions(9, np.random.default_rng(0))
    found = hidden_peak(Linear(), dim, 0.1)(points[0], points)
    np.testing.assert_allclose(found, 0.1 * dim**0.5 * points @ points[0], atol=1e-12)

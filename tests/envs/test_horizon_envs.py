"""Finite-horizon environments, their simulators and their ground truth."""

import numpy as np
import pytest
from horizon_equations import optimal_q, total_reward
from hypothesis import given, settings
from hypothesis import strategies as st

from rlfa_bench.approximators.kernels import NTK, Gaussian, Laplacian, RandomFeature
from rlfa_bench.core.checks import InputError
from rlfa_bench.envs.cone import Cone
from rlfa_bench.envs.control import Control
from rlfa_bench.envs.horizon.contract import Problem
from rlfa_bench.envs.horizon.finite import DECOY, Chain, LinearLock, RandomTabular
from rlfa_bench.envs.horizon.from_discounted import WithHorizon
from rlfa_bench.envs.horizon.kernel_mode import KernelMode
from rlfa_bench.envs.horizon.linear import ContinuousLinearMDP, LinearMDP
from rlfa_bench.envs.horizon.linear_gap import LinearGap
from rlfa_bench.envs.horizon.policies import greedy, softmax
from rlfa_bench.envs.horizon.simulators import EpisodicSimulator, GenerativeSimulator
from rlfa_bench.envs.horizon.sphere import BarronMDP, KernelMDP, finite_kernel_mdp
from rlfa_bench.envs.horizon.swims import RiverSwim
from rlfa_bench.envs.horizon.tabular import PlayingAhead, TabularMDP
from rlfa_bench.envs.manufactured import Manufactured
from rlfa_bench.envs.replacement import Replacement
from rlfa_bench.envs.tables import tabulate
from rlfa_bench.envs.unbounded import Unbounded
from rlfa_bench.truth.horizon import evaluate, solve

ENVS = {
    "tabular": RandomTabular(),
    "chain": Chain(3),
    "lock": LinearLock(3),
    "linear": LinearMDP(),
    "gap": LinearGap(0.3, 3, 6),
    "misspecified": LinearMDP(misspecification=0.4),
    "continuous": ContinuousLinearMDP(misspecification=0.2),
    "kernel": KernelMDP(Laplacian(), dim=20),
    "kernel_mode": KernelMode(Laplacian(), n_atoms=16),
    "kernel_finite": finite_kernel_mdp(kernel=NTK(), n_atoms=16),
    "barron": BarronMDP(dim=20, n_actions=5),
    "control": WithHorizon(Control(dim=2), 3, cells=64),
    "cone": WithHorizon(Cone(), 3),
    "replacement": WithHorizon(Replacement(), 4),
    "unbounded": WithHorizon(Unbounded(dim=1), 3),
}
each_env = pytest.mark.parametrize("env", ENVS.values(), ids=ENVS)
rng_of = np.random.default_rng


def within_sampling_error(samples, expected):
    return abs(samples.mean() - expected) <= 4.5 * samples.std() / len(samples) ** 0.5 + 1e-3


def test_the_forest_of_pymdptoolbox_over_three_steps():
    wait, cut = [[0.1, 0.9, 0], [0.1, 0, 0.9], [0.1, 0, 0.9]], [[1, 0, 0]] * 3
    rewards = [0.9**h * np.array([[0, 0], [0, 1], [4, 2]]) for h in range(3)]
    values = solve(TabularMDP(np.stack([wait, cut], axis=1), rewards).model()).v[0]
    np.testing.assert_allclose(values, [2.6973, 5.9373, 9.9373], atol=1e-12)


def test_a_long_horizon_gives_the_values_of_putermans_example():
    transitions = [[[0.5, 0.5], [0, 1]], [[0, 1], [0, 1]]]
    rewards = [0.95**h * np.array([[5, 10], [-1, -1]]) for h in range(500)]
    values = solve(TabularMDP(transitions, rewards).model()).v[0]
    np.testing.assert_allclose(values, [-8.571429, -20], atol=1e-6)


@pytest.mark.parametrize("problem", [Replacement(), Manufactured(gamma=0.6)], ids=["cost", "made"])
def test_a_grid_with_discounted_rewards_gives_the_closed_form(problem):
    model = WithHorizon(problem, 40).model()
    rewards = np.array([problem.gamma**h * model.moves(h).rewards for h in range(40)])
    np.testing.assert_allclose(solve(model, rewards).q[0], problem.q_star(model.states), atol=2e-4)


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.integers(1, 4), st.integers(1, 5), st.integers(1, 4), st.integers(0, 99))
def test_the_truth_agrees_with_the_equations(horizon, n_states, n_actions, instance):
    env = RandomTabular(horizon, n_states, n_actions, instance)
    tables, optimum = env.tables, solve(env.model())
    np.testing.assert_allclose(optimum.q, optimal_q(tables.transitions, tables.rewards))
    policy = rng_of(instance).dirichlet(np.ones(n_actions), (horizon, n_states))
    total = total_reward(tables.transitions, tables.rewards, tables.initial, policy)
    assert evaluate(env.model(), policy).total == pytest.approx(total)
    assert optimum.suboptimality(policy) == pytest.approx(optimum.total - total, abs=1e-12)
    assert optimum.suboptimality(greedy(optimum.q)) == 0


@each_env
def test_played_episodes_earn_what_the_model_says(env):
    model, optimum = env.model(), solve(env.model())

    def policy(h, states):
        return softmax(3 * optimum.q_at(h, states))

    episodes = EpisodicSimulator.of(env, rng_of(0)).play(policy, 20_000)
    table = np.array([policy(h, model.states) for h in range(model.horizon)], float)
    expected = evaluate(model, table).total
    assert within_sampling_error(episodes.rewards.sum(axis=0), expected)


def test_episodes_of_a_table_are_the_same_together_as_one_by_one():
    env = RandomTabular()
    policy = rng_of(0).dirichlet(np.ones(3), (5, 8))
    many, rng = env.play(policy, 2500, rng_of(1)), rng_of(1)
    singly = [env.play(policy, 1, rng) for _ in range(2500)]
    for name, whole in vars(many).items():
        np.testing.assert_array_equal(whole, np.hstack([getattr(one, name) for one in singly]))


@pytest.mark.parametrize("env", [RandomTabular(), RiverSwim(5, 8)], ids=["dense", "sparse"])
def test_playing_ahead_gives_the_episodes_of_playing_one_by_one(env):
    ahead, rng = PlayingAhead(env.tables, rng_of(1)), rng_of(1)
    for streak in (1, 1, 5, 37, 2, 1500, 9):
        policy = rng_of(streak).dirichlet(np.ones(env.n_actions), (5, 8))
        pairs = [(ahead.episode(policy), env.play(policy, 1, rng)) for _ in range(streak)]
        for name in ("states", "actions", "rewards"):
            found, wanted = ([getattr(pair[side], name) for pair in pairs] for side in (0, 1))
            np.testing.assert_array_equal(found, wanted)


@each_env
def test_queries_obey_the_bellman_equation(env):
    optimum, simulator = solve(env.model()), GenerativeSimulator.of(env, rng_of(0))
    state = env.draw_states(1, rng_of(1))
    for action in range(env.n_actions):
        rewards, later = simulator.query(0, state.repeat(8000, axis=0), np.full(8000, action))
        targets = rewards + optimum.q_at(1, later).max(axis=1)
        assert within_sampling_error(targets, optimum.q_at(0, state)[0, action])


@each_env
def test_optimal_values_lie_where_learners_clip(env):
    q, (low, high) = solve(env.model()).q, Problem.of(env).value_range
    assert low <= q.min() and q.max() <= high


def residual_of_a_bellman_image(env, basis):
    """How far r + E V(S′), for a random V, lies from the span of basis(inputs)."""
    model, states = env.model(), env.draw_states(200, rng_of(0))
    values = rng_of(1).random(len(model.states))
    image = (model.moves(0, states).rewards + model.moves(0, states).expected(values)).ravel()
    columns = basis(env.features(states).reshape(len(image), -1))
    return np.abs(columns @ np.linalg.lstsq(columns, image)[0] - image).max()


@pytest.mark.parametrize(
    "env", [*ENVS.values(), ContinuousLinearMDP()], ids=[*ENVS, "well_specified"]
)
def test_bellman_images_are_linear_exactly_where_that_is_stated(env):
    residual = residual_of_a_bellman_image(env, lambda inputs: inputs)
    assert residual < 1e-10 if "linear_mdp" in env.assumptions else residual > 1e-3


@pytest.mark.parametrize("kernel", [Gaussian(), Laplacian(2.0), NTK(), RandomFeature()], ids=repr)
def test_bellman_images_of_the_kernel_mdp_are_kernel_functions_and_a_constant(kernel):
    env = KernelMDP(kernel, dim=20)
    assert (
        residual_of_a_bellman_image(env, lambda z: np.c_[kernel(z, env.centres), z[:, 0] * 0 + 1])
        < 1e-10
    )
    weights = env.weights(env.draw_states(500, rng_of(0)))
    assert weights.min() >= 0 and np.allclose(weights.sum(axis=-1), 1)


def test_bellman_images_of_the_barron_mdp_are_networks():
    env = BarronMDP(dim=20)
    neurons = np.vstack([env.neurons, np.arange(23) >= 20])  # the last is constant on the inputs
    assert residual_of_a_bellman_image(env, lambda z: np.maximum(z @ neurons.T, 0)) < 1e-10


@pytest.mark.parametrize("env", [Chain(6, 3), LinearLock(6, 20, 3)], ids=["chain", "lock"])
def test_random_play_opens_a_lock_once_in_a_to_the_h_episodes(env):
    assert solve(env.model()).total == pytest.approx(1)
    prizes = (env.tables.rewards > DECOY).astype(float)
    assert evaluate(env.model(), np.full(prizes.shape, 1 / 3), prizes).total == pytest.approx(
        3.0**-6
    )


def test_the_quadrature_error_is_below_its_estimate():
    env = ContinuousLinearMDP()
    fine = solve(ContinuousLinearMDP(nodes_per_cell=4096).model()).total
    usual, coarse = solve(env.model()).total, solve(env.model(coarse=True)).total
    assert 0 < abs(usual - fine) < abs(usual - coarse) < 1e-3


def test_a_tabulated_model_keeps_its_values():
    model = BarronMDP(n_atoms=12).model()
    np.testing.assert_allclose(solve(tabulate(model)).q, solve(model).q)


def test_policies_from_values():
    q = np.array([[1.0, 3.0, 3.0], [1e6, 0.0, -1e6]])
    np.testing.assert_allclose(greedy(q, 0.3), [[0.1, 0.45, 0.45], [0.8, 0.1, 0.1]])
    np.testing.assert_allclose(softmax(q), [np.exp(q[0]) / np.exp(q[0]).sum(), [1, 0, 0]])


def test_a_simulator_offers_only_its_own_access():
    env = LinearMDP()
    assert set(vars(GenerativeSimulator.of(env, rng_of(0)))) == {"problem", "query"}
    episodic = EpisodicSimulator.of(env, rng_of(0))
    assert set(vars(episodic)) == {"problem", "play"}
    assert not hasattr(episodic.problem.features, "__self__")


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ((5, [0], [0]), "step must be"),
        ((0, [50], [0]), "states must be"),
        ((0, [0], [-1]), "actions must be"),
        ((0, [0, 1], [0]), "2 states but 1 actions"),
        ((0, [0] * 4, [0] * 4), "more than 3 samples"),
    ],
)
def test_bad_queries_are_named(query, message):
    with pytest.raises(InputError, match=message):
        GenerativeSimulator.of(LinearMDP(), rng_of(0), budget=3).query(*query)


@pytest.mark.parametrize("env", [LinearMDP(), ContinuousLinearMDP()], ids=["finite", "continuous"])
def test_a_policy_of_the_wrong_shape_is_refused(env):
    with pytest.raises(InputError, match="policy must"):
        EpisodicSimulator.of(env, rng_of(0)).play(lambda h, s: np.full((len(s), 9), 1 / 9), 2)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: LinearMDP(horizon=0), "horizon"),
        (lambda: LinearMDP(misspecification=2), "misspecification"),
        (lambda: RandomTabular(n_states=10**6), "GB of memory.*fewer states"),
        (lambda: TabularMDP([[[0.5]]], [[0]], 2), "sum to 1"),
        (lambda: TabularMDP([[[1.0]]], [[0]]), "give a horizon"),
        (lambda: TabularMDP([[[1.0]]], [[0, 0]], 2), "rewards must have shape"),
        (lambda: KernelMDP("gaussian"), "kernel must be"),
        (lambda: WithHorizon(LinearMDP()), "additive-noise"),
        (lambda: WithHorizon(Control(dim=4)), "problem.dim"),
    ],
)
def test_bad_settings_are_named(make, message):
    with pytest.raises(InputError, match=message):
        make()

"""The hard family against quadrature, its formulas, and the assumptions that it states."""

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from scipy import stats

from rlfa_bench import InputError
from rlfa_bench.envs.simulate import follow
from rlfa_bench.envs.unbounded import Unbounded
from rlfa_bench.envs.waves import UnboundedWaves, Waves
from rlfa_bench.sampling.loop import measure
from rlfa_bench.sampling.trajectory import Trajectory

Z = np.linspace(-8, 8, 200_001)


def folded(x, width=1):
    return width - np.abs(x % (2 * width) - width)


def residual(env, state, action, after):
    """Of Bellman's equation, given the next state for each standard normal value in Z."""
    future = np.average(env.q_star(after[:, None]).max(axis=1), weights=np.exp(-(Z**2) / 2))
    backup = env.reward(np.array([[state]]), np.array([action]))[0] + env.gamma * future
    return backup - env.q_star([[state]])[0, action]


def test_q_star_is_its_formula():
    states = np.random.default_rng(0).random((50, 4))
    value = (2 + 0.3) / 0.25 + (folded(states, 0.07) - 0.035).sum(axis=1) / 2
    env = Waves(4, gamma=0.75, n_actions=3, width=0.07, gap=0.3)
    assert env.q_star(states) == pytest.approx(value[:, None] - [0, 0.15, 0.3])
    assert not np.ptp(Waves(4, n_actions=3, gap=0).q_star(states), axis=1).any()


@settings(max_examples=20, deadline=None, derandomize=True)
@given(
    st.floats(0.01, 1), st.floats(0.01, 1.5), st.floats(0, 1), st.floats(0, 1), st.integers(0, 2)
)
def test_q_star_solves_the_bellman_equation(width, scale, phase, state, action):
    env = Waves(gamma=0.9, n_actions=3, width=width, state_noise=scale, phase=phase)
    assert abs(residual(env, state, action, folded(state + 0.2 * (action - 1) + scale * Z))) < 1e-7


@settings(max_examples=12, deadline=None, derandomize=True)
@given(st.floats(0.01, 1), st.floats(-20, 20), st.integers(0, 2))
@example(1, 0.3, 2)
def test_q_star_solves_it_on_the_whole_line(width, state, action):
    env = UnboundedWaves(1, gamma=0.9, n_actions=3, width=width)
    after = state / np.hypot(1, state) + (action - 1 + Z) / 2
    assert abs(residual(env, state, action, after)) < 1e-7
    wave = env.q_star([[state]])[0, 0] - 12.5
    assert wave == pytest.approx(folded(state, width) - width / 2, abs=1e-12)


def test_a_phase_moves_the_wave_and_its_landmarks():
    env = Waves(width=0.25, gap=0, phase=0.5)
    assert env.landmarks[:, 0] == pytest.approx([0.125, 0.375, 0.625, 0.875])
    assert env.q_star([[0], [0.125], [0.375], [1]])[:, 0] == pytest.approx([2, 2.125, 1.875, 2])


@pytest.mark.parametrize("width", [1, 0.01])
def test_unbounded_members_share_their_steps_and_constants(width):
    env, rng = UnboundedWaves(2, gamma=0.99, width=width), np.random.default_rng(0)
    states, actions = rng.normal(0, 3, (2000, 2)), rng.integers(2, size=2000)
    after = [each.step(states, actions, np.random.default_rng(1))[1] for each in (env, Unbounded())]
    assert np.array_equal(*after)
    assert env.assumptions == {"ZL1", "ZL3"} > UnboundedWaves(1).assumptions
    moved = states + rng.normal(0, 1e-4, states.shape)
    rewards, distances = env.reward(states, actions), np.linalg.norm(moved - states, axis=1)
    assert 0 <= rewards.min() <= rewards.max() <= 2 * 2**0.5 + 0.25
    assert (np.abs(env.reward(moved, actions) - rewards) <= 2 * distances).all()


def test_sampled_steps_agree_with_q_star_in_three_dimensions():
    env, n = Waves(3, gamma=0.9, width=0.7, noise=0), 100_000
    state = [[0.1, 0.6, 0.95]]
    rewards, after = env.step(np.repeat(state, n, 0), np.ones(n, int), np.random.default_rng(0))[:2]
    backups = rewards + 0.9 * env.q_star(after).max(axis=1)
    assert backups.mean() == pytest.approx(env.q_star(state)[0, 1], abs=4 * stats.sem(backups))


@pytest.mark.parametrize("width", [1, 0.3, 0.01])
@pytest.mark.parametrize(("dim", "gamma"), [(1, 0.999), (2, 0.5), (10, 0.9)])
def test_every_member_has_the_same_constants(width, dim, gamma):
    env, rng = Waves(dim, gamma, width=width, state_noise=0.05), np.random.default_rng(0)
    states, actions = env.draw_states(2000, rng), rng.integers(2, size=2000)
    moved = (states + rng.normal(0, 1e-4, states.shape)).clip(0, 1)
    rewards, distances = env.reward(states, actions), np.linalg.norm(moved - states, axis=1)
    assert 0 <= rewards.min() <= rewards.max() <= 2 * dim**0.5 + 0.25
    assert (np.abs(env.reward(moved, actions) - rewards) <= 2 * distances).all()


def test_the_stationary_law_is_uniform():
    rng = np.random.default_rng(0)
    states = follow(Waves(2), rng.integers(2, size=200_000), rng).states[::20]
    counts = np.histogram2d(*states.T, bins=5, range=[[0, 1]] * 2)[0]
    assert stats.chisquare(counts.ravel()).pvalue > 0.01


@pytest.mark.parametrize(
    ("kind", "keys"),
    [(Waves, {"state_noise": 0}), (Waves, {"phase": 2}), (UnboundedWaves, {"reach": 0})]
    + [
        (kind, keys)
        for kind in (Waves, UnboundedWaves)
        for keys in [{"width": 0}, {"width": 2}, {"gap": -1}, {"noise": -1}]
    ],
)
def test_refusals(kind, keys):
    with pytest.raises(InputError, match=next(iter(keys))):
        kind(**keys)


def test_where_a_planted_error_lies():
    env = Waves(2, width=0.5)

    class Bumped:
        access = "transitions"

        def fit(self, data):
            return self

        def q(self, points):
            return env.q_star(points) + np.exp(-((points - [1, 0.75]) ** 2).sum(axis=1))[:, None]

    sampling = Trajectory([16], metrics=["sup_from_edge", "sup_from_corner"])
    values = measure(sampling, env, Bumped).values
    assert values == {"sup_from_edge": [0], "sup_from_corner": [0.25]}


def test_the_pair_error_averages_over_actions():
    env = Waves()

    class Shifted:
        access = "transitions"

        def fit(self, data):
            return self

        def q(self, points):
            return env.q_star(points) + np.array([0.1, -0.3])

    values = measure(Trajectory([16], metrics=["pair_error", "mean_error"]), env, Shifted).values
    assert (*values["pair_error"], *values["mean_error"]) == pytest.approx((0.2, 0.3))

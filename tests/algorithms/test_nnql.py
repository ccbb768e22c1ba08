import itertools
from math import gamma as gamma_function
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from knn_equations import awkward_data

from rlfa_bench.algorithms.nnql import NNQL
from rlfa_bench.core.checks import InputError
from rlfa_bench.core.streams import Streams
from rlfa_bench.core.transitions import Transitions
from rlfa_bench.envs.cone import Cone
from rlfa_bench.sampling.trajectory import Trajectory


def literal_nnql(data, points, gamma, cells):
    """The estimate and the rounds completed, with each state compared with every centre."""
    low, high = data.states.min(axis=0), data.states.max(axis=0)
    sides = [np.arange(cells if wide else 1) + 0.5 for wide in high > low]
    centres = np.array(list(itertools.product(*sides)))

    def gaps(state):  # in units of h
        place = (state - low) * (cells / np.where(high > low, high - low, 1))
        return np.abs(centres - np.clip(place, centres[0], centres[-1]))

    def average(state):
        return np.maximum(0, 1 - gaps(state)).prod(axis=1) @ q

    q, means, counts = np.zeros((3, len(centres), data.action_count))
    rounds, horizon = 0, 1 / (1 - gamma)
    for state, action, reward, next_state, terminated in zip(*data.columns, strict=True):
        target = reward + (0 if terminated else gamma * average(next_state).max())
        for centre in np.flatnonzero(gaps(state).max(axis=1) < 1):
            counts[centre, action] += 1
            eta = 1 / counts[centre, action]
            means[centre, action] = (1 - eta) * means[centre, action] + eta * target
        if counts.min() > 0:
            alpha = horizon / (horizon + rounds)
            q, rounds = (1 - alpha) * q + alpha * means, rounds + 1
            counts[:] = 0
    return np.array([average(point) for point in points]), rounds


@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(
    seed=st.integers(0, 2**32),
    kind=st.sampled_from(["uniform", "lattice", "atom", "constant", "offset"]),
    dim=st.integers(1, 3),
    cells=st.sampled_from([1, 2, 3, 5]),
    action_weights=st.sampled_from([(1,), (1, 1), (4, 2, 1)]),
    termination=st.sampled_from([0, 0.2]),
)
def test_it_follows_the_algorithm(seed, kind, dim, cells, action_weights, termination):
    data, points = awkward_data(seed, kind, 600, dim, action_weights, termination)
    learner = NNQL(0.8, bandwidth=1 / cells).fit(data)
    expected, rounds = literal_nnql(data, points, 0.8, cells)
    assert learner.rounds == rounds
    assert rounds > 0 or cells**dim > 9
    np.testing.assert_allclose(learner.q(points), expected, rtol=0, atol=1e-10)


def test_it_approaches_the_closed_form():
    env, points = Cone(), np.linspace(0, 1, 41)
    data = Trajectory([1]).draw(env, 2**20, Streams())
    early, late = (
        np.abs(NNQL(env.gamma).fit(data[:size]).q(points) - env.q_star(points)).max()
        for size in (2**12, 2**20)
    )
    assert late < min(0.05, early / 3)


def test_the_default_bandwidth_follows_the_bound():
    data, points = awkward_data(0, "uniform", 4096, 1)
    width = (2**4 / 4096) ** (1 / 4) / 8
    default, stated = NNQL(0.5).fit(data), NNQL(0.5, bandwidth=width).fit(data)
    assert default.rounds > 0
    np.testing.assert_array_equal(default.q(points), stated.q(points))


@pytest.mark.parametrize(("step_horizon", "horizon"), [(None, 4), (1, 1), (2.5, 2.5)])
def test_the_start_wears_off_as_the_step_sizes_say(step_horizon, horizon):
    # One state and action: every step is a round, and Q* is 4.
    states = np.zeros((50, 1))
    data = Transitions(states, np.zeros(50, int), np.ones(50), states)
    error = 4 - NNQL(0.75, step_horizon=step_horizon).fit(data).q([0.0]).item()
    left = gamma_function(50 + 0.75 * horizon) / gamma_function(0.75 * horizon)
    assert error == pytest.approx(4 * left * gamma_function(horizon) / gamma_function(50 + horizon))


def test_what_cannot_run_is_refused():
    with pytest.raises(InputError, match="limited to 10 dimensions"):
        NNQL(0.9).fit(awkward_data(0, "uniform", 10, 11)[0])
    with pytest.raises(InputError, match="raise the bandwidth"):
        NNQL(0.9, bandwidth=1e-6).memory(SimpleNamespace(dim=3, n_actions=2), 1000)
    with pytest.raises(InputError, match="not both"):
        NNQL(0.9, bandwidth=0.1, bandwidth_scale=1)
    with pytest.raises(InputError, match="step_horizon"):
        NNQL(0.9, step_horizon=0)
    with pytest.raises(InputError, match="call fit"):
        NNQL(0.9).q([0.5])


def test_another_exponent_of_the_bandwidth():
    rng = np.random.default_rng(0)
    path = rng.random((4097, 1))
    data = Transitions(path[:-1], rng.integers(2, size=4096), rng.random(4096), path[1:])
    given = NNQL(0.5, bandwidth_scale=1, bandwidth_exponent=0.5).fit(data)
    assert (given.q(path) == NNQL(0.5, bandwidth=1 / 16).fit(data).q(path)).all()

"""Policy evaluation on continuous states, against closed forms and single steps."""

import tracemalloc

import numpy as np
import pytest
from scipy import stats

from rlfa_bench import AdditiveNoiseEnv, InputError
from rlfa_bench.algorithms.lstd import LSTD
from rlfa_bench.algorithms.td import TD
from rlfa_bench.algorithms.tdc import TDC
from rlfa_bench.core.transitions import joined
from rlfa_bench.envs.classic import BairdsStar, FeatureChain
from rlfa_bench.envs.control import Control
from rlfa_bench.envs.grid import Grid
from rlfa_bench.envs.pieces import pieces_under
from rlfa_bench.envs.tents import tents
from rlfa_bench.envs.walks import STEPS_A_PIECE
from rlfa_bench.sampling.evaluation import Evaluation
from rlfa_bench.sampling.loop import measure

rng_of = np.random.default_rng


class Drift(AdditiveNoiseEnv):
    """S′ = S/2 + a + N(0, 1), and the reward is S²."""

    def __init__(self):
        super().__init__(0.5, 1, 2, stats.norm(), (-4, 6), "none")

    def reward(self, states, actions):
        return states[:, 0] ** 2

    def mean_next(self, states, actions):
        return states / 2 + actions[:, None]


class TwoWells(AdditiveNoiseEnv):
    def __init__(self):
        super().__init__(0.5, 1, 1, stats.uniform(-0.1, 0.2), (-1, 1))

    def reward(self, states, actions):
        return states[:, 0]

    def mean_next(self, states, actions):
        return np.where(states > 0, 0.5, -0.5)


def line(states):
    return states ** [0, 1]


def leaning(states):
    return np.column_stack([0.2 + 0.6 * states[:, 0], 0.8 - 0.6 * states[:, 0]])


@pytest.mark.parametrize("learner", [TD, LSTD, TDC])
def test_off_policy_they_reach_the_closed_form_of_a_linear_system(learner):
    """The target takes action 1 with chance p = 3/4, and the behaviour with chance 1/2.

    Under the behaviour S has mean 1, variance 5/3 and no skew, so S² projects to 2S + 2/3. The
    fixed point c + bS has b = 2 + γb/2 and c = 2/3 + γ(c + pb). V has x², x and 1 in the same way.
    """
    b = 2 / 0.75
    c = (2 / 3 + 0.375 * b) / 0.5
    v2 = 1 / 0.875
    v1 = 0.375 * v2 / 0.75
    v0 = 0.75 * v1 + 1.75 * v2

    def miss(checkpoint, truth):
        target, x = truth.target, truth.target.states[:, 0]
        assert target.norm(target.fixed_point - (c + b * x)) < 0.02
        assert target.norm(target.v - (v0 + v1 * x + v2 * x**2)) < 0.02
        return np.abs(checkpoint.v_at([[0.0], [1.0]]) - [c, c + b]).max()

    sampling = Evaluation([2**18], [0.25, 0.75], "uniform", miss, line)
    assert measure(sampling, Drift(), learner).values["miss"][0] < 0.15


def test_a_behaviour_that_sees_the_state_is_learnt_from_in_two_dimensions():
    sampling = Evaluation([2**9, 2**16], "uniform", leaning, features=2)
    found = measure(sampling, Control(2, gamma=0.5), LSTD)
    early, late = found.values["fixed_point_error"]
    assert late < 0.01 < early
    assert 0 < found.truth_errors["fixed_point_error"] < late / 100
    assert found.values["value_error"][1] > 5 * late


@pytest.mark.parametrize("policy", [leaning, np.array([0.3, 0.7])], ids=["function", "row"])
def test_pieces_are_the_steps_of_one_trajectory(policy):
    env, n = Control(), STEPS_A_PIECE + 300
    steps = joined(pieces_under(env, policy, n, rng_of(0), rng_of(1)), n)
    chances = policy(steps.states)[:, 0] if callable(policy) else policy[0]
    np.testing.assert_array_equal(steps.actions, rng_of(0).random(n) >= chances)
    start, noise = env.start_and_noise(n, rng_of(1))
    np.testing.assert_array_equal(steps.states, np.vstack([start, steps.next_states[:-1]]))
    rewards, reached = env.advance(steps.states, steps.actions, noise)
    np.testing.assert_allclose([steps.rewards, steps.next_states[:, 0]], [rewards, reached[:, 0]])


def test_memory_does_not_grow_with_the_steps():
    def peak(size):
        tracemalloc.start()
        measure(Evaluation([size], metrics={"nothing": lambda checkpoint, truth: 0}), Control(), TD)
        found = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return found

    measure(Evaluation([9]), Control(), TD)
    assert peak(16 * STEPS_A_PIECE) < 1.1 * peak(3 * STEPS_A_PIECE)


@pytest.mark.parametrize("dim", [1, 2, 3])
def test_arrivals_are_the_transpose_of_the_expectation(dim):
    grid = Grid(Control(dim, n_actions=3), 4, 6)
    flows, values = rng_of(0).random((5**dim, 3)), rng_of(1).random(5**dim)
    wanted = (flows * grid.moves().expected(values)).sum()
    assert grid.arrivals(flows) @ values == pytest.approx(wanted)


def test_tents_interpolate_between_their_knots():
    region, states = np.array([[0, -2], [1, 2]]), rng_of(0).uniform([0, -2], [1, 2], (50, 2))
    at_knots = np.outer([0, 0.5, 1], [-2, 0, 2]).ravel()
    np.testing.assert_allclose(tents(region, 3, states) @ at_knots, states.prod(axis=1))


def test_a_function_replaces_the_features_of_a_table_and_its_first_weights():
    sampling = Evaluation([1], features=line)
    assert measure(sampling, BairdsStar(), TD).values["value_error"] == [0]


@pytest.mark.parametrize(
    ("settings", "env", "cause"),
    [
        ({"features": 1}, Control(), "sampling.features"),
        ({"features": 40}, Control(2), "number of tents"),
        ({"features": 3}, FeatureChain(), "continuous states"),
        ({"features": lambda states: states[:, 0]}, Control(), "must give shape"),
        ({"features": lambda states: np.eye(len(states))}, Control(), "same d"),
        ({"behaviour": [1, 0]}, Control(), "never does"),
        ({"metrics": {"first": lambda checkpoint, truth: checkpoint.v[0]}}, Control(), "v_at"),
        ({}, Control(4), "dim ≤ 3"),
        ({}, TwoWells(), "no single stationary law"),
    ],
)
def test_what_cannot_be_evaluated_is_refused(settings, env, cause):
    with pytest.raises(InputError, match=cause):
        measure(Evaluation([9], **settings), env, TD)

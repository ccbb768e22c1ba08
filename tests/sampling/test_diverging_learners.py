"""A learner that overflows keeps its earlier errors, and has infinite ones from then on."""

from functools import partial

import numpy as np
import pytest
from discounted_problems import Guess

from rlfa_bench import FiniteEnv, InputError
from rlfa_bench.envs.cone import Cone
from rlfa_bench.envs.control import Control
from rlfa_bench.envs.horizon.finite import RandomTabular
from rlfa_bench.sampling.episodes import Episodic
from rlfa_bench.sampling.epsilon_greedy import EpsilonGreedy
from rlfa_bench.sampling.generative_horizon import GenerativeHorizon
from rlfa_bench.sampling.loop import measure
from rlfa_bench.sampling.trajectory import Trajectory

INF = np.inf
SIZES = [64, 256, 512, 1024]
# Each multiplies by 10, in its own arithmetic, so a weight overflows at the 309th step.
WAYS = {
    "NumPy, to NaN": lambda w: np.float64(w) * 11 - w,
    "NumPy, to infinity": lambda w: np.float64(w) * 10,
    "Python, to NaN": lambda w: w * 11 - w,
    "Python, to infinity": lambda w: w * 10,
    "Python, to minus infinity": lambda w: -abs(w) * 10,
    "OverflowError": lambda w: (w**0.5 * 10**0.5) ** 2,
    "FloatingPointError": np.errstate(over="raise")(lambda w: np.float64(w) * 10),
}


class Growing:
    access = "stream"

    def __init__(self, way):
        self.grow, self.weight = WAYS[way], 1.0

    def update(self, *step):
        self.weight = self.grow(self.weight)

    def q(self, states):
        return np.full((len(states), 2), self.weight)


@pytest.mark.filterwarnings("ignore:invalid value")
@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("kind", [Trajectory, EpsilonGreedy])
def test_errors_are_kept_until_the_overflow(kind, way):
    found = measure(kind(SIZES), Control(), partial(Growing, way))
    assert found.values["sup_error"] == pytest.approx([1e64, 1e256, INF, INF])
    assert np.isfinite(found.values["policy_loss"]).tolist() == [True, True, False, False]
    assert np.isfinite(list(found.truth_errors.values())).all()
    assert found.profile is None


@pytest.mark.filterwarnings("ignore:invalid value")
@pytest.mark.parametrize("way", ["NumPy, to NaN", "NumPy, to infinity", "OverflowError"])
def test_an_overflow_before_the_first_size_is_divergence_too(way):
    sampling = Trajectory([999, 1000], metrics=["mean_error", "policy_return", "seconds"])
    values = measure(sampling, Cone(), partial(Growing, way)).values
    assert values == {"mean_error": [INF] * 2, "policy_return": [-INF] * 2, "seconds": [INF] * 2}


def test_nan_with_no_sign_of_overflow_is_a_fault():
    with pytest.raises(InputError, match="NaN, and nothing shows that it overflowed"):
        measure(Trajectory(SIZES), Cone(), lambda: Guess(lambda s: np.full((len(s), 2), np.nan)))


def test_a_later_nan_with_no_growth_before_it_is_a_fault_too():
    env = Cone()
    learner = Guess(lambda s: env.q_star(s) + (np.nan if len(learner.data) > 64 else 1))
    with pytest.raises(InputError, match="NaN, and nothing shows that it overflowed"):
        measure(Trajectory(SIZES), env, lambda: learner)


def test_nan_after_a_millionfold_rise_is_divergence():
    values = measure(Trajectory([1, 9, 400]), Cone(), partial(Growing, "Python, to NaN")).values
    assert values["sup_error"][1:] == pytest.approx([1e9, INF])


@pytest.mark.parametrize("untried", [-INF, INF])
def test_an_infinity_for_want_of_data_is_not_divergence(untried):
    env = Cone()
    learner = Guess(lambda s: env.q_star(s) + (untried if len(learner.data) == 2 else 1))
    values = measure(Trajectory([1, 2, 3]), env, lambda: learner).values
    assert values["sup_error"] == pytest.approx([1, INF, 1])


def test_an_overflow_in_the_environment_is_not_the_learners():
    class Broken(FiniteEnv):
        def follow(self, actions, rng):
            raise OverflowError

    with pytest.raises(OverflowError):
        measure(Trajectory([4]), Broken([[[1]]], [[0]], 0.5), lambda: Guess(np.zeros_like))


class GrowingWithHorizon:
    def __init__(self, access):
        self.access, self.weight = access, 1.0

    def begin(self, problem):
        pass

    def learn(self, episodes):
        self.weight = self.weight * 11 - self.weight

    def fit(self, simulator, pairs):
        for _ in pairs[0][1]:
            self.learn(None)

    def q(self, h, states):
        return np.full((len(states), 3), self.weight)

    def policy(self, h, states):
        return self.q(h, states) / self.weight / 3


@pytest.mark.filterwarnings("ignore:invalid value")
@pytest.mark.parametrize("sampling", [Episodic(SIZES), GenerativeHorizon(SIZES)])
def test_divergence_with_a_finite_horizon(sampling):
    values = measure(
        sampling, RandomTabular(), partial(GrowingWithHorizon, *sampling.serves)
    ).values
    assert np.isfinite(values["suboptimality"][:2]).all()
    assert all(row[2:] == [INF, INF] and row[0] < INF for row in values.values())

"""TD, LSTD and TDC against their equations, and their truth against other routes to it."""

from functools import partial

import numpy as np
import pytest

from rlfa_bench import FiniteEnv, InputError, Transitions
from rlfa_bench.algorithms.lstd import LSTD
from rlfa_bench.algorithms.step_sizes import StepSize, steps_after
from rlfa_bench.algorithms.table_problem import EvaluationProblem
from rlfa_bench.algorithms.td import TD
from rlfa_bench.algorithms.tdc import TDC
from rlfa_bench.core.answers import frozen
from rlfa_bench.envs.classic import BairdsStar, FeatureChain
from rlfa_bench.sampling.evaluation import Evaluation
from rlfa_bench.sampling.loop import measure
from rlfa_bench.truth.evaluation import PolicyValues

rng = np.random.default_rng(0)
S, A, D, N, GAMMA = 6, 2, 3, 300, 0.9
PHI, RATIOS, FIRST = rng.normal(size=(S, D)) / 2, 2 * rng.random((S, A)), rng.normal(size=D)
s, a, s_next = rng.integers([S, A, S], size=(N, 3)).T
DATA = Transitions(s, a, rng.normal(size=N), s_next, rng.random(N) < 0.2)
# φ, γφ′, r and ρ of each step
STEPS = list(
    zip(
        PHI[s],
        GAMMA * PHI[s_next] * ~DATA.terminated[:, None],
        DATA.rewards,
        RATIOS[s, a],
        strict=True,
    )
)
LAWS, REWARDS = rng.dirichlet(np.ones(S), (S, A)), rng.random((S, A))
ENDS, START = rng.random(LAWS.shape) < 0.1, rng.dirichlet(np.ones(S))
TARGET, BEHAVIOUR = rng.dirichlet(np.full(A, 5), (2, S))


def fitted(learner):
    given = {"features": frozen(PHI), "ratios": frozen(RATIOS), "first_weights": FIRST}
    learner.begin_table(EvaluationProblem(S, A, GAMMA, **given))
    learner.partial_fit(DATA[:70])
    learner.partial_fit(DATA[70:])
    return learner.v(np.arange(S)[:, None])


@pytest.mark.parametrize("average", [False, True])
def test_td_follows_its_update(average):
    thetas = [FIRST]
    for n, (phi, ahead, r, rho) in enumerate(STEPS, 1):
        delta = r + (ahead - phi) @ thetas[-1]
        thetas.append(thetas[-1] + 0.5 / (3 + n) ** 0.6 * rho * delta * phi)
    wanted = PHI @ (np.mean(thetas[1:], axis=0) if average else thetas[-1])
    np.testing.assert_allclose(fitted(TD(StepSize(0.5, 3, power=0.6), average)), wanted)


@pytest.mark.parametrize("power", [0, 0.5, 2 / 3, 1])
@pytest.mark.parametrize("done", [0, 2**16 - 70, 2**16 + 63, 2**31 - 300])
def test_steps_from_the_series_are_the_powers_wherever_a_piece_is_cut(power, done):
    schedule, n = StepSize(3, 0.5, 0.2, power).schedule, done + np.arange(1, 201)
    whole = steps_after(schedule, done, 200)
    np.testing.assert_allclose(whole, 3 / (0.5 + 0.2 * n) ** power, rtol=2e-15)
    np.testing.assert_array_equal(whole[77:], steps_after(schedule, done + 77, 123))


def test_tdc_follows_its_two_updates():
    theta, w = FIRST, np.zeros(D)
    for n, (phi, ahead, r, rho) in enumerate(STEPS, 1):
        delta = r + (ahead - phi) @ theta
        theta = theta + rho * (delta * phi - ahead * (phi @ w)) / (9 + n)
        w = w + 0.1 * (rho * delta - phi @ w) * phi
    np.testing.assert_allclose(fitted(TDC(StepSize(offset=9), 0.1)), PHI @ theta)


def test_lstd_makes_the_td_updates_sum_to_zero():
    theta = np.linalg.lstsq(PHI, fitted(LSTD()), rcond=None)[0]
    total = sum(rho * (r + (ahead - phi) @ theta) * phi for phi, ahead, r, rho in STEPS)
    np.testing.assert_allclose(total, 0, atol=1e-9)


def test_the_truth_is_where_the_iterations_end():
    env = FiniteEnv(LAWS, REWARDS, GAMMA, ENDS, START)
    truth = PolicyValues(env.tables, GAMMA, TARGET, BEHAVIOUR, PHI)
    going_on = np.einsum("sa,sat->st", TARGET, LAWS * ~ENDS)
    restarting = LAWS * ~ENDS + (LAWS * ENDS).sum(axis=2, keepdims=True) * START
    law = START @ np.linalg.matrix_power(np.einsum("sa,sat->st", BEHAVIOUR, restarting), 500)
    projection = PHI @ np.linalg.inv(PHI.T * law @ PHI) @ PHI.T * law
    v = fixed = np.zeros(S)
    for _ in range(500):
        v = (TARGET * REWARDS).sum(axis=1) + GAMMA * going_on @ v
        fixed = projection @ ((TARGET * REWARDS).sum(axis=1) + GAMMA * going_on @ fixed)
    np.testing.assert_allclose([truth.law, truth.v, truth.fixed_point], [law, v, fixed])
    np.testing.assert_allclose((TARGET * truth.q(env.tables.states)).sum(axis=1), v)


@pytest.mark.parametrize("learner", [TD, LSTD, TDC])
@pytest.mark.parametrize("unit", [1, 1e-6])
def test_off_policy_they_reach_the_fixed_point_in_any_unit(learner, unit):
    env = FiniteEnv(LAWS, REWARDS, GAMMA, ENDS, START, unit * np.abs(PHI))
    found = measure(Evaluation([2**19], TARGET, BEHAVIOUR), env, learner).values
    assert found["fixed_point_error"][0] < 0.05 < found["value_error"][0] / 10


def test_boyans_chain_has_the_weights_of_his_paper():
    """Boyan (2002): undiscounted, they are −24, −16, −8 and 0, from the start to the end."""
    laws, rewards = np.zeros((13, 1, 13)), np.append([0, -2], [-3] * 11)[:, None]
    laws[1, 0, 0] = 1
    for state in range(2, 13):
        laws[state, 0, state - 2 : state] = 0.5
    tents = (1 - np.abs(np.arange(13)[:, None] / 4 - np.arange(4))).clip(0)
    env = FiniteEnv(laws, rewards, 1 - 1e-9, initial=np.eye(13)[12], features=tents)

    def miss(checkpoint, truth):
        np.testing.assert_allclose(truth.target.fixed_point[::4], [0, -8, -16, -24], atol=1e-6)
        return np.abs(checkpoint.learner.weights - [0, -8, -16, -24]).max()

    assert measure(Evaluation([10**5], metrics=miss), env, LSTD).values["miss"][0] < 0.15


def test_the_fixed_point_on_the_chain_keeps_tsitsiklis_and_van_roys_bound():
    env, uniform = FeatureChain(), np.full((16, 2), 0.5)
    truth = PolicyValues(env.tables, env.gamma, uniform, uniform, env.features)
    best = truth.norm(truth.project(truth.v) - truth.v)
    assert 0.1 < best < truth.norm(truth.fixed_point - truth.v) < best / np.sqrt(1 - env.gamma**2)


def test_on_bairds_star_td_diverges_and_tdc_does_not():
    def run(learner):
        return measure(Evaluation([1, 2**12, 2**20]), BairdsStar(), learner).values

    # The first values are 3 in six states and 12 in the seventh, and every backup is 11.88.
    still = run(partial(TD, 1e-300))
    assert still["value_error"][0] == pytest.approx(np.sqrt((6 * 9 + 144) / 7))
    assert still["projected_bellman_error"][0] == pytest.approx(np.sqrt((6 * 8.88**2 + 0.0144) / 7))
    assert run(partial(TD, 0.01))["value_error"][-1] == np.inf
    assert run(TDC)["projected_bellman_error"][-1] < 0.1


@pytest.mark.parametrize(
    ("work", "cause"),
    [
        (lambda: measure(Evaluation([9], [0, 1], [1, 0]), FeatureChain(), TD), "never does"),
        (lambda: measure(Evaluation([9], "greedy"), FeatureChain(), TD), "sampling.target"),
        (lambda: FiniteEnv(LAWS, REWARDS, GAMMA, features=PHI.T), "features must"),
        (
            lambda: measure(Evaluation([9]), FiniteEnv(np.eye(2)[:, None], [[0], [1]], 0.5), TD),
            "no single stationary law",
        ),
    ],
)
def test_what_cannot_be_evaluated_is_refused(work, cause):
    with pytest.raises(InputError, match=cause):
        work()

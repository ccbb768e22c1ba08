"""What the studies' controls and yardsticks are said to be."""

import itertools

import numpy as np
import pytest

from rlfa_bench.approximators.kernel_ridge import KernelRidge
from rlfa_bench.approximators.kernels import NTK, Gaussian, Laplacian, RandomFeature
from rlfa_bench.core.streams import Streams
from rlfa_bench.envs.horizon.kernel_mode import KernelMode
from rlfa_bench.envs.horizon.linear import LinearMDP
from rlfa_bench.envs.horizon.sphere_bandit import SphereBandit
from rlfa_bench.experiment.config.study_files import built_in_studies, read_study
from rlfa_bench.probes.spectra import PowerFunction
from rlfa_bench.truth.horizon import solve


def test_policy_gradient_is_held_to_the_best_policy_that_ignores_the_state():
    tables, totals = LinearMDP().tables, []
    # The total is linear in each step's chances, so a fixed sequence of actions is the best.
    for actions in itertools.product(range(4), repeat=5):
        law, total = tables.initial, 0
        for h, a in enumerate(actions):
            law, total = law @ tables.transitions[h, :, a], total + law @ tables.rewards[h, :, a]
        totals.append(total)
    claim = read_study(built_in_studies()["policy_gradient"]).claims[0]
    assert float(claim.at_most) == pytest.approx(solve(tables).total - np.max(totals), abs=1e-3)


def test_a_design_of_a_power_of_n_points_is_held_to_the_tail_of_n():
    env = SphereBandit(Laplacian())
    more = PowerFunction(samples_exponent=1.25).measure(env, 16, Streams())
    usual = [PowerFunction().measure(env, n, Streams()) for n in (16, 32)]
    assert more["tail"] == usual[0]["tail"]
    assert more["mean_square_power"] == pytest.approx(usual[1]["mean_square_power"], rel=0.03)


@pytest.mark.parametrize(
    ("kernel", "dim"),
    [(Gaussian(), 20), (NTK(), 20), (Laplacian(), 20), (RandomFeature(), 3), (Laplacian(), 3)],
    ids=repr,
)
def test_where_a_kernel_is_slow_the_penalty_exceeds_the_eigenvalue_and_explains_the_error(
    kernel, dim
):
    env, rng, n = KernelMode(kernel, 2, noise=0, horizon=1, dim=dim), np.random.default_rng(0), 256
    inputs, points = (
        env.features(env.draw_states(count, rng)).reshape(-1, dim + 2) for count in (n // 2, 500)
    )
    targets, truth = (2 * env.bumps(z)[:, 0] - 1 for z in (inputs, points))
    mu, penalty = np.mean(truth**2), n**-0.5  # a mode's RKHS norm is 1
    error = np.mean((KernelRidge(kernel).on(inputs).fit(targets)(points) - truth) ** 2) ** 0.5
    assert mu < penalty
    assert error == pytest.approx(mu**0.5 * penalty / (mu + penalty), rel=0.1)


def test_in_20_dimensions_a_rough_mode_is_far_larger_on_the_next_states_than_under_the_design():
    env = KernelMode(Laplacian(), 200, dim=20)
    q = solve(env.model())
    fresh = q.q_at(1, env.draw_states(500, np.random.default_rng(0)))
    assert np.mean(q.q[1] ** 2) > 25 * np.mean(fresh**2)

"""The bracket on Δ for M_{d,H,δ}."""

import numpy as np
import pytest

from rlfa_bench import theory
from rlfa_bench.approximators.kernels import Laplacian, Linear
from rlfa_bench.core.checks import InputError
from rlfa_bench.envs.horizon.on_spheres import uniform_on_sphere
from rlfa_bench.envs.horizon.sphere_walk import SphereWalk, angles_of, turn
from rlfa_bench.theory.walk_family import gathering_radius


@pytest.mark.parametrize(("dim", "turns"), [(2, 9), (3, 16), (5, 24)])
def test_steering_gathers_every_first_state_within_the_radius(dim, turns):
    rng, delta, horizon = np.random.default_rng(0), np.pi / turns, 1 + (dim - 1) * turns
    points, targets = uniform_on_sphere(400, dim, rng), uniform_on_sphere(400, dim, rng)
    targets[:dim], targets[dim : 2 * dim] = np.eye(dim), -np.eye(dim)
    aims = angles_of(targets)
    aims[:, :-1] = aims[:, :-1].clip(delta, np.pi - delta)  # so as not to cross a pole
    for h in range(horizon - 1):
        too_large = np.sin(angles_of(points) - aims)[:, h % (dim - 1)] > 0
        points = turn(points, h, delta)[np.arange(400), too_large.astype(int)]
    farthest, radius = np.arccos(np.vecdot(points, targets).min()), gathering_radius(dim, horizon)
    assert radius / 3 < farthest <= radius


def test_it_agrees_with_the_game_solved_on_a_lattice():
    walk = SphereWalk(Laplacian(), dim=2, horizon=17, turns=16)
    solved = theory.perturbational_complexity(walk, Laplacian(), 0.3, rounds=1).bracket
    found = theory.walk_complexity(Laplacian(), 2, 17, 0.3)
    assert solved.low / 2 < found.low <= solved.low <= found.high


@pytest.mark.parametrize("epsilon", [0.1, 3.0])
def test_with_the_linear_kernel_the_peak_is_a_cosine(epsilon):
    found, top = theory.walk_complexity(Linear(), 3, 41, epsilon), min(1, epsilon * 3**0.5)
    assert found.high == pytest.approx(top)
    assert found.low == pytest.approx(top * np.cos(2 * np.pi / 20 * 2**0.5))


def test_one_step_gathers_nothing_and_no_steps_are_refused():
    assert theory.walk_complexity(Linear(), 3, 1, 0.1).low == 0
    with pytest.raises(InputError, match="horizon"):
        theory.walk_complexity(Linear(), 3, 0, 0.1)

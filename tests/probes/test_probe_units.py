"""What a probe measures scales with the unit of reward, or does not depend on it.

Scales are powers of two, so that rounding cannot send an iteration another way.
"""

import numpy as np
import pytest

from rlfa_bench.approximators.kernels import Gaussian
from rlfa_bench.core.streams import Streams
from rlfa_bench.envs.horizon.linear import LinearMDP
from rlfa_bench.envs.horizon.tabular import TabularMDP
from rlfa_bench.probes.closure import BellmanClosure
from rlfa_bench.probes.mismatch import GreedyMismatch, PerturbationalComplexity
from rlfa_bench.probes.network_errors import ErrorDecomposition, TangentLimit
from rlfa_bench.probes.softmax_bound import PERTURBATIONS, SoftmaxBound

TABLES = LinearMDP(3, 6, 2, 4).tables
each_scale = pytest.mark.parametrize("scale", [2.0**-30, 2.0**30])


def measured(probe, size, scale):
    env = TabularMDP(
        TABLES.transitions,
        scale * TABLES.rewards,
        features=TABLES.features,
        reward_range=(0, scale),
    )
    return probe.measure(env, size, Streams())


def assert_scaled(found, plain, scale, but=()):
    assert all(np.isfinite(value) for value in plain.values())
    restored = {name: value / (1 if name in but else scale) for name, value in found.items()}
    assert restored == pytest.approx(plain, rel=1e-6, abs=1e-12)


@each_scale
@pytest.mark.parametrize("perturbation", PERTURBATIONS)
def test_softmax_bound(scale, perturbation):
    plain = measured(SoftmaxBound(0.05, perturbation), 8, 1)
    found = measured(SoftmaxBound(0.05 * scale, perturbation), 8 / scale, scale)
    assert plain["suboptimality"] > 0.01
    assert_scaled(found, plain, scale)


@each_scale
def test_greedy_mismatch(scale):
    plain, found = (measured(GreedyMismatch(0.1 * unit), 16, unit) for unit in (1, scale))
    assert plain["loss"] > 0.01
    assert_scaled(found, plain, scale, but=("concentration_low", "concentration_high"))


@each_scale
def test_complexity_does_not_look_at_the_rewards(scale):
    plain, found = (measured(PerturbationalComplexity(), 64, unit) for unit in (1, scale))
    assert found == plain


@each_scale
def test_closure(scale):
    """Properties 3 and 4 try functions of size 1, whatever the rewards."""
    probe = BellmanClosure(Gaussian())
    plain, found = (
        {name: value for name, value in measured(probe, 4, unit).items() if name in names}
        for unit in (1, scale)
        for names in [("norm_1", "norm_2_at_least", "residual_1", "residual_2_at_least")]
    )
    assert plain["norm_1"] > 0.1
    assert_scaled(found, plain, scale)


@each_scale
@pytest.mark.parametrize(
    "probe",
    [ErrorDecomposition(steps=5, full_steps=10, population=64), TangentLimit(32, steps=5)],
)
def test_network_errors(scale, probe):
    plain, found = (measured(probe, 32, unit) for unit in (1, scale))
    assert min(plain.values()) > 1e-4
    assert_scaled(found, plain, scale)

"""The probes of Theorem 1, of the decomposition (24) and of the NTK limit."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rlfa_bench.core.checks import InputError
from rlfa_bench.core.streams import Streams
from rlfa_bench.envs.horizon.finite import RandomTabular
from rlfa_bench.envs.horizon.sphere import BarronMDP
from rlfa_bench.envs.horizon.tabular import TabularMDP
from rlfa_bench.probes.network_errors import ErrorDecomposition, TangentLimit
from rlfa_bench.probes.softmax_bound import PERTURBATIONS, SoftmaxBound


def test_both_sides_of_theorem_1_on_a_repeated_bandit():
    env = TabularMDP([[[1.0], [1.0]]], [[1.0, 0.5]], horizon=3, reward_range=(0, 1))
    found = SoftmaxBound(0.1, "against_best").measure(env, 4, Streams())
    loss = 3 * 0.5 / (1 + np.exp(4 * (0.5 - 0.2)))
    assert found == pytest.approx(
        {"suboptimality": loss, "entropy_term": 3 * np.log(2) / 4, "error_term": 2 * 4 * 3 * 0.3}
    )


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.integers(0, 99), st.integers(1, 500), st.floats(0, 0.3), st.sampled_from(PERTURBATIONS))
def test_theorem_1_holds_on_random_problems(instance, beta, error, perturbation):
    env = RandomTabular(3, 4, 3, instance)
    found = SoftmaxBound(error, perturbation).measure(env, beta, Streams())
    assert 0 <= found["suboptimality"] <= found["entropy_term"] + found["error_term"]


@pytest.mark.parametrize(
    ("varies", "sizes", "term"),
    [
        ("width", (2, 32), "approximation_error"),
        ("samples", (32, 4096), "estimation_error"),
        ("steps", (2, 200), "optimisation_error"),
    ],
)
def test_each_term_answers_to_its_own_setting(varies, sizes, term):
    probe, env = ErrorDecomposition(varies, full_steps=200, population=1024), BarronMDP()
    few, many = (probe.measure(env, size, Streams()) for size in sizes)
    assert many[term] < few[term] / 2
    assert (few["approximation_error"] == many["approximation_error"]) == (varies != "width")
    assert (few["estimation_error"] == many["estimation_error"]) == (varies == "steps")


def test_only_the_ntk_scaling_has_the_tangent_kernels_limit():
    ntk, mean_field = (
        TangentLimit(scaling=scaling).measure(BarronMDP(), 2048, Streams())["distance_to_kernel"]
        for scaling in ("ntk", "mean_field")
    )
    assert ntk < mean_field / 3


def test_bad_settings_are_named():
    with pytest.raises(InputError, match="varies must be one of"):
        ErrorDecomposition("depth")
    with pytest.raises(InputError, match="perturbation must be one of"):
        SoftmaxBound(0.1, "worst")
